"""Starting cases on a client: launching it as often as needed, and going on past a case that gets no answer.

A silent case must be given its whole timeout. Meanwhile the next cases start: on the same launch if that still answers
a plain request, and otherwise on a new one.
"""

import itertools
import time

import anyio

from ..cases.build import build
from ..peers.client import MAX_CALLS, ClientConnection
from ..peers.client_case import OpenClientCase
from ..peers.errors import UnreachableError, UnsupportedError
from ..protocol.messages import id_key
from ..protocol.revisions import Feature, Revision
from ..scenarios.catalogue import client_scenario
from ..transcript.case import Case
from ..transcript.events import Prompt, Silence
from ..transcript.transcript import Transcript
from .blame import DYING_SECONDS, Attempt
from .context import RunContext
from .spare_launches import Purpose
from .turns import MOST_EARLY, SUSPECT_SHARE, PlayAloneError

_LEAST_PATIENCE = 0.05
_SLOW_SECONDS = 0.5  # a case is given so long before its launch is left, since a new launch costs about as much
_MANY_HANGS = 2


class ClientLaunches:
    def __init__(self, context: RunContext, revision: Revision, transport: str, capability_set: str) -> None:
        self._context, self._revision = context, revision
        self._purpose = Purpose(revision, transport, capability_set)
        self._connection: ClientConnection | None = None
        self._launches = 0
        self._ever_opened = False
        self._had_company = False  # other groups were playing too
        self._hung: list[ClientConnection] = []  # the launches that were left with a case that seemed to hang
        self._bears_copies = True  # no launch has failed beside those
        self._is_fresh = True  # the current launch has begun no case
        self._patience = _LEAST_PATIENCE  # how long a case may take before it seems silent; learnt from the client
        self._playing: list[anyio.TaskHandle[None]] = []
        self._probe_numbers = itertools.count(1)

    async def connection_for(self, case: Case) -> ClientConnection:
        """A launch that has a call open, and can take the case."""
        self._had_company |= self._context.turns.are_shared
        if self._connection and await self._can_take(self._connection, case):
            return self._connection
        await self._leave_launch()
        connection = self._connection = await self._next_launch()
        self._launches, self._is_fresh = self._launches + 1, True
        others_alive = bool(self._context.hung_launches) or self._launches_early
        try:
            await connection.open(self._purpose.capability_set)
        except UnsupportedError as error:
            if not self._ever_opened:
                raise
            self.doubt()
            raise UnreachableError(f"Launched again, {error}.", stderr=error.stderr) from None
        except UnreachableError:
            self.doubt()
            if not others_alive:
                raise
            await self.disconnect()
            self._bears_copies = False
            await self._context.hung_launches.wait_for_all()
            return await self.connection_for(case)
        self._ever_opened = True
        return connection

    async def _next_launch(self) -> ClientConnection:
        spare = self._context.spare_launches
        await self._context.hung_launches.wait_for_room()
        connection = await spare.take(self._purpose, alone=not self._context.turns.are_shared)
        if self._launches_early:
            await spare.start(self._purpose, min(self._context.settings.jobs, MOST_EARLY))
        return connection

    @property
    def _launches_early(self) -> bool:
        """Where each hang costs a launch, the next ones start while this one plays."""
        return self._hangs_often and self._bears_copies and self._context.settings.jobs > 1

    @property
    def _hangs_often(self) -> bool:
        return sum(bool(each.open_transcripts) for each in self._hung) >= _MANY_HANGS

    def doubt(self) -> None:
        """Something went wrong that load, or a second copy of the client, could explain."""
        if self._had_company:
            raise PlayAloneError

    async def doubt_open_cases(self) -> None:
        """With company they are not given their whole timeout, since their silence would not count."""
        if self._had_company and self.has_open_cases:
            with anyio.move_on_after(SUSPECT_SHARE * self._context.settings.timeout):
                for playing in self._playing:
                    await playing.wait()
                return
            self.doubt()

    async def disconnect(self) -> None:
        await self._leave_launch()
        await self._context.spare_launches.discard(self._purpose)

    async def _leave_launch(self) -> None:
        connection, self._connection = self._connection, None
        if connection and connection.open_transcripts:
            self._hung = [*(each for each in self._hung if not each.watch.over), connection]
            self._context.hung_launches.add(connection)
        elif connection:
            await connection.close()

    async def leave_for(self, capability_set: str) -> None:
        """Leaves the launch to a group that would ask for other capabilities."""
        if (connection := self._connection) and not connection.open_transcripts and await self._is_ready(connection):
            self._context.spare_launches.leave(self._purpose._replace(capability_set=capability_set), connection)
            self._connection = None

    async def end_all(self) -> None:
        """Gives up the cases that are still open."""
        await self.disconnect()
        await self._context.hung_launches.end(self._hung)

    async def play(self, case: Case, transcript: Transcript | None = None) -> Attempt:
        """Plays a case to its end. `transcript` is the handshake's, for the case that opens a launch."""
        connection = await self.connection_for(case)
        began = time.monotonic()
        attempt, playing = self._begin(case, connection, transcript)
        await playing.wait()
        if not attempt.transcript.has(Silence):
            self._patience = min(max(self._patience, 2 * (time.monotonic() - began)), connection.timeout)
        return attempt

    async def start(self, case: Case, *, alone: bool = False) -> Attempt:
        """Returns when the next case can start: at the end of this one, or once it seems to get no answer."""
        connection, began = await self.connection_for(case), time.monotonic()
        attempt, playing = self._begin(case, connection)

        def ended() -> bool:
            return attempt.transcript not in connection.open_transcripts

        waits = client_scenario(case)(case).waits
        if await connection.watch.until(ended, self._patience + waits) or connection.watch.over:
            await playing.wait()
            return attempt
        self._playing.append(playing)
        can_overtake = self._revision.has(Feature.SERVER_REQUESTS) and connection.calls and connection.calls[0].cases
        if can_overtake and not alone:
            fit_to_go_on = await self._answers_plain_request(connection)
            if fit_to_go_on and ended():  # the case was only slow
                self._patience = min(max(self._patience, time.monotonic() - began), 4 * self._patience)
        else:
            seconds = 0 if self._launches_early else max(4 * self._patience, _SLOW_SECONDS)
            fit_to_go_on = await connection.watch.until(ended, seconds)
        if not fit_to_go_on:
            await self._leave_launch()
            if self._hangs_often:  # rather than wait for them all, only to start over
                self.doubt()
        return attempt

    async def linger(self) -> bool:
        if not self._connection or self._connection.open_transcripts:
            return False
        await self._connection.watch.until(lambda: False, DYING_SECONDS)
        return not self._connection.watch.over

    @property
    def has_open_cases(self) -> bool:
        return any(each.status is anyio.TaskHandle.Status.PENDING for each in self._playing)

    async def wait_for_open_cases(self) -> None:
        while self._playing:
            await self._playing.pop().wait()

    def _begin(
        self, case: Case, connection: ClientConnection, transcript: Transcript | None = None
    ) -> tuple[Attempt, anyio.TaskHandle[None]]:
        runner = OpenClientCase(connection, transcript, case.framing)
        attempt, self._is_fresh = Attempt(case, runner.transcript, self._launches, self._is_fresh), False
        return attempt, self._context.launcher.tasks.start_soon(client_scenario(case)(case).play, runner)

    async def _answers_plain_request(self, connection: ClientConnection) -> bool:
        silent = connection.latest_transcript
        probe, _ = self._begin(build(f"marker/{next(self._probe_numbers)}", {}), connection)
        # Nobody judges the probe, so stray output and a crash stay with the silent case.
        connection.latest_transcript = silent
        ended = await connection.watch.until(
            lambda: probe.transcript not in connection.open_transcripts, 4 * self._patience
        )
        return ended and probe.transcript.has(Prompt)

    async def _can_take(self, connection: ClientConnection, case: Case) -> bool:
        if any(id_key(ask.id) in connection.requests.kit_ids for ask in case.asks):
            return False
        # A case with a scenario may do more with the call's stream than add to it.
        return await self._is_ready(connection) and not (case.play and connection.calls[0].cases)

    async def _is_ready(self, connection: ClientConnection) -> bool:
        if connection.calls_made >= MAX_CALLS - 5:
            return False
        if not await connection.watch.until(lambda: connection.calls, self._patience) or connection.watch.over:
            return False
        # A second call, or a stray retry, shows a client that is out of step: it might not read the next case.
        call, *others = connection.calls
        return not others and not call.is_retry and call.is_recent
