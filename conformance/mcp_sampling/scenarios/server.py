"""The plain scenario for a server: one call of a tool, whose sampling requests get the case's answers."""

from dataclasses import replace
from itertools import chain
from typing import Any, ClassVar

from ..judge.outcomes import Inconclusive, Outcome, Outcomes
from ..judge.server import ServerJudge, describe
from ..judge.verdict import Known, Verdict
from ..model import script
from ..model.own_tool import PLAIN_ANSWER, OwnToolModel
from ..peers.server import ServerConnection
from ..peers.server_case import OpenServerCase
from ..peers.target import Target
from ..protocol import rounds
from ..protocol.messages import Obj
from ..protocol.revisions import Feature
from ..transcript.case import FIXTURES, SAMPLE_TOOL, Case
from ..transcript.events import LimitReached, Step
from ..transcript.transcript import Transcript
from . import ref_fetch, what_to_try
from .base import Scenario


class ServerScenario(Scenario):
    generated_for: ClassVar[str] = ""  # if generated/interleaved draws on it: the requirement that it tests
    needs_own_tool: ClassVar[bool] = False  # conformance_sample cannot play it

    def __init__(self, case: Case, target: Target) -> None:
        super().__init__(case)
        self.target = target
        self.model = OwnToolModel(target.allowed_tools, target.answers.get(case.tool or ""))

    def why_not(self, request: Any) -> str:
        """Why it does not apply to a tool whose first sampling request is like `request`."""
        return ""

    def begin(self, connection: ServerConnection, transcript: Transcript) -> OpenServerCase:
        case = self.case = ref_fetch.watched(self.case, transcript, connection.launcher)
        assert case.tool
        if case.tool in self.target.calls and not case.supplies_request:
            arguments = self.target.calls[case.tool]
        else:
            arguments = {"params": next(case.asks).params} if case.tool == SAMPLE_TOOL else FIXTURES[case.tool]
        return OpenServerCase(connection, {"name": case.tool, "arguments": arguments}, self.answer, transcript)

    async def steps(self, runner: OpenServerCase) -> None:
        # What is out of the ordinary may kill a server just after it has answered.
        unusual = self.case.breaks or self.case.play or "error" in next(self.case.asks).answer
        if await self.call(runner) and unusual:
            await runner.request("tools/list", {}, Step.FOLLOW_UP)

    async def call(self, runner: OpenServerCase) -> Obj | None:
        return await runner.call_tool()

    def answer(self, params: Any, turn: int) -> Obj:
        """What the model says to the tool's sampling request."""
        asks = list(self.case.asks)
        if turn >= len(asks):
            return self.model.fitted(PLAIN_ANSWER, params)
        if self.case.tool == SAMPLE_TOOL:  # it runs no tools, so the model may say anything
            return script.answer(asks[turn], params)
        return self.model.fitted(asks[turn].answer, params)

    def judged_apart(self, known: Known) -> tuple[str, ...]:
        """The content rules whose breach this scenario reports under a requirement of its own."""
        return ()

    def judge(self, transcript: Transcript, known: Known) -> Verdict:
        known = replace(known, is_fixture=self.case.tool in FIXTURES)
        judge = ServerJudge(self.case, transcript, known, self.judged_apart(known))
        fetches = ref_fetch.check(judge)
        if limit := transcript.first(LimitReached):
            return judge.verdict([*fetches, Inconclusive(limit.text)])
        verdict = judge.verdict(chain(self.checks(judge), fetches))
        if judge.finished:
            verdict.accepted, verdict.sample_count = bool(judge.samples), len(judge.samples)
            verdict.succeeded = judge.last.succeeded and not rounds.is_interim(judge.last.result)
        return verdict

    def checks(self, judge: ServerJudge) -> Outcomes:
        yield from judge.check_calls_ended()
        if not judge.finished:
            return
        if self.case.supplies_request:
            yield from judge.check_supplied_request()
            if not judge.sent_supplied_request:
                return
        if not judge.samples:
            yield from self.check_not_sampled(judge)
        elif self.name and judge.revision.has(Feature.ROUND_TRIPS) and any(call.exchange for call in judge.calls):
            yield Inconclusive("the tool sampled by a JSON-RPC request, so there was no round to play")
        else:
            yield from self.check_sampled(judge)

    def check_not_sampled(self, judge: ServerJudge) -> Outcomes:
        if self.case.is_control:
            yield from judge.check_no_sampling(what_to_try.without_sampling(judge))
        else:
            yield Inconclusive(f"the tool did not sample this time: {describe(judge.last)}")

    def check_sampled(self, judge: ServerJudge) -> Outcomes:
        # A plain call of a server's own tool is what its other calls are compared with.
        if not self.case.is_control or self.case.tool == SAMPLE_TOOL:
            yield from judge.check_result_handling(self.model.text)
        elif not judge.last.succeeded:
            yield Inconclusive(f"the call fails after a plain answer: {what_to_try.after_failure(judge, self.model)}")


def check_follow_up(judge: ServerJudge, requirement: str) -> Outcome:
    """The call that follows a scenario succeeds, as a plain one does."""
    following = [call for call in judge.step(Step.FOLLOW_UP) if call.method != "tools/list"][-1]
    problem = f"the next call failed: {describe(following)}"
    return judge.given_working_tool(judge.at(following).require(following.succeeded, requirement, problem))
