"""A table plays cases against one target, one launch at a time."""

from collections.abc import Sequence

from ..judge.verdict import Verdict
from ..spec.case import Case
from .bench import Bench
from .played import Played


class Table:
    def __init__(self, bench: Bench, revision: str) -> None:
        self.bench, self.revision = bench, revision
        self.verdicts: dict[str, Verdict] = {}  # what later cases need to know of their neighbours
        self._has_turn = False

    async def play_all(self, cases: Sequence[Case]) -> list[Played]:
        raise NotImplementedError

    @property
    def openings(self) -> list[Played]:
        """The plain requests that were played first."""
        raise NotImplementedError

    async def close(self) -> None:
        raise NotImplementedError

    async def take_turn(self) -> None:
        if not self._has_turn:
            self._has_turn = await self.bench.turn.acquire()

    async def leave(self) -> None:
        try:
            await self.close()
        finally:
            if self._has_turn:
                self._has_turn = False
                self.bench.turn.release()


def with_neighbours(cases: Sequence[Case]) -> list[Case]:
    """The cases, each after the legal neighbour that its verdict depends on."""
    return list({each.id: each for case in cases for each in (case.neighbour, case) if each}.values())
