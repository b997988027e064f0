"""The benchmarks that have a goal."""

import contextlib
import json
import os
import socket
import subprocess
import sys

from inputs import log_of
from measure import (
    ADAPTERS,
    EVERYTHING,
    HERE,
    RELEASED,
    SCRATCH,
    TYPESCRIPT_CLIENT,
    command,
    kit,
    medians,
    pytest,
    python,
    row,
)

from mcp_sampling.cases.load import load

OFFICIAL = HERE / "official"
FIXTURE_SERVERS = {
    "TypeScript": ["node", OFFICIAL / "server.mjs"],
    "threaded Python": [sys.executable, OFFICIAL / "threaded_server.py"],
}


def against_released(work, goal, target, *options):
    ours, theirs = medians(3, [kit(target, *options)], [kit(target, *options, commit=RELEASED)])
    row(f"{work}, against the release", ours, theirs, goal)


def clients():
    against_released("The TypeScript 2 client", 0.5, TYPESCRIPT_CLIENT)
    for work, folder, *arguments in (("The Python 2 client", "python-2"), ("The FastMCP host", "fastmcp", "openai")):
        against_released(
            work, 0.5, [f"{ADAPTERS}/{folder}/.venv/bin/python", f"{ADAPTERS}/{folder}/client.py", *arguments]
        )


def everything():
    against_released("The Everything server", 0.25, [*EVERYTHING, "stdio"])


def hangs():
    against_released("A server that hangs after every denial", 0.33, [python(), f"{HERE}/hanging_server.py"])
    ignored = [next(case.asks).params for case in load("client") if case.id.startswith(("flow/", "links/"))][:50]
    (SCRATCH / "ignored.json").write_text(json.dumps(ignored))
    client = [python(), f"{HERE}/silent_client.py", "ignored.json"]
    against_released("A 2026-07-28 client that hangs on 50 cases", 0.33, client, "--sampling-revision=2026-07-28")


@contextlib.contextmanager
def fixture_server(name):
    subprocess.run(["npm", "install", "--silent", "--no-package-lock", "--ignore-scripts"], cwd=OFFICIAL, check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([*FIXTURE_SERVERS[name], str(port)], stdout=subprocess.PIPE) as server:
        try:
            server.stdout.readline()
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            server.terminate()


def official():
    if int(subprocess.check_output(["node", "-p", "process.versions.node.split('.')[0]"])) < 22:
        raise SystemExit("The official suite needs Node 22. On an older one it fails at once, and so looks fast.")
    for name in FIXTURE_SERVERS:
        with fixture_server(name) as url:
            suite = [OFFICIAL / "node_modules/.bin/conformance", "server", "--url", url, "--scenario"]
            scenarios = [[*suite, "tools-call-sampling"], [*suite, "input-required-result-basic-sampling"]]
            row(f"The {name} fixture server, against the official suite", *medians(11, [kit(url)], scenarios), 0.5)


def rerun():
    where = ("--sampling-role=client", "--sampling-revision=2025-11-25", "--sampling-transport=stdio")
    ours, theirs = medians(
        11,
        [kit(TYPESCRIPT_CLIENT, *where, "--sampling-case=flow/unmatched-last")],
        [[python(), "-I", "-S", HERE / "one_launch.py", *TYPESCRIPT_CLIENT]],
    )
    row("One case by its rerun line, against launching the client once", ours, theirs, "0.6 s more")


def fixture():
    with fixture_server("TypeScript") as url:
        os.environ["URL"], os.environ["TESTS"] = url, "200"
        files = (HERE / "own_tests" / name for name in ("with_fixture.py", "bare.py"))
        ours, theirs = medians(5, *([pytest(file, "-p", "no:cacheprovider")] for file in files))
    row("200 tests with `sampling_server`, against the same requests on httpx", ours, theirs, 1.5)


def check():
    log = log_of(100_000)
    ours, theirs = medians(3, [command("check", log)], [command("check", log, commit=RELEASED)])
    row("`check` on 100,000 exchanges, against the release", ours, theirs, 0.5)


BENCHMARKS = (clients, everything, hangs, official, rerun, fixture, check)
