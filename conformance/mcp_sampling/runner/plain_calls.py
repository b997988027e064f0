"""What a plain call of each of a server's tools shows, under each set of capabilities. Other cases rest on that."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from ..cases import probes
from ..cases.build import build
from ..judge.verdict import Known, Verdict
from ..protocol import rounds
from ..protocol.messages import SAMPLE, Obj
from ..protocol.values import as_object, dig
from ..scenarios.catalogue import server_scenario
from ..transcript.case import SAMPLE_TOOL, Case
from ..transcript.events import Received
from ..transcript.transcript import Transcript
from .result import CaseResult
from .settings import Settings

_FEATURE_MEMBERS: dict[str, Obj] = {"context": {"includeContext": "thisServer"}, "tasks": {"task": {"ttl": 60_000}}}

# Plays a case to its end. None if the server does not list its tool under its capabilities.
Play = Callable[[Case], Awaitable[Transcript | None]]


@dataclass
class PlainCall:
    result: CaseResult
    as_refusal: CaseResult  # its result if it did not sample, and the tool turns out to do so under another set
    request: Obj | None = None  # the members of its first sampling request


class PlainCalls:
    def __init__(self, settings: Settings, play: Play, features: dict[str, bool]) -> None:
        """What the calls show of an SDK is added to `features`."""
        self._settings, self._play, self._features = settings, play, features
        self._calls: dict[tuple[str | None, str], PlainCall] = {}  # by tool and set of capabilities

    @property
    def results(self) -> list[CaseResult]:
        return [each.result for each in self._calls.values()]

    async def make(self, control: Case) -> PlainCall:
        """Each is made once."""
        key = control.tool, control.capabilities
        if key not in self._calls:
            call = self._calls[key] = self._judged(control, await self._play(control))
            if control.tool == SAMPLE_TOOL:
                await self._note_feature(control.capabilities, call)
        return self._calls[key]

    def forget(self, tools: set[str | None]) -> None:
        self._calls = {key: call for key, call in self._calls.items() if key[0] not in tools}

    def verdicts(self, tool: str | None, but: str = "") -> list[Verdict]:
        """Under each set of capabilities but one."""
        return [call.result.verdict for (own, name), call in self._calls.items() if own == tool and name != but]

    def known_for(self, case: Case, known: Known) -> Known:
        control = self._calls[case.tool, case.capabilities].result.verdict
        undeclared = self._calls.get((case.tool, "none"))
        return replace(
            known,
            neighbour=known.neighbour if case.neighbour else control,
            control=control,
            heeds_capabilities=undeclared is not None and undeclared.request is None,
        )

    def final_result(self, control: Case) -> CaseResult | None:
        """Whether not sampling was a refusal shows only once the tool has been called under every set."""
        if not (call := self._calls.get((control.tool, control.capabilities))):
            return None
        refused = not call.result.verdict.accepted and any(each.accepted for each in self.verdicts(control.tool))
        return call.as_refusal if refused else call.result

    def never_sampled(self, case: Case) -> CaseResult:
        if any(verdict.findings or verdict.inconclusive for verdict in self.verdicts(case.tool, but="none")):
            return CaseResult.not_run(
                case, inconclusive="a plain call of the tool did not complete, so nothing else can be judged"
            )
        return CaseResult.not_run(case, not_applicable="the tool does not sample here")

    def _judged(self, control: Case, transcript: Transcript | None) -> PlainCall:
        if transcript is None:
            reason = "the server does not list the tool for these capabilities"
            hidden = CaseResult.not_run(control, not_applicable=reason)
            gated = CaseResult(control, Verdict(exercised={"cap.sampling-gate"}))  # hiding a tool is a refusal too
            return PlainCall(hidden, gated if control.breaks else hidden)
        result, as_refusal = (
            CaseResult.of(
                control, self._judge(control, transcript, known), transcript, for_report=self._settings.for_report
            )
            for known in (Known(), Known(samples_elsewhere=True))
        )
        call = PlainCall(result, as_refusal, _first_request(transcript))
        transcript.close()
        return call

    def _judge(self, case: Case, transcript: Transcript, known: Known) -> Verdict:
        return server_scenario(case)(case, self._settings).judge(transcript, known)

    async def _note_feature(self, name: str, call: PlainCall) -> None:
        """An SDK has a feature if the member that conformance_sample is given for it reaches the wire."""
        verdict = call.result.verdict
        if name == "tools" and (verdict.accepted or verdict.not_applicable):
            self._features[name] = "tools" in (call.request or ())
        elif name in _FEATURE_MEMBERS and verdict.succeeded:
            member = _FEATURE_MEMBERS[name]
            probe = replace(build(probes.PREFIX + name, {"params": member}), tool=SAMPLE_TOOL)
            if transcript := await self._play(probe):
                succeeded = self._judge(probe, transcript, Known()).succeeded
                self._features[name] = succeeded and member.keys() <= (_first_request(transcript) or {}).keys()


def _first_request(transcript: Transcript) -> Obj | None:
    """The members of the first sampling request. Only `tools` keeps its value, as the rest may be huge."""
    for _, event in transcript.all(Received):
        sent = [event.body.get("params")] if dig(event.body, "method") == SAMPLE else []
        for params in sent or rounds.samples_in(dig(event.body, "result")).values():
            return {name: value if name == "tools" else None for name, value in as_object(params).items()}
    return None
