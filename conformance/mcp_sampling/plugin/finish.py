"""The end of a run: the baseline's verdict, the reports, the summary and the exit status."""

import json
import os
from collections.abc import Callable, Generator, Iterable
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from ..cases.yamlfile import InputError
from ..gate import baseline_file, rewrite
from ..gate.baseline import Baseline
from ..gate.entries import Entry
from ..gate.evidence import TOOL, Evidence, Slot, by_slot
from ..gate.tally import KIT_FAULT, PASSED, WRONG_INPUT, Tally
from ..peers import environment
from ..protocol.messages import TRANSPORTS, Obj
from ..protocol.revisions import CURRENT
from ..report import files, markdown, terminal
from ..report.text import one_line, write_atomically
from ..runner.discover import Discovery
from ..runner.plan import plan
from ..transcript.case import FIXTURES
from . import junit, options, selection, target_option
from .collection import CasePlugin
from .quiet_failures import QuietFailuresPlugin
from .signals import SignalPlugin


def register(config: pytest.Config) -> None:
    try:
        plugin = CasePlugin(config, chosen := options.read(config))
    except InputError as error:
        raise pytest.UsageError(one_line(str(error))) from None
    config.pluginmanager.register(signals := SignalPlugin(), "mcp_sampling_signals")
    config.add_cleanup(signals.restore)
    options.redact_http_logs(config, chosen.redact)
    config.add_cleanup(plugin.close)  # the last to be added is the first to run
    config.pluginmanager.register(plugin, "mcp_sampling_cases")
    if hasattr(config, "workerinput") or config.option.collectonly:
        return
    if getattr(config.option, "dist", "no") != "no":
        if chosen.settings.command and chosen.settings.url and "{port}" not in chosen.settings.url:
            raise pytest.UsageError(
                "with -n, each worker starts its own server: write {port} in --target and --sampling-url"
            )
        config.option.dist = "loadscope"  # a group is one launch, so it stays on one worker
    if config.option.reportchars == "fE":
        config.option.reportchars = "E"  # the closing summary lists failures by cause instead
    config.pluginmanager.register(FinishPlugin(plugin), "mcp_sampling_finish")
    if config.option.verbose <= 0:
        config.pluginmanager.register(QuietFailuresPlugin(), "mcp_sampling_quiet_failures")


