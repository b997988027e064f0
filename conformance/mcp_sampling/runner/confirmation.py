"""A server's case that went wrong beside others counts only once it has gone wrong in the same way alone."""

import math
import time
from collections.abc import Awaitable, Callable, Sequence
from itertools import pairwise

from ..judge.verdict import Verdict
from ..transcript.case import Case
from ..transcript.events import Exit, Silence
from .blame import Attempt
from .server_cases import LEAST_PATIENCE, ServerCases
from .turns import SUSPECT_SHARE, PlayAloneError

# Starts a case, and returns when it has ended, or when nothing has happened in it for so many seconds.
Start = Callable[[Case, float], Awaitable[Attempt]]


class Confirmation:
    def __init__(self, cases: ServerCases, start: Start, judge: Callable[[Attempt], Verdict], timeout: float) -> None:
        self._cases, self._start, self._judge, self._timeout = cases, start, judge, timeout
        self._plain_seconds = 0.0  # the longest that a plain call took

    def check_plain_call(self, attempt: Attempt, verdict: Verdict) -> None:
        """Too much rests on one for it to be replaced later, so its group starts over."""
        unjudged = verdict.inconclusive and attempt.case.is_control
        if attempt.had_company and (
            _mishaps(attempt) or unjudged or (verdict.findings and self._cases.connections.is_one_process)
        ):
            raise PlayAloneError
        if not _mishaps(attempt):
            self._plain_seconds = max(self._plain_seconds, time.monotonic() - attempt.began)

    async def wait_for_open_cases(self) -> None:
        """One that has company is not given its whole timeout, since its silence would not count."""
        long_enough = max(SUSPECT_SHARE * self._timeout, 3 * self._plain_seconds)
        for attempt in list(self._cases.open):
            await self._cases.wait_for(attempt, long_enough if attempt.had_company else math.inf)

    def doubtful(self, attempts: Sequence[Attempt]) -> dict[Attempt, set[str]]:
        """Those that had company and went wrong, each with how."""
        wrong = {
            each: {"silence"} if each in self._cases.open else self._faults(each)
            for each in attempts
            if each.had_company
        }
        return {attempt: faults for attempt, faults in wrong.items() if faults}

    def needs_replay(self, attempt: Attempt) -> bool:
        """Whether a doubtful one proves nothing as it is. That matters if the server cannot be reached again."""
        return not _mishaps(attempt) or (attempt.met_other_cases and self._cases.connections.is_one_process)

    async def replay(self, doubtful: dict[Attempt, set[str]], controls: Sequence[Case]) -> dict[Attempt, Attempt]:
        """Plays them one at a time. The silent ones come last, so that their timeouts can be waited out together."""
        await self._cases.disconnect()
        await self._cases.connections.be_alone()
        replays = {}
        ordered = sorted(doubtful, key=lambda each: "silence" in doubtful[each])
        for attempt, following in pairwise([*ordered, ordered[-1]]):
            patience = LEAST_PATIENCE + 2 * self._plain_seconds if "silence" in doubtful[attempt] else math.inf
            replays[attempt] = await self._start(attempt.case, patience)
            if len(doubtful) > 1 and replays[attempt] in self._cases.open:
                replays[attempt].is_first = True  # at most a plain call came before it, so that needs no third play
                await self._check_others_are_served(following.case, controls)
        for replay in replays.values():
            await self._cases.wait_for(replay)
        if any(self._faults(replay) != doubtful[attempt] for attempt, replay in replays.items()):
            raise PlayAloneError
        return replays

    async def _check_others_are_served(self, like: Case, controls: Sequence[Case]) -> None:
        """If one call that hangs holds all others up, their silence proves nothing."""
        plain = next(each for each in controls if (each.tool, each.capabilities) == (like.tool, like.capabilities))
        if _mishaps(await self._start(plain, math.inf)):
            raise PlayAloneError

    def _faults(self, attempt: Attempt) -> set[str]:
        """Calls that meet in one process can disturb each other in any way. Launches of their own can only fail."""
        if (mishaps := _mishaps(attempt)) or not self._cases.connections.is_one_process:
            return mishaps
        verdict = self._judge(attempt)
        return {each.cause for each in verdict.findings} | ({"inconclusive"} if verdict.inconclusive else set())


def _mishaps(attempt: Attempt) -> set[str]:
    return {name for name, kind in (("silence", Silence), ("exit", Exit)) if attempt.transcript.has(kind)}
