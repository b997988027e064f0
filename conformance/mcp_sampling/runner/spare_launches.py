"""The launches of a client that nobody is playing on: started early, or left by discovery or by another group."""

from collections import defaultdict
from typing import NamedTuple

from ..peers.client import ClientConnection
from ..peers.launcher import Launcher
from ..protocol.revisions import Revision


class Purpose(NamedTuple):
    """What a client is told when it is launched."""

    revision: Revision
    transport: str
    capability_set: str


class SpareLaunches:
    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher
        self._spare: defaultdict[Purpose, list[ClientConnection]] = defaultdict(list)

    def leave(self, purpose: Purpose, connection: ClientConnection) -> None:
        self._spare[purpose].append(connection)

    async def start(self, purpose: Purpose, count: int = 1) -> None:
        """Launches the client until there are that many. It does not wait for them to connect."""
        for _ in range(count - len(self._spare[purpose])):
            await (connection := self._new(purpose)).launch(purpose.capability_set)
            self.leave(purpose, connection)

    async def take(self, purpose: Purpose, *, alone: bool) -> ClientConnection:
        """The oldest that has not been kept waiting too long, or else one that is yet to be launched.

        With `alone` the others then make way for it, since a client may not bear a second copy of itself.
        """
        while self._spare[purpose]:
            connection = self._spare[purpose].pop(0)
            if len(connection.calls) <= 1 and all(call.is_recent for call in connection.calls):
                return connection
            await connection.close()
        if alone:
            await self._close_running()
        return self._new(purpose)

    async def _close_running(self) -> None:
        """One that has ended is kept, since it still tells why."""
        for purpose, connections in list(self._spare.items()):
            self._spare[purpose] = [each for each in connections if each.watch.over]
            for connection in connections:
                await connection.close()

    async def discard(self, purpose: Purpose | None = None) -> None:
        """Those for one purpose, or else all."""
        for connection in [
            each for key in ([purpose] if purpose else list(self._spare)) for each in self._spare.pop(key, ())
        ]:
            await connection.close()

    def _new(self, purpose: Purpose) -> ClientConnection:
        return ClientConnection(self._launcher, purpose.revision, purpose.transport)
