"""Playing and judging a server's cases for one revision, under each set of capabilities in turn."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ..cases import probes
from ..judge.features import traits_to_probe
from ..judge.verdict import Known, Verdict
from ..peers import other_input
from ..peers.errors import UnreachableError
from ..protocol.revisions import Revision
from ..scenarios.catalogue import server_scenario
from ..scenarios.server import ServerScenario
from ..transcript import traits
from ..transcript.case import SAMPLE_TOOL, Case
from ..transcript.transcript import Transcript
from .blame import Attempt
from .confirmation import Confirmation
from .context import RunContext
from .group_runner import UNREACHABLE, GroupRunner, Results
from .plain_calls import PlainCall, PlainCalls
from .result import CaseResult
from .server_cases import ServerCases
from .turns import MOST_EARLY, Turn

_UNCONFIRMED = "Cases that went wrong beside others were not judged. Restart the server, and pass --sampling-jobs=1."


class ServerGroupRunner(GroupRunner):
    def __init__(self, context: RunContext, turn: Turn, revision: Revision, controls: Sequence[Case]) -> None:
        """`controls` has one case for each tool and set of capabilities, in playing order."""
        super().__init__(context, turn, revision, context.settings.server_transport)
        self._controls = controls
        self._cases = ServerCases(context, turn, revision)
        self._plain_calls = PlainCalls(context.settings, self._play_plain, self.probing.features)
        self._confirmation = Confirmation(self._cases, self._start, self._verdict_so_far, context.settings.timeout)
        self._latest: list[Attempt] = []  # the case that was started last
        self._probed: set[str] = set()  # the sets of capabilities under which conformance_sample was probed
        context.turns.widen()  # discovery has shown that the server works

    async def takes_tools(self) -> bool:
        with self.stop_if_unreachable():
            for control in (each for each in self._controls if each.capabilities == "tools"):
                await self._plain_calls.make(control)
        return self.probing.features.get("tools", False)

    @property
    def control_results(self) -> list[CaseResult]:
        return self._plain_calls.results

    async def disconnect(self) -> None:
        await self._cases.disconnect()

    # What to play.

    async def play_all(self, cases: Sequence[Case], results: Results) -> None:
        await self._play_under_each_set(cases, results)
        if not self._cases.connections.also_declared:
            await self._play_with_other_input(cases, results)

    async def _play_under_each_set(self, cases: Sequence[Case], results: Results) -> None:
        # A case that only scripts the answer is played once for each kind of request that the tool makes.
        kinds_played: set[tuple[str | None, frozenset[str]]] = set()
        controls = [control for control in self._controls if any(_needs(case, control) for case in cases)]
        following = dict(pairwise(dict.fromkeys(control.capabilities for control in controls)))
        for control in controls:
            if control.capabilities in following:
                self._cases.connections.launch_early(following[control.capabilities])
            of_tool = [case for case in cases if case.tool == control.tool]
            batch = [case for case in of_tool if _is_bound(case) and case.capabilities == control.capabilities]
            plain = await self._plain_calls.make(control)
            kind = (control.tool, frozenset(plain.request or ()))
            if plain.request is not None and control.capabilities != "none" and kind not in kinds_played:
                kinds_played.add(kind)
                answer_only = (case for case in of_tool if not _is_bound(case) and not case.is_control)
                batch += (replace(case, capabilities=control.capabilities) for case in answer_only)
            for case in (*self._first_probes(control), *batch):
                if skipped := self._skipped(case, plain):
                    results.setdefault(case.id, skipped)
                else:
                    await self.play(case, results)

    def _first_probes(self, control: Case) -> list[Case]:
        name = control.capabilities
        if control.tool != SAMPLE_TOOL or name not in ("sampling", "tools") or name in self._probed:
            return []
        self._probed.add(name)
        return self.probing.probes(traits_to_probe(with_tools=name == "tools", is_host=False), control)

    async def _play_with_other_input(self, cases: Sequence[Case], results: Results) -> None:
        """A named tool that never got through may need roots or elicitation. Any other is not offered them."""
        stuck = [
            case
            for case in cases
            if case.tool in self.context.settings.calls
            and not any(each.accepted and each.succeeded for each in self._plain_calls.verdicts(case.tool))
        ]
        if not stuck:
            return
        await self.judge_all(results)
        await self.disconnect()
        self._cases.connections.also_declared = other_input.capabilities(self.revision)
        self._plain_calls.forget({case.tool for case in stuck})
        for case in stuck:
            results.pop(case.id, None)
        await self._play_under_each_set(stuck, results)

    def _skipped(self, case: Case, plain: PlainCall) -> CaseResult | None:
        if _uses_tools(case) and self.probing.features.get("tools") is False:
            return CaseResult.not_run(case, not_applicable="the server lacks tools: none reaches the wire")
        if not plain.result.verdict.accepted and case.capabilities != "none":
            return self._plain_calls.never_sampled(case)
        reason = self._scenario(case).why_not(plain.request)
        return CaseResult.not_run(case, not_applicable=reason) if reason else None

    # Playing and judging one case.

    def _scenario(self, case: Case) -> ServerScenario:
        return server_scenario(case)(case, self.context.settings)

    async def start(self, case: Case, *, alone: bool = False) -> Attempt:
        return await self._start(case, math.inf if alone else self._cases.patience)

    async def _start(self, case: Case, patience: float) -> Attempt:
        self.ensure_can_go_on()
        self._latest = [await self._cases.start(self._scenario(case), patience)]
        return self._latest[0]

    async def _play_plain(self, case: Case) -> Transcript | None:
        self.ensure_can_go_on()
        if case.tool not in (await self._cases.idle_connection(case.capabilities)).callable_names:
            return None
        attempt = await self.start(case)
        if attempt in self._cases.open:  # the tool's other cases will wait too
            self._cases.connections.launch_early(case.capabilities, MOST_EARLY)
            await self._cases.wait_for(attempt)
        self.count_against_limits(scenario := self._scenario(case), attempt.transcript)
        self._confirmation.check_plain_call(attempt, scenario.judge(attempt.transcript, Known()))
        return attempt.transcript

    async def linger(self) -> bool:
        await self._confirmation.wait_for_open_cases()
        return await self._cases.linger(self._latest)

    async def finish(self, attempts: list[Attempt]) -> list[Attempt]:
        with self.stop_if_unreachable():
            await self._confirmation.wait_for_open_cases()
            # In turn, a late crash after one of these would have shown in the next case.
            await self._cases.linger([each for each in attempts if each.met_other_cases])
        if not (doubtful := self._confirmation.doubtful(attempts)):
            return attempts
        with self.stop_if_unreachable():
            replays = await self._confirmation.replay(doubtful, self._controls)
            return [replays.get(each, each) for each in attempts]
        if unproven := [each for each in doubtful if self._confirmation.needs_replay(each)]:
            self.unreachable = UnreachableError(f"{self.unreachable}\n{_UNCONFIRMED}")
        return [each for each in attempts if each not in unproven]

    def judge(self, attempt: Attempt, known: Known) -> Verdict:
        self.count_against_limits(self._scenario(attempt.case), attempt.transcript)
        return self._verdict(attempt, known)

    def _verdict_so_far(self, attempt: Attempt) -> Verdict:
        """It may yet be played again, so it does not count against the limits."""
        return self._verdict(attempt, self.probing.known_for(attempt.case))

    def _verdict(self, attempt: Attempt, known: Known) -> Verdict:
        return self._scenario(attempt.case).judge(attempt.transcript, self._plain_calls.known_for(attempt.case, known))

    def final_result(self, case: Case, result: CaseResult | None) -> CaseResult:
        if result := (case.is_control and self._plain_calls.final_result(case)) or result:
            return result
        if self.unreachable:
            return CaseResult.not_run(case, inconclusive=UNREACHABLE)
        return self._plain_calls.never_sampled(case)


def _needs(case: Case, control: Case) -> bool:
    """Whether the case is played under the control's capabilities, or depends on what they show."""
    if case.tool != control.tool:
        return False
    shows_a_need = control.capabilities == "tools" and _uses_tools(case)
    return shows_a_need or not _is_bound(case) or case.capabilities == control.capabilities


def _is_bound(case: Case) -> bool:
    """Whether it is played under its own capabilities only."""
    return case.supplies_request or case.id.startswith(probes.PREFIX)


def _uses_tools(case: Case) -> bool:
    tool_traits = {"tools", "toolChoice", traits.HISTORY, "result.tool_use"}
    return case.tool == SAMPLE_TOOL and not case.is_control and bool(tool_traits & traits.of_case(case))