class FinishPlugin:
    def __init__(self, plugin: CasePlugin) -> None:
        self.plugin, self.options = plugin, plugin.options
        self.tally = Tally()
        self.report: Obj | None = None
        self.notes: list[str] = []
        self._interrupted = False
        self._finished: set[str] = set()
        self._others_failed = False

    def pytest_report_header(self) -> str:
        settings = self.options.settings
        generated = f"{settings.examples} examples, seed {settings.seed}" if settings.examples else "no generated cases"
        details = f"fail on {self.options.threshold}, {generated}, timeout {settings.timeout:g} s"
        return f"mcp-sampling: {self.options.shown_target} ({details})"

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "teardown":
            self._finished.add(report.nodeid)
        if str(report.outcome) == "rerun":  # of pytest-rerunfailures; the last attempt counts
            return
        if judged := getattr(report, "sampling", None):
            self.tally.add(*json.loads(judged))
        elif report.failed and report.nodeid.startswith(("client.20", "server.20")):
            self.tally.kit_faults[report.longreprtext] = None
        else:
            self._others_failed |= report.failed

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        # pytest and pytest-xdist stop a run after -x with subclasses.
        self._interrupted = excinfo.type is KeyboardInterrupt

    @pytest.hookimpl(tryfirst=True)  # before JUnit is written
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        self.plugin.close()  # after -x or Ctrl-C, its groups would play on while the reports are written
        if exitstatus in (KIT_FAULT, WRONG_INPUT):
            return
        if self._only_own_tests_were_chosen():
            self.notes.append("mcp-sampling: no case was selected, so the target was not judged.")
            return
        complete = len(self._finished) >= session.testscollected and not self._interrupted
        report = self.report = self._finish(complete=complete)
        junit.add_failures(self.plugin.config, report)
        others_failed = self._others_failed or session.testsfailed > 0
        session.exitstatus = 1 if report["status"] == PASSED and others_failed else report["status"]

    def _only_own_tests_were_chosen(self) -> bool:
        """With the target in the project's configuration, `pytest -k its_own_test` asks for no verdict."""
        config = self.plugin.config
        kit_took_part = self.tally.results or self.tally.kit_faults or self.plugin.problem
        narrowed = self._finished and selection.by_pytest(config)
        return bool(narrowed and not kit_took_part and not target_option.is_typed(config))

    def _finish(self, *, complete: bool) -> Obj:
        chosen, tally, settings = self.options, self.tally, self.options.settings
        discovery = next(iter(vars(self.plugin).get("discoveries", ())), None)  # absent after an early Ctrl-C
        if self.plugin.problem:
            tally.problems[self.plugin.problem] = None
            if target_option.may_be_taken(self.plugin.config):
                self.notes.append("If --target was meant for this project's own option, add -p no:mcp_sampling.")
        if discovery:
            self._add_discovery(discovery)
            tally.problems.update(dict.fromkeys(self._unmatched_patterns(discovery)))
        sound = discovery and complete and not tally.problems and not tally.kit_faults
        has_baseline = discovery and complete and chosen.baseline.entries[discovery.role]
        run = self._evidence(discovery, chosen.baseline) if discovery and has_baseline else None
        report = tally.report(
            {"role": discovery.role if discovery else settings.role, "command": chosen.shown_target},
            {
                "fail_on": chosen.threshold.level,
                "fail_on_requirements": list(chosen.threshold.patterns),
                "examples": settings.examples,
                "seed": settings.seed,
                "named_revisions": list(settings.named_revisions),
                "named_transports": [each.lower() for each in chosen.given["transport"]],
            },
            _differences(chosen.baseline.stale(run) if run and sound else ()),
            _differences(chosen.baseline.lost(run) if run else ()),
            complete=complete,
            interrupted=self._interrupted,
        )
        if discovery:
            report |= self._selection(discovery, complete=report["complete"])
        report = chosen.redact.document(report)
        self._note_withheld()
        self._write(report, discovery if sound else None)
        return report

    def _unmatched_patterns(self, discovery: Discovery) -> list[str]:
        """A slip in one pattern of several would leave its cases out in silence."""
        if not (patterns := self.options.given["case"]):
            return []
        ids = {slot[0] for slot in self._slots(discovery, Baseline())}
        unmatched = (pattern for pattern in patterns if not any(fnmatchcase(case, pattern) for case in ids))
        return [one_line(f"--sampling-case={each} matches no case; --collect-only lists them.") for each in unmatched]

    def _selection(self, discovery: Discovery, *, complete: bool) -> Obj:
        """Goes by the count, so that it also notices what another plugin left out."""
        groups = plan(self.options.settings, discovery, self.plugin.cases(discovery.role))
        played, total = len(self.tally.results), sum(len(group.cases) for group in groups)
        by = selection.by_pytest(self.plugin.config) + selection.by_case(self.options.given["case"])
        is_partial = played < total and (complete or by)
        return {"selection": {"by": by, "played": played, "total": total}} if is_partial else {}

    def _note_withheld(self) -> None:
        settings = self.options.settings
        if settings.command and (names := environment.withheld(os.environ, settings.env, own_model=settings.own_model)):
            self.notes.append(f"Withheld from the target: {', '.join(names)}. --sampling-env=NAME passes one on.")

    def _add_discovery(self, discovery: Discovery) -> None:
        settings = self.options.settings
        transport = settings.server_transport
        self.tally.identity = self.tally.identity or {name: one_line(text) for name, text in discovery.identity.items()}
        for revision, why in discovery.unsupported.items():
            for each in settings.transports if discovery.role == "client" else [transport]:
                self.tally.unsupported[revision, each] = one_line(why)
        for revision in (revision for revision, tools in discovery.tools.items() if not tools):
            self.tally.expect_sampling((revision, transport), "the server lists no tool that the kit may call there")

    def _evidence(self, discovery: Discovery, baseline: Baseline) -> Evidence:
        works = self.tally.what_works()
        for (revision, _), shown in works.items():
            unlisted = {*FIXTURES, *self.options.settings.calls} - {*discovery.tools.get(revision, ())}
            shown.update((TOOL + name, False) for name in unlisted)
        return Evidence(discovery.role, by_slot(self.tally.results), self._slots(discovery, baseline), works)

    def _slots(self, discovery: Discovery, baseline: Baseline) -> set[Slot]:
        """All that a full run could play. What this one left out has no result, so its entries are left alone."""
        # An older revision counts only if this run, or one that wrote the baseline, has tested it.
        revisions = {*CURRENT, *(each["revision"] for each in self.tally.results)}
        revisions.update(entry.revision for entry in baseline.entries[discovery.role] if entry.revision)
        named = tuple(sorted(revisions))
        settings = replace(self.options.settings, named_revisions=named, transports=TRANSPORTS, examples=1)
        cases = self.plugin.cases(discovery.role)
        if discovery.role == "client":
            groups = plan(settings, replace(discovery, client_revisions=[]), cases)
        else:
            called = baseline.named_tools()
            spoken = [revision for revision in settings.revisions if revision not in discovery.unsupported]
            tools = list(
                dict.fromkeys((*(name for names in discovery.tools.values() for name in names), *sorted(called)))
            )
            groups = plan(settings, replace(discovery, tools=dict.fromkeys(spoken, tools)), cases)
        return {
            (case.id, group.revision.name, transport)
            for group in groups
            for case in group.cases
            for transport in ([group.transport] if discovery.role == "client" else case.transports)
        }

    def _write(self, report: Obj, discovery: Discovery | None) -> None:
        """One file that cannot be written does not cost the others."""

        def written(path: Path, write: Callable[[Path], None]) -> bool:
            try:
                write(path)
            except (OSError, InputError) as error:
                cause = error.strerror if isinstance(error, OSError) else error
                report["problems"].append(one_line(f"Cannot write {path}: {cause}."))
                report["status"] = WRONG_INPUT
                return False
            return True

        folder, summary = self.options.report, os.environ.get("GITHUB_STEP_SUMMARY")
        if baseline := self.options.write_baseline:
            written(baseline, partial(self._write_baseline, report, discovery))
        has_report = folder and written(folder, partial(files.write, report))
        if summary and not written(Path(summary), partial(_append_summary, report)) and folder and has_report:
            written(folder, partial(files.write, report))  # its status has changed
        if folder and has_report:
            self.notes.append(f"Report: {folder / 'report.html'}")

    def _write_baseline(self, report: Obj, discovery: Discovery | None, path: Path) -> None:
        if not discovery or report["status"] not in (0, 1):
            self.notes.append(f"Baseline: {path} was left as it is, since the run did not reach a verdict.")
            return
        old = baseline_file.read(path) if path.exists() else Baseline()
        new = rewrite.updated(old, self._evidence(discovery, old))
        write_atomically(path, baseline_file.render(new))
        self.notes.append(f"Baseline: {path} has {len(new.entries[discovery.role])} {discovery.role} entries.")

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None, None, None]:
        yield
        if self.report:
            terminalreporter.write_sep(
                "=", f"MCP sampling: {terminal.title(self.report)}" if self.report["results"] else "MCP sampling"
            )
            for text, colour in terminal.summary(self.report, verbose=terminalreporter.verbosity > 0):
                terminalreporter.write_line(text, **({colour: True} if colour else {}))
        for note in self.notes:
            terminalreporter.write_line(one_line(note))


def _differences(found: Iterable[tuple[Entry, str]]) -> list[Obj]:
    return [
        {"entry": one_line(baseline_file.heading(entry)), "line": entry.line, "why": one_line(why)}
        for entry, why in found
    ]


def _append_summary(report: Obj, path: Path) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.write(markdown.summary(report))
