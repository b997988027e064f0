"""The launches of a client that take no more cases, but may yet answer one that seems to get no answer."""

import math

from anyio.abc import TaskGroup

from ..peers.client import ClientConnection
from ..peers.watch import Watch

# There is always room for the first number of them, and for up to the second while they are small.
_FEW, _MANY = 24, 100
_MOST_BYTES = 2 * 2**30


class HungLaunches:
    def __init__(self, tasks: TaskGroup) -> None:
        self._tasks = tasks
        self._memory: dict[ClientConnection, int] = {}
        self._watch = Watch()

    def __bool__(self) -> bool:
        return bool(self._memory)

    def add(self, connection: ClientConnection) -> None:
        """It runs on in the background until its open cases have ended."""
        self._memory[connection] = connection.process.memory()
        self._tasks.start_soon(self._close_when_idle, connection)

    async def _close_when_idle(self, connection: ClientConnection) -> None:
        await connection.watch.until(lambda: not connection.open_transcripts, math.inf)
        await connection.close()
        del self._memory[connection]
        self._watch.notify()

    async def wait_for_room(self) -> None:
        await self._watch.until(self._has_room, math.inf)

    def _has_room(self) -> bool:
        return len(self._memory) < (_MANY if sum(self._memory.values()) < _MOST_BYTES else _FEW)

    async def wait_for_all(self, seconds: float = math.inf) -> None:
        await self._watch.until(lambda: not self._memory, seconds)

    async def end(self, connections: list[ClientConnection]) -> None:
        """Gives their open cases up."""
        for connection in connections:
            connection.watch.end()
        await self._watch.until(lambda: self._memory.keys().isdisjoint(connections), math.inf)
