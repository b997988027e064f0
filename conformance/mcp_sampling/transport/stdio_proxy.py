"""Running a stdio server as if the host had launched it, with a tap on both pipes."""

import contextlib
import os
import signal
import subprocess
import threading
from collections.abc import Sequence
from typing import IO

import psutil

from ..protocol.messages import Role
from .command_line import find_program
from .tap import Chunk, Tap

_PASSED_ON = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2")
_QUIET_SECONDS = 0.2


def launch(command: Sequence[str]) -> "subprocess.Popen[bytes]":
    environment = psutil.Process().environ()  # as the host gave it: Python adds LC_CTYPE to its own
    argv = [find_program(command[0], environment), *command[1:]]
    server = subprocess.Popen(
        argv, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, close_fds=False
    )
    for number in (each for each in signal.Signals if each.name in _PASSED_ON):
        signal.signal(number, lambda received, _: server.send_signal(received))
    return server


def relay(server: "subprocess.Popen[bytes]", tap: Tap) -> int:
    """Returns the server's status, once its last output has been passed on."""
    assert server.stdin and server.stdout
    _Pump("client", open(0, "rb", buffering=0), server.stdin, tap).start()  # noqa: SIM115
    output = _Pump("server", server.stdout, open(1, "wb", buffering=0), tap)  # noqa: SIM115
    output.start()
    (waiting := threading.Thread(target=server.wait)).start()
    while waiting.is_alive():  # a signal that another thread took is handled only when this one wakes
        waiting.join(_QUIET_SECONDS)
    output.drain()
    return server.wait()


def exit_as(status: int) -> int:
    """A server that died of a signal is followed by the same signal."""
    if status < 0:
        with contextlib.suppress(OSError):  # SIGKILL has no handler to reset
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    return status


class _Pump(threading.Thread):
    """When either end closes, it closes the other, so that each side sees what it would have seen without it."""

    def __init__(self, side: Role, source: IO[bytes], sink: IO[bytes], tap: Tap) -> None:
        super().__init__(daemon=True)
        self._side, self._source, self._sink, self._tap = side, source, sink, tap
        self._is_writing = False
        self._chunks = 0

    def run(self) -> None:
        with contextlib.suppress(OSError), self._source, self._sink:
            while chunk := self._source.read(1 << 16):
                self._is_writing = True
                self._tap.put(Chunk(0, self._side, chunk))
                while chunk:
                    chunk = chunk[self._sink.write(chunk) :]
                self._chunks += 1
                self._is_writing = False

    def drain(self) -> None:
        """Waits for the end of the source, or for its silence: something that the server spawned may hold it open."""
        passed = -1
        while self.is_alive() and (self._is_writing or self._chunks != passed):
            passed = self._chunks
            self.join(_QUIET_SECONDS)
