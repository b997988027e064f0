"""A group's connections to a server that have no case open. Over stdio, each is a launch of its own."""

import math
from collections.abc import Callable
from typing import NamedTuple

import anyio

from ..peers.errors import UnreachableError, UnsupportedError
from ..peers.server import ServerConnection
from ..peers.server_case import refused_capabilities
from ..peers.server_handshake import connect_to_server
from ..peers.watch import Watch
from ..protocol.messages import CAPABILITY_SETS, Obj
from ..protocol.revisions import Revision
from .context import RunContext
from .turns import Turn


class _Opening(NamedTuple):
    """A connection that is being opened in the background."""

    capability_set: str
    scope: anyio.CancelScope


class ServerConnections:
    def __init__(self, context: RunContext, turn: Turn, revision: Revision, on_opened: Callable[[], None]) -> None:
        """`on_opened` is called for each that was opened in the background."""
        self._context, self._turn, self._revision, self._on_opened = context, turn, revision, on_opened
        self.also_declared: Obj = {}
        self.may_overlap = context.turns.may_overlap  # there may be several at once
        self.is_one_process = bool(context.settings.url)  # that they all lead to
        self.idle: list[ServerConnection] = []  # the last is the one that was used last
        self.opening: list[_Opening] = []
        self.watch = Watch()

    def idle_with(self, capability_set: str) -> list[ServerConnection]:
        return [each for each in self.idle if each.capability_set == capability_set]

    def opening_with(self, capability_set: str) -> int:
        return sum(each.capability_set == capability_set for each in self.opening)

    @property
    def may_meet_a_copy(self) -> bool:
        """Whether a new launch may find another running."""
        return self._context.turns.are_shared or (self.may_overlap and not self.is_one_process)

    async def open_now(self, capability_set: str) -> None:
        """Adds an idle connection, or else removes what may have kept it from opening."""
        launcher = self._context.launcher
        if self.is_one_process or not self.may_overlap:
            await self.close_all()
        used_server, may_meet_a_copy = launcher.http_server, self.may_meet_a_copy
        try:
            self.idle.append(await self._connect(capability_set))
        except (UnreachableError, UnsupportedError) as error:
            if may_meet_a_copy:
                self.may_overlap = False
                await self.be_alone()
            elif isinstance(error, UnsupportedError):
                raise refused_capabilities(CAPABILITY_SETS[capability_set], error) from None
            elif used_server and used_server is launcher.http_server:
                await launcher.stop_http_server()  # it died or hung after its last case
            else:
                raise

    def launch_early(self, capability_set: str, count: int = 1) -> None:
        """For the cases that come next. A connection to an HTTP server is too quick to need that."""
        if self.may_overlap and not self.is_one_process:
            self.open_in_background(capability_set, count - len(self.idle_with(capability_set)))

    def open_in_background(self, capability_set: str, count: int) -> None:
        """Until that many are opening."""
        for _ in range(count - self.opening_with(capability_set)):
            self.opening.append(opening := _Opening(capability_set, anyio.CancelScope()))
            self._context.launcher.tasks.start_soon(self._open_beside, opening)

    async def _open_beside(self, opening: _Opening) -> None:
        try:
            with opening.scope:
                self.idle.insert(0, await self._connect(opening.capability_set))
                self._on_opened()
        except (UnreachableError, UnsupportedError):
            self.may_overlap = False  # it does not bear a second connection, or is stuck
        self.opening.remove(opening)
        self.watch.notify()

    async def _connect(self, capability_set: str) -> ServerConnection:
        return await connect_to_server(self._context.launcher, self._revision, capability_set, also=self.also_declared)

    async def be_alone(self) -> None:
        """Closes its own, and waits until no other group has any."""
        await self.close_all()
        await self._turn.take_alone()

    async def close_all(self) -> None:
        for opening in self.opening:
            opening.scope.cancel()
        await self.watch.until(lambda: not self.opening, math.inf)
        await self.close(self.idle)

    async def close(self, connections: list[ServerConnection]) -> None:
        if closing := list(connections):
            self.idle[:] = [each for each in self.idle if each not in closing]
            async with anyio.create_task_group() as tasks:
                for connection in closing:
                    tasks.start_soon(connection.close)
