"""The report of a session that the kit does not run, and that may be ended at any moment."""

import contextlib
import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..cases.yamlfile import InputError
from ..gate.tally import Tally
from ..gate.threshold import Threshold
from ..protocol.messages import Lane, Obj, Role
from ..runner.result import CaseResult
from . import files, secrets
from .results import result_of
from .text import one_line, printable


@dataclass(frozen=True)
class Entry:
    lane: Lane
    played: CaseResult
    rerun: str


class LiveReport:
    def __init__(self, role: Role | None, target: str, folder: Path | None) -> None:
        """`target` is a command or a URL. Without a folder, nothing is written."""
        given: Obj = defaultdict(list, target=target)  # no other option of a run is given
        shown, self.redact = secrets.hide(given, os.environ)
        self.target: str = shown["target"]
        self._role, self._folder = role, folder
        self._write_problem = ""

    def update(
        self,
        entries: Iterable[Entry],
        identity: Obj,
        *,
        why_unproven: str,
        problems: Sequence[str],
        complete: bool,
        features: Mapping[str, bool] = {},
        selection: Obj | None = None,
    ) -> Obj:
        """Makes the report anew, and saves it. `why_unproven` is empty once a sampling request has completed."""
        tally, threshold = Tally(), Threshold()
        for entry in entries:
            where = {"revision": entry.lane[0], "transport": entry.lane[1], "rerun": entry.rerun}
            news = dict.fromkeys(("unsupported", "stderr", "unreachable", "kit_fault", "blocked"), "") | {
                "why_not": why_unproven,
                "sampled": not why_unproven,
                "features": features,
                "tools": {},
                "identity": {name: one_line(text) for name, text in identity.items()},
                "exercised": sorted(entry.played.verdict.exercised),
            }
            tally.add(result_of(entry.played, where, threshold, lambda _: False), news)
        tally.problems |= dict.fromkeys(problems)
        settings: Obj = {"fail_on": threshold.level, "fail_on_requirements": [], "examples": 0, "seed": 0}
        settings |= {"named_revisions": [], "named_transports": []}
        target = {"role": self._role, "command": self.target}
        report = tally.report(target, settings, [], [], complete=complete, interrupted=False)
        report = self.redact.document(report | ({"selection": selection} if selection else {}))
        if self._folder:
            self._write(report, self._folder)
        return report

    def say(self, text: str) -> None:
        """On stderr, which a host keeps in its log, and may have closed."""
        with contextlib.suppress(OSError):
            print(f"mcp-sampling: {printable(self.redact.command(text))}", file=sys.stderr, flush=True)

    def _write(self, report: Obj, folder: Path) -> None:
        """A report that cannot be written does not end the session."""
        try:
            files.check_folder(folder)
            files.write(report, folder, private=True)
        except (OSError, InputError) as error:
            problem = one_line(f"Cannot write {folder}: {error.strerror if isinstance(error, OSError) else error}.")
            if problem != self._write_problem:
                self.say(problem)
            self._write_problem = problem
