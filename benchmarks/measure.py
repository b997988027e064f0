"""Installing the kit, and timing commands against each other."""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT, ADAPTERS = HERE.parent, HERE.parent / "adapters"
RELEASED = "4fd238c"
_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)

TYPESCRIPT_CLIENT = ["node", f"{ADAPTERS}/typescript-2/client.mjs"]
EVERYTHING = ["node", f"{ADAPTERS}/everything/node_modules/@modelcontextprotocol/server-everything/dist/index.js"]


@cache
def python(commit=None):
    """Of a new environment that has the kit and nothing else: this folder's, or that of a commit."""
    executable = SCRATCH / f"venv-{commit}" / "bin" / "python"
    subprocess.run([sys.executable, "-m", "venv", executable.parent.parent], check=True)
    subprocess.run(
        [executable, "-m", "pip", "install", "-q", f"git+{ROOT.as_uri()}@{commit}" if commit else ROOT], check=True
    )
    return str(executable)


def pytest(*options, commit=None):
    return [python(commit), "-m", "pytest", "-q", "--tb=no", *map(str, options)]


def kit(target, *options, commit=None):
    return pytest(f"--target={target if isinstance(target, str) else shlex.join(target)}", *options, commit=commit)


def command(*words, commit=None):
    return [python(commit), "-m", "mcp_sampling", *map(str, words)]


@dataclass
class Cost:
    seconds: float
    megabytes: float
    output: str


def once(*commands):
    """Runs commands one after another. Memory is the largest resident size of any one process."""
    began, peak, log = time.perf_counter(), 0, SCRATCH / "output"
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # or else pytest would parse its plugins anew each time
    for words in commands:
        with log.open("wb") as output:
            process = subprocess.Popen(
                words, cwd=SCRATCH, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
            _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1) or "Traceback" in log.read_text():
            raise SystemExit(f"{words} exited with {process.returncode}:\n{log.read_text()[-2000:]}")
        peak = max(peak, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
    return Cost(time.perf_counter() - began, peak, log.read_text())


def medians(rounds, *rivals):
    """Each rival is a list of commands. They take turns, so that a busy moment falls on all alike."""
    costs = [[once(*commands) for commands in rivals] for _ in range(rounds)]
    return [
        Cost(statistics.median(each.seconds for each in own), max(each.megabytes for each in own), own[-1].output)
        for own in zip(*costs, strict=True)
    ]


def row(work, ours, theirs, goal=""):
    """Prints a row of a table in docs/speed.md."""
    print(f"| {work} | {ours.seconds:.2f} s | {theirs.seconds:.2f} s | {ours.seconds / theirs.seconds:.2f} | {goal} |")
    sys.stdout.flush()
