"""Starting cases on a server, and going on past a case that only waits.

A connection has one case at a time. While one case waits, the next starts on another connection.
"""

import math
import time
from collections.abc import Sequence

import anyio

from ..peers.errors import UnreachableError
from ..peers.server import ServerConnection
from ..peers.server_case import OpenServerCase
from ..protocol.revisions import Revision
from ..scenarios.server import ServerScenario
from ..transcript.case import Case
from ..transcript.events import Exit, LimitReached, Silence, Step
from ..transcript.transcript import Transcript
from .blame import DYING_SECONDS, Attempt
from .context import RunContext
from .server_connections import ServerConnections
from .turns import PlayAloneError, Turn

# A case in which nothing has happened for so long only waits. The first is long enough for a quick server to get its
# cases in turn even under load. The second applies while its cases are slow.
_PATIENCE, LEAST_PATIENCE = 0.25, 0.05
_MOST_OPEN = 24
_LARGE = 0.01  # of the size that a transcript may have
_RECENT_SECONDS = 1.0


class ServerCases:
    def __init__(self, context: RunContext, turn: Turn, revision: Revision) -> None:
        self._context = context
        self.connections = ServerConnections(context, turn, revision, self._note_company)
        self.patience = _PATIENCE
        self.open: dict[Attempt, OpenServerCase] = {}
        self._numbers: dict[ServerConnection, int] = {}  # of those that have had a case
        self._greeted: set[tuple[str, bool]] = set()  # the declarations whose handshake a case has taken
        self._may_be_stuck = False  # a case ended badly, so an HTTP server is restarted once no other is open
        self._error: UnreachableError | None = None  # of a case that was playing in the background

    async def idle_connection(self, capability_set: str) -> ServerConnection:
        connections = self.connections
        while True:
            await self._tidy()
            if found := connections.idle_with(capability_set):
                return found[-1]
            if connections.may_overlap and 0 < len(self.open) < _MOST_OPEN and not self._may_be_stuck:
                # Cases that began to wait one just after another show that more will.
                recent = sum(time.monotonic() - each.began < _RECENT_SECONDS for each in self.open)
                connections.open_in_background(capability_set, min(max(recent - 1, 1), self._context.settings.jobs))
            if self.open or connections.opening_with(capability_set):
                await self._wait_for_change()
            else:
                await connections.open_now(capability_set)

    async def start(self, scenario: ServerScenario, patience: float) -> Attempt:
        """Returns when the case has ended, or when nothing has happened in it for `patience` seconds."""
        case, connections = scenario.case, self.connections
        connection = await self.idle_connection(case.capabilities)
        connections.idle.remove(connection)
        transcript = self._transcript_for(case, connection)
        is_first, number = connection not in self._numbers, self._numbers.setdefault(connection, len(self._numbers))
        other_launches = not connections.is_one_process and bool(connections.idle or connections.opening)
        attempt = Attempt(
            case, transcript, number, is_first, had_company=other_launches or self._context.turns.are_shared
        )
        for each in (*self.open, attempt) if self.open else ():
            each.had_company = each.met_other_cases = True
        self.open[attempt] = scenario.begin(connection, transcript)
        self._context.launcher.tasks.start_soon(self._play, scenario, attempt)
        await self.wait_for(attempt, patience if connections.may_overlap else math.inf)
        return attempt

    def _transcript_for(self, case: Case, connection: ServerConnection) -> Transcript:
        """A handshake is judged with the first plain call under its capabilities, however many connections follow."""
        declaration = case.capabilities, bool(self.connections.also_declared)
        if not case.is_control or declaration in self._greeted or connection in self._numbers:
            return connection.new_transcript()
        self._greeted.add(declaration)
        return connection.latest_transcript

    async def _play(self, scenario: ServerScenario, attempt: Attempt) -> None:
        runner, transcript, connections = self.open[attempt], attempt.transcript, self.connections
        try:
            async with runner:
                await scenario.steps(runner)
        except UnreachableError as error:
            self._error = error
        self.patience = LEAST_PATIENCE if time.monotonic() - attempt.began > _PATIENCE else _PATIENCE
        if transcript.fullness > _LARGE or transcript.has(LimitReached):
            connections.may_overlap = False  # such cases are slow without waiting, and many would not fit in memory
        # A new connection may upset a server before it is open. One process that is silent to both shows no such thing.
        if connections.opening and not (connections.is_one_process and transcript.has(Silence)):
            attempt.had_company = True
        self._note_ending(runner.connection, transcript)  # the scenario may have reconnected
        self._numbers[runner.connection] = attempt.launch
        connections.idle.append(runner.connection)
        del self.open[attempt]
        connections.watch.notify()

    async def wait_for(self, attempt: Attempt, patience: float = math.inf) -> None:
        """Until it has ended, or nothing has happened in it for `patience` seconds."""
        while (runner := self.open.get(attempt)) and (left := patience - _waited_seconds(runner)) > 0:
            await self.connections.watch.until(lambda: attempt not in self.open, left)
        await self._tidy()

    async def linger(self, attempts: Sequence[Attempt]) -> bool:
        """Gives a crash the time to show in those that were the last on their connection. True if one lives on."""
        transcripts = {each.transcript for each in attempts}
        recent = [each for each in self.connections.idle if each.latest_transcript in transcripts]
        async with anyio.create_task_group() as lingering:
            for connection in recent:
                lingering.start_soon(self._linger, connection)
        await self._tidy()
        return any(each in self.connections.idle for each in recent)

    async def _linger(self, connection: ServerConnection) -> None:
        """A server that the kit did not start, or that hangs, shows its end only when it is asked something."""
        transcript = connection.latest_transcript
        await connection.watch.until(lambda: False, DYING_SECONDS - _quiet_seconds(transcript))
        if not connection.watch.over:
            sent = connection.send("tools/list", {}, transcript, step=Step.FOLLOW_UP)
            await connection.expect(lambda: sent.over, transcript)
        self._note_ending(connection, transcript)

    async def disconnect(self) -> None:
        """Gives up the cases that are still open."""
        self._may_be_stuck |= self.connections.is_one_process and bool(self.open)
        while self.open:
            for runner in self.open.values():
                runner.connection.watch.end()
            await self._wait_for_change()
        await self.connections.close_all()
        if self._may_be_stuck:
            self._may_be_stuck = False
            await self._context.launcher.stop_http_server()

    def _note_company(self) -> None:
        for attempt in self.open:
            attempt.had_company = True

    def _note_ending(self, connection: ServerConnection, transcript: Transcript) -> None:
        if transcript.has(Silence, Exit, LimitReached):
            connection.watch.end()
            self._may_be_stuck |= self.connections.is_one_process

    async def _tidy(self) -> None:
        """Closes what is broken, and raises what went wrong in the background."""
        while True:  # another case may end while one of these is awaited
            if self._may_be_stuck and not self.open:
                await self.disconnect()
            elif ended := [each for each in self.connections.idle if each.watch.over]:
                await self.connections.close(ended)
            else:
                break
        error, self._error = self._error, None
        if error:
            raise PlayAloneError if self.open or self.connections.may_meet_a_copy else error

    async def _wait_for_change(self) -> None:
        opening = self.connections.opening
        before = len(self.open), len(opening)
        await self.connections.watch.until(lambda: (len(self.open), len(opening)) != before, math.inf)


def _waited_seconds(runner: OpenServerCase) -> float:
    """A case whose connection has ended is not waiting: it is about to end, or to connect again."""
    connection = runner.connection
    has_ended = connection.watch.over or (connection.process and connection.process.status is not None)
    return 0 if has_ended else _quiet_seconds(runner.transcript)


def _quiet_seconds(transcript: Transcript) -> float:
    return time.monotonic() - transcript.started - (transcript.events[-1].seconds if transcript.events else 0)
