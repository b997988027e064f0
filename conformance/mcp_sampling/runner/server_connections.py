"""Starting cases on a server: connecting as often as needed, and going on past a case that only waits.

A connection has one case at a time. While one case waits, the next starts on another connection; over stdio, that is
another launch.
"""

import math
import time
from collections.abc import Callable, Sequence

import anyio

from ..peers.errors import UnreachableError, UnsupportedError
from ..peers.server import ServerConnection
from ..peers.server_case import OpenServerCase, refused_capabilities
from ..peers.server_handshake import connect_to_server
from ..peers.watch import Watch
from ..protocol.messages import CAPABILITY_SETS, Obj
from ..protocol.revisions import Revision
from ..scenarios.server import ServerScenario
from ..transcript.events import Exit, LimitReached, Silence, Step
from ..transcript.transcript import Transcript
from .blame import DYING_SECONDS, Attempt
from .context import RunContext
from .turns import PlayAloneError

PATIENCE = 0.05  # a case in which nothing has happened for so long only waits
_MOST_OPEN = 24
_RECENT_SECONDS = 1.0


class ServerConnections:
    def __init__(
        self, context: RunContext, revision: Revision, on_end: Callable[[ServerScenario, Transcript], None]
    ) -> None:
        self._context, self._revision, self._on_end = context, revision, on_end
        self.also_declared: Obj = {}
        self.overlaps = context.turns.may_overlap
        self.is_one_process = bool(context.settings.url)  # that all the connections lead to
        self._idle: list[ServerConnection] = []  # the last is the one that was used last
        self._opening: list[tuple[str, anyio.TaskHandle[None]]] = []  # each with its set of capabilities
        self._open: dict[Attempt, OpenServerCase] = {}
        self._numbers: dict[ServerConnection, int] = {}  # of those that have had a case
        self._may_be_stuck = False  # a case ended badly, so an HTTP server is restarted once no other is open
        self._error: UnreachableError | None = None  # of a case that was playing in the background
        self._watch = Watch()

    @property
    def open_attempts(self) -> list[Attempt]:
        return list(self._open)

    @property
    def _have_company(self) -> bool:
        others = self._open or (not self.is_one_process and (self._opening or len(self._idle) > 1))
        return bool(others) or self._context.turns.are_shared

    async def idle_connection(self, capability_set: str) -> ServerConnection:
        while True:
            await self._tidy()
            if found := self._idle_with(capability_set):
                return found[-1]
            if self.overlaps and self._open and not self._may_be_stuck:
                # Cases that began to wait one just after another show that more will.
                alike = sum(time.monotonic() - each.began < _RECENT_SECONDS for each in self._open)
                self._open_in_background(capability_set, min(max(alike - 1, 1), self._context.settings.jobs))
            if self._open or any(name == capability_set for name, _ in self._opening):
                await self._wait_for_change()
            else:
                await self._open_now(capability_set)

    def launch_early(self, capability_set: str, count: int = 1) -> None:
        """For the cases that come next."""
        if self.overlaps and not self.is_one_process:
            self._open_in_background(capability_set, count - len(self._idle_with(capability_set)))

    def _idle_with(self, capability_set: str) -> list[ServerConnection]:
        return [each for each in self._idle if each.capability_set == capability_set]

    async def start(self, scenario: ServerScenario, patience: float) -> Attempt:
        """Returns when the case has ended, or when nothing has happened in it for `patience` seconds."""
        case = scenario.case
        connection = await self.idle_connection(case.capabilities)
        with_handshake = case.is_control and connection.latest_transcript.capabilities is None
        transcript = connection.latest_transcript if with_handshake else connection.new_transcript()
        is_first, number = connection not in self._numbers, self._numbers.setdefault(connection, len(self._numbers))
        attempt = Attempt(case, transcript, number, is_first, had_company=self._have_company)
        self._note_company()
        self._idle.remove(connection)
        self._open[attempt] = scenario.begin(connection, transcript)
        self._context.launcher.tasks.start_soon(self._play, scenario, attempt)
        await self.wait_for(attempt, patience if self.overlaps else math.inf)
        return attempt

    async def wait_for(self, attempt: Attempt, patience: float = math.inf) -> None:
        """Until it has ended, or nothing has happened in it for `patience` seconds."""
        while runner := self._open.get(attempt):
            is_reconnecting = runner.connection.watch.over
            if (left := patience - (0 if is_reconnecting else _quiet_seconds(attempt.transcript))) <= 0:
                break
            await self._watch.until(lambda: attempt not in self._open, left)
        await self._tidy()

    async def linger(self, attempts: Sequence[Attempt]) -> bool:
        """Gives a crash the time to show in those that were the last on their connection. True if one lives on."""
        transcripts = {each.transcript for each in attempts}
        recent = [each for each in self._idle if each.latest_transcript in transcripts]
        async with anyio.create_task_group() as lingering:
            for connection in recent:
                lingering.start_soon(self._linger, connection)
        await self._tidy()
        return any(each in self._idle for each in recent)

    async def disconnect(self) -> None:
        """Gives up the cases that are still open."""
        for _, opening in (openings := list(self._opening)):
            opening.cancel()
        for _, opening in openings:
            await opening.wait()
        self._may_be_stuck |= self.is_one_process and bool(self._open)
        while self._open:
            for runner in self._open.values():
                runner.connection.watch.end()
            await self._wait_for_change()
        await self._close(self._idle)
        if self._may_be_stuck:
            self._may_be_stuck = False
            await self._context.launcher.stop_http_server()

    async def _play(self, scenario: ServerScenario, attempt: Attempt) -> None:
        runner = self._open[attempt]
        try:
            async with runner:
                await scenario.steps(runner)
            self._on_end(scenario, attempt.transcript)
        except UnreachableError as error:
            self._error = error
        # A new connection may upset a server before it is open. One that is silent to both proves no such thing.
        attempt.had_company |= bool(self._opening) and not (self.is_one_process and attempt.transcript.has(Silence))
        self._note_ending(runner.connection, attempt.transcript)  # the scenario may have reconnected
        self._numbers[runner.connection] = attempt.launch
        self._idle.append(runner.connection)
        del self._open[attempt]
        self._watch.notify()

    async def _linger(self, connection: ServerConnection) -> None:
        """A server that the kit did not start, or that hangs, shows its end only when it is asked something."""
        transcript = connection.latest_transcript
        await connection.watch.until(lambda: False, DYING_SECONDS - _quiet_seconds(transcript))
        if not connection.watch.over:
            sent = connection.send("tools/list", {}, transcript, step=Step.FOLLOW_UP)
            await connection.expect(lambda: sent.over, transcript)
        self._note_ending(connection, transcript)

    def _note_ending(self, connection: ServerConnection, transcript: Transcript) -> None:
        if transcript.has(Silence, Exit, LimitReached):
            connection.watch.end()
            self._may_be_stuck |= self.is_one_process

    def _note_company(self) -> None:
        for attempt in self._open:
            attempt.had_company = attempt.was_overtaken = True

    async def _tidy(self) -> None:
        """Closes what is broken, and raises what went wrong in the background."""
        if self._may_be_stuck and not self._open:
            await self.disconnect()
        await self._close([each for each in self._idle if each.watch.over])
        error, self._error = self._error, None
        if error:
            self._doubt()
            raise error

    def _doubt(self) -> None:
        if self._context.turns.are_shared or (self.overlaps and not self.is_one_process) or self._open:
            raise PlayAloneError

    async def _close(self, connections: list[ServerConnection]) -> None:
        closing = list(connections)
        self._idle[:] = [each for each in self._idle if each not in closing]
        if closing:
            async with anyio.create_task_group() as tasks:
                for connection in closing:
                    tasks.start_soon(connection.close)

    async def _wait_for_change(self) -> None:
        before = len(self._open), len(self._opening)
        await self._watch.until(lambda: (len(self._open), len(self._opening)) != before, math.inf)

    def _open_in_background(self, capability_set: str, count: int) -> None:
        async def open_() -> None:
            try:
                self._idle.insert(0, await self._connect(capability_set))
                self._note_company()
            except (UnreachableError, UnsupportedError):
                self.overlaps = False  # it does not bear a second connection, or is stuck
            finally:
                self._opening.remove(opening)
                self._watch.notify()

        if sum(name == capability_set for name, _ in self._opening) < count and len(self._open) < _MOST_OPEN:
            self._opening.append(opening := (capability_set, self._context.launcher.tasks.start_soon(open_)))
            self._open_in_background(capability_set, count)

    async def _open_now(self, capability_set: str) -> None:
        launcher = self._context.launcher
        if self.is_one_process or not self.overlaps:
            await self.disconnect()
        used_server = launcher.http_server
        try:
            self._idle.append(await self._connect(capability_set))
        except UnsupportedError as error:
            self._doubt()
            raise refused_capabilities(CAPABILITY_SETS[capability_set], error) from None
        except UnreachableError:
            self._doubt()
            if used_server is None or used_server is not launcher.http_server:
                raise
            await launcher.stop_http_server()  # it died or hung after its last case

    async def _connect(self, capability_set: str) -> ServerConnection:
        return await connect_to_server(self._context.launcher, self._revision, capability_set, also=self.also_declared)


def _quiet_seconds(transcript: Transcript) -> float:
    return time.monotonic() - transcript.started - (transcript.events[-1].seconds if transcript.events else 0)
