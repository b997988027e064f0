"""Laying a crash, or output that names no request, to the case that caused it. It serves both roles.

A target may die a moment after the case that killed it, and several cases may be open when it does. So a case in doubt
is played again, alone. If the target then lives, the cases just before it are played again, half at a time.
"""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from ..peers.errors import UnreachableError
from ..transcript.case import Case
from ..transcript.events import Exit, Junk, LimitReached, Received, Silence
from ..transcript.transcript import Transcript

DYING_SECONDS = 0.3  # how long after its case a crash is still laid to it


@dataclass(slots=True, eq=False)
class Attempt:
    """One play of a case."""

    case: Case
    transcript: Transcript
    launch: int  # tells one connection from another
    is_first: bool  # no case was played on that connection before it
    began: float = field(default_factory=time.monotonic)
    had_company: bool = False  # of a server's: other cases or launches ran meanwhile
    met_other_cases: bool = False  # of a server's: another case of its group was open at the same time
    recurs: bool = True  # False: the target died in it, and did not when that was played again


class Player(Protocol):
    leaving_is_odd: bool  # the target goes on after a plain case, so even an orderly exit needs a reason

    async def replay(self, cases: Sequence[Case]) -> list[Attempt]:
        """Plays cases on a new launch, and waits for a late crash. One that gets no answer is left open."""

    async def wait_for_open_cases(self) -> None: ...


class Blame:
    def __init__(self, attempts: Sequence[Attempt], player: Player) -> None:
        self._attempts, self._player = attempts, player
        self._replaced: dict[Attempt, list[Attempt]] = {}
        self._explained: defaultdict[int, set[str]] = defaultdict(set)  # by launch: the mishaps that have their case

    @property
    def to_judge(self) -> list[Attempt]:
        """The attempts that count, in the order of their cases."""
        return [each for attempt in self._attempts for each in self._replaced.get(attempt, [attempt])]

    async def investigate(self) -> None:
        doubtful = [each for each in self._attempts if self._in_doubt(each)]
        replays = {}
        try:
            for attempt in doubtful:
                replays[attempt] = await self._player.replay([attempt.case])
        except UnreachableError:  # the replays so far still count
            await self._adopt(replays)
            raise
        await self._adopt(replays)
        for attempt in doubtful:
            if "end" in self._unexplained(attempt):
                await self._search(self._just_before(attempt))
            if unexplained := self._unexplained(attempt):
                # No replay reproduced it, so it is reported once, from the first play.
                self._explained[attempt.launch] |= unexplained
                attempt.recurs = False
                self._replaced[attempt].append(attempt)

    async def _adopt(self, replays: dict[Attempt, list[Attempt]]) -> None:
        await self._player.wait_for_open_cases()  # their silences are waited out together
        for attempt, replay in replays.items():
            self._replace(attempt, replay)

    def _in_doubt(self, attempt: Attempt) -> bool:
        return attempt.transcript.overlapped or (not attempt.is_first and self._died(attempt.transcript))

    def _died(self, transcript: Transcript) -> bool:
        if exit_ := transcript.first(Exit):
            return not exit_.orderly or self._player.leaving_is_odd
        # A server takes one case at a time, so one that says nothing at all may be stuck on the case before.
        return transcript.target == "server" and transcript.has(Silence) and not transcript.has(Received, Junk)

    def _mishaps(self, transcript: Transcript) -> set[str]:
        had = {"end": self._died(transcript) or transcript.has(LimitReached), "stray": transcript.has_stray_output}
        return {name for name in had if had[name]}

    def _unexplained(self, attempt: Attempt) -> set[str]:
        return self._mishaps(attempt.transcript) - self._explained[attempt.launch]

    def _replace(self, attempt: Attempt, replays: list[Attempt]) -> None:
        self._replaced[attempt] = replays
        for replay in replays:
            self._explained[attempt.launch] |= self._mishaps(replay.transcript)

    def _just_before(self, attempt: Attempt) -> list[Attempt]:
        earlier = self._attempts[: self._attempts.index(attempt)]
        suspects = [each for each in earlier if each.launch == attempt.launch and each not in self._replaced]
        since = attempt.transcript.started - 3 * DYING_SECONDS
        recent = [each for each in suspects if each.transcript.started > since or each is suspects[-1]]
        return [each for each in recent if not each.transcript.has(Silence)]

    async def _search(self, suspects: list[Attempt]) -> None:
        """Finds each of the suspects that kills the target."""
        replays = await self._player.replay([each.case for each in suspects]) if suspects else []
        await self._player.wait_for_open_cases()
        # A late crash shows in whichever case is open then.
        if not any(self._died(each.transcript) or _stopped_answering(each) for each in replays):
            return
        if len(suspects) == 1:
            self._replace(suspects[0], replays)
            self._explained[suspects[0].launch].add("end")
        else:
            await self._search(suspects[len(suspects) // 2 :])
            await self._search(suspects[: len(suspects) // 2])


def _stopped_answering(replay: Attempt) -> bool:
    return replay.transcript.target == "server" and replay.transcript.has(Silence)
