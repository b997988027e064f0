"""Launching a command, keeping the end of what it prints, and ending it with all that it spawned."""

import contextlib
import os
import re
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence

import anyio
import psutil
from anyio.abc import ByteReceiveStream, ByteSendStream, TaskGroup

from .channel import Outbox
from .command_line import find_program

TAIL_BYTES = 2048
_PATIENCE = 1.0
_LAST_WORDS_SECONDS = 0.05


class Process:
    """With `on_output`, stdin and stdout are the caller's to use. Without, stdout joins stderr."""

    def __init__(
        self, on_exit: Callable[[int], None] | None = None, on_output: Callable[[bytes], None] | None = None
    ) -> None:
        self.exit_listeners = [on_exit] if on_exit else []
        self._on_output = on_output
        self._tail = b""
        self.printed = 0  # how many bytes have passed through the tail
        self._input = Outbox()
        self._process: anyio.abc.Process | None = None
        self._supervisor: anyio.TaskHandle[None] | None = None
        self._family: list[psutil.Process] = []  # it and its descendants, noted before it exits and they are orphaned

    async def start(
        self, tasks: TaskGroup, argv: Sequence[str], environment: Mapping[str, str], cwd: str | None = None
    ) -> None:
        """The process ends with `tasks` at the latest."""
        stdin = subprocess.PIPE if self._on_output else subprocess.DEVNULL
        command = [find_program(argv[0], environment), *argv[1:]]
        self._process = await anyio.open_process(command, stdin=stdin, env=environment, cwd=cwd, start_new_session=True)
        self._supervisor = tasks.start_soon(self._supervise, self._process)

    @property
    def status(self) -> int | None:
        return self._process.returncode if self._process else None

    @property
    def tail(self) -> str:
        """It begins at a word, since the end of a secret would not be known for one."""
        text = self._tail.decode(errors="replace")
        return text if len(self._tail) < TAIL_BYTES else re.sub(r"^\S*\s", "", text)

    def tail_since(self, printed: int) -> str:
        """Whole lines, for the same reason."""
        if printed == self.printed:
            return ""
        start = self._tail.rfind(b"\n", 0, max(0, len(self._tail) - (self.printed - printed))) + 1
        return self._tail[start:].decode(errors="replace") if start else self.tail

    def memory(self) -> int:
        """The resident bytes of the process and its descendants."""
        with contextlib.suppress(psutil.Error):
            if self._process:
                return sum(each.memory_info().rss for each in _with_descendants(self._process.pid))
        return 0

    def close_input(self) -> None:
        self._input.close()

    def write(self, data: bytes) -> None:
        self._input.put([data])

    async def stop(self, grace: float) -> None:
        """Closes its input and gives it `grace` seconds to leave by itself, then asks, then kills."""
        if self._process and self._supervisor:
            self._note_family(self._process)
            self.close_input()
            await _exit_within(self._process, grace)
            self._supervisor.cancel()
            await self._supervisor.wait()

    async def _supervise(self, process: anyio.abc.Process) -> None:
        assert process.stdout and process.stderr
        try:
            async with anyio.create_task_group() as pipes:
                pipes.start_soon(_read, process.stdout, self._on_output or self.keep_tail)
                pipes.start_soon(_read, process.stderr, self.keep_tail)
                if process.stdin:
                    pipes.start_soon(self._feed, process.stdin)
                status = await process.wait()
                await anyio.sleep(_LAST_WORDS_SECONDS)  # they may still be in a pipe or a socket
                for listener in self.exit_listeners:
                    listener(status)
                await anyio.sleep_forever()  # what it spawned lives until it is stopped
        finally:
            with anyio.CancelScope(shield=True):
                await self._end(process)

    def keep_tail(self, chunk: bytes) -> None:
        self._tail = (self._tail + chunk)[-TAIL_BYTES:]
        self.printed += len(chunk)

    async def _feed(self, stdin: ByteSendStream) -> None:
        with contextlib.suppress(anyio.BrokenResourceError, anyio.ClosedResourceError, OSError):  # it may have exited
            await self._input.pump(stdin.send)
            await stdin.aclose()

    async def _end(self, process: anyio.abc.Process) -> None:
        self._note_family(process)
        if process.returncode is None:
            self._signal(process, kill=False)
            await _exit_within(process, _PATIENCE)
        self._signal(process, kill=True)
        await process.aclose()
        with anyio.move_on_after(_PATIENCE):  # the next launch may need a port or a lock that one of them holds
            while any(map(_is_alive, self._family[1:])):
                await anyio.sleep(0.005)

    def _note_family(self, process: anyio.abc.Process) -> None:
        if process.returncode is None and not self._family:
            with contextlib.suppress(psutil.Error):
                self._family = _with_descendants(process.pid)

    def _signal(self, process: anyio.abc.Process, *, kill: bool) -> None:
        if hasattr(os, "killpg"):
            with contextlib.suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL if kill else signal.SIGTERM)
        for member in self._family:
            with contextlib.suppress(psutil.Error):
                member.kill() if kill else member.terminate()


async def _read(pipe: ByteReceiveStream, take: Callable[[bytes], None]) -> None:
    async for chunk in pipe:
        take(chunk)


async def _exit_within(process: anyio.abc.Process, seconds: float) -> None:
    with anyio.move_on_after(seconds):
        await process.wait()


def _with_descendants(pid: int) -> list[psutil.Process]:
    root = psutil.Process(pid)
    return [root, *root.children(recursive=True)]


def _is_alive(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def kill_marked(variable: str, value: str) -> None:
    """Ends the processes, younger than this one, that have `variable` set to `value`."""
    born = psutil.Process().create_time()
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.create_time() >= born and process.environ().get(variable) == value:
                process.kill()


def describe_exit(status: int) -> str:
    return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
