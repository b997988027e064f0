"""Whether load changes a finding. Usage: under_load.py RUNS OPTION...

One run has `--sampling-jobs=1`. The others have the default, while a busy loop runs on every core.
"""

import contextlib
import json
import os
import subprocess
import sys

from measure import SCRATCH, once, pytest


def findings(*options):
    """Each case's outcome, and the cause and requirement of each of its findings."""
    once(pytest(*options, "--sampling-report=report"))
    results = json.loads((SCRATCH / "report" / "report.json").read_text())["results"]
    return {
        (each["case"], each["revision"], each["transport"], each["outcome"], *cause)
        for each in results
        for cause in [(finding["cause"], finding["requirement"]) for finding in each["findings"]] or [()]
    }


runs, options = int(sys.argv[1]), sys.argv[2:]
in_turn, same = findings(*options, "--sampling-jobs=1"), 0
with contextlib.ExitStack() as stack:
    for _ in range(os.cpu_count()):
        stack.callback(subprocess.Popen([sys.executable, "-c", "while True: pass"]).kill)
    for number in range(1, runs + 1):
        differences = findings(*options) ^ in_turn
        same += not differences
        print(f"Run {number}: {sorted(differences) or 'the same'}", flush=True)
print(f"{same} of {runs} runs gave the {len(in_turn):,} outcomes and findings of the run with one job.")
sys.exit(same != runs)
