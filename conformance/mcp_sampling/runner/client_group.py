"""Playing and judging a client's cases for one revision, transport and set of capabilities."""

from collections.abc import Sequence
from dataclasses import replace

from ..judge.client import ClientJudge
from ..judge.features import DECLARABLE_FEATURES, OWN_MODEL_MAY_LACK, declares, traits_to_probe
from ..judge.verdict import Known, ModelKind, Verdict
from ..peers.errors import OwnModelError, UnsupportedError
from ..protocol.messages import Obj
from ..protocol.revisions import Revision
from ..protocol.values import as_object
from ..scenarios.catalogue import client_scenario
from ..transcript.case import Case
from ..transcript.events import Exit, Prompt, Silence
from .applicability import capability_mismatch, model_mismatch
from .blame import Attempt
from .client_launches import ClientLaunches
from .context import RunContext
from .group_runner import GroupRunner, Results
from .result import CaseResult
from .turns import Turn

_OWN_MODEL = (
    "The client answered a sampling request without asking the kit's model, so it may be paying a real one. "
    "The kit sent it nothing more."
)
_OWN_MODEL_HINT = (
    "Point it at the kit's model (docs/hosts.md): it gets the providers' base-URL variables, and {model} in --target. "
    "If it has a model of its own that you want used, pass --sampling-own-model."
)


class ClientGroupRunner(GroupRunner):
    def __init__(
        self, context: RunContext, turn: Turn, revision: Revision, transport: str, controls: Sequence[Case]
    ) -> None:
        """A later one of `controls` stands in for the first if the client cannot declare its capabilities."""
        super().__init__(context, turn, revision, transport)
        self._control, *self._fallbacks = controls
        self._control_result: CaseResult | None = None
        self._launches = ClientLaunches(context, revision, transport, self._control.capabilities)
        self._declared: Obj = {}
        self._model: ModelKind = "own"
        self._probed = False

    async def play_all(self, cases: Sequence[Case], results: Results) -> None:
        control = self._control_result = self._control_result or await self._play_control()
        results[self._control.id] = control
        for case in (each for each in (*self._first_probes(), *cases) if each.id != self._control.id):
            if skipped := self._skipped(case, control.verdict):
                results[case.id] = skipped
            else:
                await self.play(case, results)

    def _first_probes(self) -> list[Case]:
        """A client's own model may cost money, so it is not probed."""
        was_probed, self._probed, name = self._probed, True, self._control.capabilities
        if was_probed or self._model == "own" or name not in ("sampling", "tools"):
            return []
        names = traits_to_probe(with_tools=name == "tools", is_host=self._model == "provider")
        return self.probing.probes(names, self._control)

    async def takes_tools(self) -> bool:
        await self.run([])
        return declares(self._declared, "tools")

    @property
    def control_results(self) -> list[CaseResult]:
        return [self._control_result] if self._control_result else []

    async def disconnect(self) -> None:
        await self._launches.disconnect()

    async def hand_over(self, capability_set: str) -> None:
        """If the client has shown that it takes that set for plain sampling, a launch that declares this will do."""
        by_lane = self.context.declarations
        is_ignored = any(each.get(capability_set, False) == each.get("sampling") for each in by_lane.values())
        if is_ignored and self._declared == by_lane[self.revision.name, self.transport].get("sampling"):
            await self._launches.leave_for(capability_set)
        await self.disconnect()

    async def abandon(self) -> None:
        await self._launches.end_all()
        await super().abandon()

    async def _play_control(self) -> CaseResult:
        """Plays the plain request, and learns what the client declares, and how it asks its model."""
        control = self._control
        try:
            connection = await self._launches.connection_for(control)
        except UnsupportedError:
            if not self._fallbacks:
                raise
            await self.disconnect()
            self._control = self._fallbacks.pop()
            self._launches = ClientLaunches(self.context, self.revision, self.transport, self._control.capabilities)
            return await self._play_control()
        self._declared, handshake = as_object(connection.capabilities), connection.handshake_transcript()
        self.context.declarations[self.revision.name, self.transport][control.capabilities] = self._declared
        if control.capabilities in DECLARABLE_FEATURES:
            self.probing.features[control.capabilities] = declares(self._declared, control.capabilities)
        samples_unasked = control.capabilities == "none" and self._declared.get("sampling") is not None
        if not samples_unasked and (reason := capability_mismatch(control, self.revision, self._declared)):
            verdict = ClientJudge(control, handshake, Known()).verdict()
            return CaseResult.of(control, replace(verdict, not_applicable=reason), handshake)
        attempt = await self._launches.play(control, handshake)
        prompt = attempt.transcript.first(Prompt)
        self._model = "own" if prompt is None else "provider" if prompt.dialect else "adapter"
        self.leaving_is_odd = not attempt.transcript.has(Exit)
        self._check_load([attempt])
        result = self.result_of(attempt)
        attempt.transcript.close()
        if not result.verdict.accepted:
            if rejected := connection.model.rejected:
                result.verdict.inconclusive += f"; the kit's model could not read the client's request: {rejected}"
        elif prompt is None and control.capabilities != "none" and not self.context.settings.own_model:
            raise OwnModelError(_OWN_MODEL, _OWN_MODEL_HINT, connection.stderr)
        elif prompt:
            self.context.turns.widen()
        return result

    def _skipped(self, case: Case, control: Verdict) -> CaseResult | None:
        if not control.not_applicable and not control.accepted and self._control.capabilities != "none":
            return CaseResult.not_run(
                case, inconclusive=f"{self._control.id} did not complete, so nothing else can be judged"
            )
        reason = control.not_applicable or model_mismatch(case, self.revision, self._model)
        reason = reason or capability_mismatch(case, self.revision, self._declared)
        return CaseResult.not_run(case, not_applicable=reason) if reason else None

    async def start(self, case: Case, *, alone: bool = False) -> Attempt:
        self.ensure_can_go_on()
        await self.turn.take()
        return await self._launches.start(case, alone=alone)

    async def wait_for_open_cases(self) -> None:
        await self._launches.doubt_open_cases()
        if self._launches.has_open_cases:
            await self.give_up_turn()  # other groups may play while this one waits out its silent cases
        await self._launches.wait_for_open_cases()

    async def finish(self, attempts: list[Attempt]) -> list[Attempt]:
        await self.wait_for_open_cases()
        self._check_load(attempts)
        return attempts

    def _check_load(self, attempts: Sequence[Attempt]) -> None:
        for attempt in attempts:
            exit_ = attempt.transcript.first(Exit)
            if (exit_ and (self.leaving_is_odd or not exit_.orderly)) or attempt.transcript.has(Silence):
                self._launches.doubt()

    async def linger(self) -> bool:
        return await self._launches.linger() and self._model != "own"

    def judge(self, attempt: Attempt, known: Known) -> Verdict:
        case, control = attempt.case, self._control_result
        scenario = client_scenario(case)(case)
        self.count_against_limits(scenario, attempt.transcript)
        known = replace(known, model=self._model, should_stay=self.leaving_is_odd and attempt.is_first)
        if control and not case.neighbour:
            known = replace(known, neighbour=control.verdict)
        if self._model == "own":
            known = replace(known, lacks=OWN_MODEL_MAY_LACK)
        return scenario.judge(attempt.transcript, known)
