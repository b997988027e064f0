"""Timing commands against each other."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)
PYTEST = [sys.executable, "-m", "pytest", "-q", "--tb=no"]


@dataclass
class Cost:
    seconds: float
    megabytes: float
    output: str


def once(*commands):
    """Runs commands one after another. Memory is the largest resident size of any one process."""
    began, peak, log = time.perf_counter(), 0, SCRATCH / "output"
    for command in commands:
        with log.open("wb") as output:
            process = subprocess.Popen(command, cwd=SCRATCH, stdout=output, stderr=output)
            _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1) or "Traceback" in log.read_text():
            raise SystemExit(f"{command} exited with {process.returncode}:\n{log.read_text()[-2000:]}")
        peak = max(peak, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
    return Cost(time.perf_counter() - began, peak, log.read_text())


def medians(rounds, *rivals):
    """Each rival is a list of commands. They take turns, so that a busy moment falls on all alike."""
    costs = [[once(*commands) for commands in rivals] for _ in range(rounds)]
    return [
        Cost(statistics.median(each.seconds for each in own), max(each.megabytes for each in own), own[-1].output)
        for own in zip(*costs, strict=True)
    ]


def row(work, ours, theirs, reach):
    """Prints a row of the table in docs/speed.md. Times are in seconds."""

    def shown(seconds):
        return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.3g} ms"

    print(f"| {work} | {shown(ours)} | {shown(theirs)} | {ours / theirs:.3g} | {reach} |", flush=True)
