"""How many launches play at once. Load must never make a finding, so at the first doubt they go back to one."""

import anyio

MOST_EARLY = 4  # launches that a group starts before it needs them
SUSPECT_SHARE = 0.2  # of the timeout: a case that has company and is silent for so long is played again alone


class PlayAloneError(Exception):
    """Something went wrong that load, or a second copy of the target, could explain. Its group starts over, alone."""


class Turns:
    def __init__(self, jobs: int) -> None:
        self.limiter = anyio.CapacityLimiter(1)
        self.may_overlap = jobs > 1  # whether a server's next case may start while one only waits
        self._most = 1

    def allow(self, most: int) -> None:
        self._most = most

    def widen(self) -> None:
        """Called once a plain request has worked, so that a wrong command or a paid model meets one launch only."""
        self.limiter.total_tokens = self._most

    def narrow(self) -> None:
        self.limiter.total_tokens = self._most = 1

    @property
    def are_shared(self) -> bool:
        return max(self.limiter.total_tokens, self.limiter.borrowed_tokens) > 1


class Turn:
    """The right to play. Those who want it get it in the order of their asking."""

    def __init__(self, turns: Turns) -> None:
        self._turns, self._is_held = turns, False

    async def take(self) -> None:
        if not self._is_held:
            await self._turns.limiter.acquire_on_behalf_of(self)
            self._is_held = True

    def give_up(self) -> None:
        if self._is_held:
            self._is_held = False
            self._turns.limiter.release_on_behalf_of(self)

    async def take_alone(self) -> None:
        """Lets all who are waiting go first, side by side."""
        if self._turns.are_shared:
            self.give_up()
            await self.take()
            self._turns.narrow()
            self.give_up()
        await self.take()
