"""A whole run, for synchronous callers. Its groups play in the background while the caller waits for their outcomes."""

import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import cached_property

from ..peers.blocking import BlockingLauncher
from .context import RunContext
from .discover import Discovery, discover
from .outcome import GroupOutcome
from .plan import Group, in_series
from .scheduler import Scheduler
from .settings import Settings

_LEAVING_SECONDS = 2  # for launches that have answered everything, and are only leaving
_PROGRESS_SECONDS = 0.5
_QUIET_SECONDS = 5  # how long a group may keep the terminal still before the run says what it is doing


class Run:
    def __init__(self, settings: Settings, on_progress: Callable[[str], None]) -> None:
        self.settings, self._on_progress = settings, on_progress
        self.all_groups: list[Group] = []  # with the cases that were selected, which may be none
        self._playing: dict[str, Future[dict[str, GroupOutcome]]] = {}  # each group's series, by the group's id
        self._outcomes: dict[str, GroupOutcome] = {}
        self._progress: deque[str] = deque()  # to be shown from the caller's thread
        self._started = self._closed = False
        self._began = self._last_told = time.monotonic()

    @cached_property
    def _loop(self) -> BlockingLauncher:
        self._started = True
        return BlockingLauncher(self.settings)

    @cached_property
    def _context(self) -> RunContext:
        return RunContext(self.settings, self._loop.launcher)

    @cached_property
    def _scheduler(self) -> Scheduler:
        return Scheduler(self._context, self.all_groups, self._progress.append)

    @property
    def identity(self) -> dict[str, str]:
        return self._loop.launcher.identity

    def discover(self) -> Discovery:
        return self._loop.call(discover, self._context)

    def stop_discovered(self) -> None:
        """Ends what discovery left running for the groups."""
        self._loop.call(self._loop.launcher.stop_http_server)
        self._loop.call(self._context.spare_launches.discard)

    def start(self, groups: Iterable[Group]) -> None:
        """Queues groups, so that they can play side by side, or while one waits out a silence."""
        queued = in_series(group for group in groups if group.id not in self._playing)
        # All connections to an HTTP server meet in one process, which a group may have to restart.
        if len(queued) > 1 and not self.settings.url:
            self._context.turns.allow(self.settings.jobs)
        for series in queued:
            future = self._loop.start(self._scheduler.play, series)
            self._playing.update((group.id, future) for group in series)

    def outcome(self, group: Group) -> GroupOutcome:
        if group.id not in self._outcomes:
            self.start([group])
            self._outcomes[group.id] = self._wait_for(group)
        return self._outcomes[group.id]

    def _wait_for(self, group: Group) -> GroupOutcome:
        future, asked = self._playing[group.id], time.monotonic()
        try:
            while not self._loop.wait(future, _PROGRESS_SECONDS):
                self._note_wait(group, asked)
                while self._progress:
                    self._on_progress(self._progress.popleft())
            return future.result()[group.id]
        except Exception:
            return GroupOutcome(kit_fault=traceback.format_exc()).completed(group)

    def _note_wait(self, group: Group, since: float) -> None:
        """Ever more rarely, so that a long run adds few lines to a log."""
        now = time.monotonic()
        if now - since >= _QUIET_SECONDS and now - self._last_told >= max(_QUIET_SECONDS, (now - self._began) / 3):
            self._last_told, played = now, self._context.cases_played
            self._progress.append(f"{group.id}: still playing after {now - self._began:.0f} s, {played:,} cases so far")

    def close(self) -> None:
        if not self._started or self._closed:
            return
        self._closed = True
        try:
            all_ended = self._playing.keys() == self._outcomes.keys()
            if all_ended and not any(each.kit_fault for each in self._outcomes.values()):
                leaving = self._loop.start(self._context.hung_launches.wait_for_all, _LEAVING_SECONDS)
                leaving.result(2 * _LEAVING_SECONDS)
        finally:
            self._loop.close()
