"""`mcp-sampling watch` on stdio: it changes nothing, and judges both sides."""

import json
import os
import random
import re
import signal
import stat
import subprocess
import sys

import psutil
import pytest

import kit
from commands import MCP_SAMPLING
from watched import PRIVATE, SESSION

# A server that prints the lines of a file. At a blank one, it waits for the client.
SCRIPTED = """
for line in open("script").read().split("\\n"):
    print(line, flush=True) if line else input()
"""
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, modes and `cat`")


def start(folder, *arguments, **how):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*MCP_SAMPLING, "watch", *arguments], cwd=folder, **pipes, **how)


def play(folder, *options, session=SESSION, **how):
    """Plays both sides of a session, each line in its turn. Returns stderr."""
    (folder / "script").write_text("\n".join(line if side == "server" else "" for side, line in session))
    with start(folder, *options, "--", sys.executable, "-c", SCRIPTED, **how) as watch:
        for side, line in session:
            if side == "client":
                watch.stdin.write(line.encode() + b"\n")
                watch.stdin.flush()
            else:
                assert watch.stdout.readline().decode().rstrip() == line
        said = watch.communicate(timeout=60)[1].decode()
    assert watch.returncode == 0
    return said


def rules(text):
    return re.findall(r"(\d+): [A-Z]+ (\S+ \(\w+\))", text)


@posix
def test_any_bytes_pass_unchanged_and_nothing_is_written(tmp_path):
    junk = random.Random(0).randbytes(1_000_000) + b"\r\n\n" + b"[" * 100_000 + b'\n{"unfinished": '
    with start(tmp_path, "--", "cat") as watch:
        assert watch.communicate(junk, timeout=60)[0] == junk
    assert (watch.returncode, list(tmp_path.iterdir())) == (0, [])


@posix
def test_both_sides_are_judged_and_check_agrees(tmp_path):
    said = play(tmp_path, "--report=out", "--log=logs/traffic", env=kit.environment(MY_TOKEN="t0ken-9f8e7d6c"))
    found = {rule for _, rule in rules(said)}
    assert found >= {"cap.sampling-gate (server)", "stdio.framing (server)", "result.shape (client)"}
    assert "this host declared no sampling" in said
    assert PRIVATE not in said
    checked = kit.execute(tmp_path, "mcp_sampling", "check", "logs/traffic")
    assert (checked.status, rules(checked.output)) == (1, rules(said))
    ran = kit.Run(None, "", kit.report_in(tmp_path))
    assert ran.report["status"] == 1
    assert {f"{name} ({side})" for side in ("client", "server") for name in ran.broken(f"watched/{side}")} == found
    for path in (tmp_path / "logs/traffic", *(tmp_path / "out").iterdir()):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        assert "t0ken-9f8e7d6c" not in path.read_text()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a disk that is always full")
def test_a_full_disk_does_not_harm_the_session(tmp_path):
    (tmp_path / "file").touch()
    said = play(tmp_path, "--log=/dev/full", "--report=file/out")
    assert "The log ends here: No space left" in said
    assert "Cannot write file/out" in said
    assert "cap.sampling-gate" in said


@posix
@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_the_session_outlives_its_judge(tmp_path, fate):
    line = json.dumps({"jsonrpc": "2.0", "method": "x", "params": {"x": "x" * 10_000}}).encode() + b"\n"
    with start(tmp_path, "--", "cat") as watch:
        watch.stdin.write(b"junk\n")
        watch.stdin.flush()
        assert b"stdio.framing" in watch.stderr.readline()  # it is told as it happens
        (judge,) = (each for each in psutil.Process(watch.pid).children() if each.name() != "cat")
        judge.send_signal(fate)
        try:
            assert watch.stdout.readline() == b"junk\n"
            for _ in range(50):  # more than the judge's pipe holds
                watch.stdin.write(line)
                watch.stdin.flush()
                assert watch.stdout.readline() == line
        finally:
            if fate == signal.SIGSTOP:
                judge.kill()
        watch.communicate(timeout=60)
    assert watch.returncode == 0


@posix
def test_the_environment_and_the_status_are_passed_on(tmp_path):
    given = {"PATH": os.defpath, "API_KEY": "kept"}
    with start(tmp_path, "--", "env", env=given) as watch:
        assert dict(line.split("=", 1) for line in watch.communicate(timeout=60)[0].decode().splitlines()) == given
    with start(tmp_path, "--", "sh", "-c", "echo last words >&2; exit 7") as watch:
        assert watch.wait(60) == 7  # though the host keeps its end open
        assert b"last words" in watch.stderr.read()


@posix
@pytest.mark.parametrize(("trap", "status"), [("trap 'exit 9' TERM;", 9), ("", -signal.SIGTERM)])
def test_a_signal_reaches_the_server(tmp_path, trap, status):
    with start(tmp_path, "--", "sh", "-c", f"{trap} echo ready; read line") as watch:
        watch.stdout.readline()
        watch.terminate()
        assert watch.wait(60) == status


@pytest.mark.skipif(sys.platform != "linux", reason="only there can a signal be aimed at a thread by its id")
def test_a_signal_that_another_thread_takes_reaches_the_server_too(tmp_path):
    with start(tmp_path, "--", "sh", "-c", "echo ready; read line; echo $line; read line") as watch:
        watch.stdout.readline()
        watch.stdin.write(b"again\n")  # so that the main thread has begun to wait
        watch.stdin.flush()
        watch.stdout.readline()
        os.kill(next(each.id for each in psutil.Process(watch.pid).threads() if each.id != watch.pid), signal.SIGTERM)
        assert watch.wait(10) == -signal.SIGTERM
