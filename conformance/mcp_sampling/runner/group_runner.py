"""What playing a group of cases has in common for both roles: taking turns, judging in order, and the limits."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..judge.verdict import Known, Verdict
from ..peers.errors import UnreachableError
from ..protocol.revisions import Revision
from ..scenarios.base import Scenario
from ..transcript import traits
from ..transcript.case import Case
from ..transcript.events import Exit, LimitReached
from ..transcript.transcript import Transcript
from .blame import Attempt, Blame
from .context import RunContext
from .probing import Probing
from .result import CaseResult
from .turns import Turn

# These three are shares of the size that one transcript may have.
HEAVY = 0.05  # a case that fills this much is heavy
ALLOWANCE = 10  # what the heavy cases of one revision and transport may add up to
_MOST_UNJUDGED = 0.5  # what may wait in memory to be judged
LIMITS_HINT = "docs/limits.md lists the limits."
UNREACHABLE = "the target could not be driven"

Results = dict[str, CaseResult]  # by case id


class GroupRunner:
    def __init__(self, context: RunContext, turn: Turn, revision: Revision, transport: str) -> None:
        self.context, self.turn, self.revision, self.transport = context, turn, revision, transport
        self.limit = ""  # the first of the kit's limits that kept a case from being judged
        self.unreachable: UnreachableError | None = None  # why no more cases can be played
        self.probing = Probing(revision)
        self.leaving_is_odd = True  # False for a client that leaves even after a plain case
        self._neighbours: dict[str, Verdict] = {}  # by case id: what later cases need to know
        self._unjudged: list[Attempt] = []
        self._unjudged_size = 0.0
        self._heavy = 0.0

    async def run(self, cases: Sequence[Case], *, linger: bool = False) -> list[CaseResult]:
        """With `linger`, a crash that comes only after the last case is seen too."""
        await self.turn.take()
        results = await self._results_of(cases, linger=linger)
        with self.stop_if_unreachable():
            for result in results:
                await self.probing.name_causes(result, self._play_one)
                await self.probing.excuse_codes(result, self._play_one)
        return results

    # What each role does in its own way.

    async def takes_tools(self) -> bool:
        """Whether the target can be sent requests with tools."""
        raise NotImplementedError

    @property
    def control_results(self) -> list[CaseResult]:
        """The results of the plain requests that were played first."""
        raise NotImplementedError

    async def play_all(self, cases: Sequence[Case], results: Results) -> None:
        """Hands each case that applies to `play`, and puts a result for each other in `results`."""
        raise NotImplementedError

    async def start(self, case: Case, *, alone: bool = False) -> Attempt:
        raise NotImplementedError

    async def wait_for_open_cases(self) -> None:
        pass

    async def finish(self, attempts: list[Attempt]) -> list[Attempt]:
        """Waits for their ends, and returns the plays that count. Raises PlayAloneError if company may be to blame."""
        raise NotImplementedError

    async def linger(self) -> bool:
        """Gives a crash the time to show in the case that was played last. True if the target still takes cases."""
        raise NotImplementedError

    def judge(self, attempt: Attempt, known: Known) -> Verdict:
        raise NotImplementedError

    def final_result(self, case: Case, result: CaseResult | None) -> CaseResult:
        return result or CaseResult.not_run(case, inconclusive=UNREACHABLE)

    async def disconnect(self) -> None:
        raise NotImplementedError

    async def hand_over(self, capability_set: str) -> None:
        """Makes way for the next group of its series, which needs these capabilities."""
        await self.disconnect()

    # Playing and judging.

    async def _results_of(self, cases: Sequence[Case], *, linger: bool) -> list[CaseResult]:
        results: Results = {}
        with self.stop_if_unreachable():
            await self.play_all(with_neighbours(cases), results)
            if linger and self._unjudged:
                await self._catch_late_crash(self._unjudged[-1])
        await self.judge_all(results)
        return [self.final_result(case, results.get(case.id)) for case in cases]

    async def _play_one(self, case: Case, linger: bool) -> CaseResult:
        await self.turn.take()
        return (await self._results_of([case], linger=linger))[0]

    async def play(self, case: Case, results: Results) -> None:
        """Judging is left for last, so that late output and a late crash count, unless memory would not hold it."""
        self._unjudged.append(attempt := await self.start(case))
        self.context.cases_played += 1
        self._unjudged_size += 1 if attempt.transcript.has(LimitReached) else attempt.transcript.fullness
        if self._unjudged_size > _MOST_UNJUDGED:
            await self.judge_all(results)

    async def judge_all(self, results: Results) -> None:
        blame = Blame(await self.finish(self._unjudged), self)
        self._unjudged, self._unjudged_size = [], 0.0
        with self.stop_if_unreachable():
            await blame.investigate()
        for attempt in blame.to_judge:
            result, earlier = self.result_of(attempt), results.get(attempt.case.id)
            results[attempt.case.id] = earlier.joined(result) if earlier else result
            attempt.transcript.close()

    async def replay(self, cases: Sequence[Case]) -> list[Attempt]:
        await self.disconnect()
        attempts = [await self.start(case, alone=True) for case in cases]
        await self._catch_late_crash(attempts[-1])
        return attempts

    async def _catch_late_crash(self, last: Attempt) -> None:
        """A target may die a moment after a case, or on whatever request comes next."""
        if not await self.linger():
            return
        for plain in self.probing.probes([traits.PLAIN], last.case):
            crash = (await self.start(plain, alone=True)).transcript.first(Exit)
            if crash and not crash.orderly:
                last.transcript.add(replace(crash, text=f"{crash.text}, on the plain request that followed"))

    def result_of(self, attempt: Attempt) -> CaseResult:
        case, known = attempt.case, self.probing.known_for(attempt.case)
        if case.neighbour:
            known = replace(known, neighbour=self._neighbours.get(case.neighbour.id, Verdict()))
        verdict = self.judge(attempt, known)
        self._neighbours[case.id] = Verdict(accepted=verdict.accepted and verdict.succeeded)
        self.probing.note(case, verdict)
        if not attempt.recurs:
            verdict.findings = [replace(each, recurs=False) for each in verdict.findings]
        return CaseResult.of(case, verdict, attempt.transcript, for_report=self.context.settings.for_report)

    # Turns and limits.

    async def give_up_turn(self) -> None:
        await self.disconnect()
        self.turn.give_up()

    def count_against_limits(self, scenario: Scenario, transcript: Transcript) -> None:
        limit = None if scenario.seeks_limit else transcript.first(LimitReached)
        if limit:
            self.limit = self.limit or f"in {scenario.case.id}, {limit.text}"
        if limit or transcript.fullness >= HEAVY:
            self._heavy += (share := 1 if limit else transcript.fullness)
            self.context.heavy_total[self.revision.name, self.transport] += share

    async def abandon(self) -> None:
        """Its group starts over, so what it played does not count against the limits."""
        self.context.heavy_total[self.revision.name, self.transport] -= self._heavy
        await self.give_up_turn()

    def ensure_can_go_on(self) -> None:
        if self.unreachable:
            raise self.unreachable
        if self.context.heavy_total[self.revision.name, self.transport] >= ALLOWANCE:
            problem = f"The kit gave up on {self.revision} over {self.transport}: case after case is near its limits"
            raise UnreachableError(problem + (f", or past them; {self.limit}." if self.limit else "."), LIMITS_HINT)

    @contextlib.contextmanager
    def stop_if_unreachable(self) -> Iterator[None]:
        """Notes the error and goes on, since what was found before the target became unreachable still stands."""
        try:
            yield
        except UnreachableError as error:
            self.unreachable = error


def with_neighbours(cases: Sequence[Case]) -> list[Case]:
    """The cases, each after the legal neighbour that its verdict depends on."""
    return list({each.id: each for case in cases for each in (case.neighbour, case) if each}.values())
