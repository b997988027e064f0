"""Collecting cases as pytest items, and playing them. Under pytest-xdist, each worker has one of these."""

import contextlib
import gc
import json
import sys
from collections.abc import Generator, Iterator
from dataclasses import asdict, replace
from fnmatch import fnmatchcase
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pytest

from ..cases.load import load
from ..cases.yamlfile import InputError
from ..peers.errors import UnreachableError
from ..protocol.messages import ROLES, Obj, Role
from ..report import blocks, terminal
from ..report.results import evidence_of, result_of
from ..report.text import one_line, printable
from ..runner.discover import Discovery, evident_role
from ..runner.plan import Group, plan
from ..runner.run import Run
from ..scenarios.catalogue import check_case
from ..transcript.case import FIXTURES, Case
from . import target_option
from .options import Options

_STATUSES = {"warned": "w", "known": "k", "inconclusive": "?", "not-applicable": "s"}


class CaseItem(pytest.Item):
    def __init__(self, *, plugin: "CasePlugin", group: Group, case: Case, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.plugin, self.group, self.case = plugin, group, case
        self.judged: tuple[Obj, Obj] | None = None
        if self.config.pluginmanager.has_plugin("rerunfailures"):
            self.add_marker(pytest.mark.flaky(reruns=0))  # a rerun would only read the same result again

    def runtest(self) -> None:
        self.judged = self.plugin.judge(self.group, self.case)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.config.rootpath / self.group.id, 0, f"{self.name} ({self.group.revision}, {self.group.transport})"


class GroupCollector(pytest.Collector):
    def __init__(self, *, plugin: "CasePlugin", group: Group, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.plugin, self.group = plugin, group

    def collect(self) -> Iterator[CaseItem]:
        patterns = self.plugin.options.given["case"]
        for case in self.group.cases:
            if not patterns or any(fnmatchcase(case.id, pattern) for pattern in patterns):
                yield CaseItem.from_parent(
                    self, name=one_line(case.id), plugin=self.plugin, group=self.group, case=case
                )


class CasePlugin:
    def __init__(self, config: pytest.Config, options: Options) -> None:
        self.config, self.options = config, options
        self.run = Run(options.settings, self._show_progress)
        self.problem = ""
        self._is_worker = hasattr(config, "workerinput")
        self._explained: set[str] = set()  # the causes that a failure has given in full
        self._cases: dict[Role, list[Case]] = {}
        self._groups: list[Group] = []
        self._selected: dict[str, Group] = {}
        for role in ROLES if options.case_folders else ():
            self.cases(role)  # a wrong file is refused before anything is launched
        self._discovery_interrupted = False

    def cases(self, role: Role) -> list[Case]:
        if role not in self._cases:
            self._cases[role] = load(role, self.options.case_folders, check_case)
        return self._cases[role]

    @cached_property
    def discoveries(self) -> list[Discovery]:
        """What the target is. Listing cases launches nothing, so it assumes all that the options leave open."""
        settings = self.options.settings
        if self._is_worker:
            return [Discovery(**discovery) for discovery in self.config.workerinput["mcp_sampling"]]  # type: ignore[attr-defined]
        if self.config.option.collectonly:
            tools = {revision: list(FIXTURES | settings.calls) for revision in settings.revisions}
            return [Discovery(role, tools) for role in ROLES if evident_role(settings) in (role, None)]
        try:
            discovery = self.run.discover()
        except UnreachableError as error:
            self.problem = printable(str(error))
            return []
        except InputError as error:
            raise pytest.UsageError(printable(self.options.redact.text(str(error)))) from None
        if discovery.role == "server" and self.options.given["transport"] == ["http"] and not settings.url:
            raise pytest.UsageError("the target is a stdio server; to test a server over HTTP, add --sampling-url")
        return [discovery]

    def pytest_sessionstart(self) -> None:
        """Workers start after this, and are told what the target is."""
        if not self.config.pluginmanager.has_plugin("dsession"):
            return
        try:
            if self.discoveries:
                self.run.stop_discovered()
        except KeyboardInterrupt:  # pytest would not finish a session that has not yet started, so no report would come
            self.discoveries, self._discovery_interrupted = [], True

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["mcp_sampling"] = [asdict(discovery) for discovery in self.discoveries]

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        if self._discovery_interrupted:
            raise KeyboardInterrupt

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> pytest.CollectReport | None:
        if not isinstance(collector, pytest.Session):
            return None
        groups = [
            group
            for discovery in self.discoveries
            for group in plan(self.options.settings, discovery, self.cases(discovery.role))
        ]
        self._groups = groups
        nodes: list[pytest.Item | pytest.Collector] = [
            GroupCollector.from_parent(collector, name=group.id, nodeid=group.id, plugin=self, group=group)
            for group in groups
        ]
        if self.config.option.file_or_dir or not target_option.is_typed(self.config):
            nodes += collector.collect()
        return pytest.CollectReport(collector.nodeid, "passed", None, nodes)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        chosen = {(item.group.id, item.case.id) for item in session.items if isinstance(item, CaseItem)}
        groups = [
            replace(group, cases=[case for case in group.cases if (group.id, case.id) in chosen])
            for group in self._groups
        ]
        self.run.all_groups = groups
        gc.freeze()  # all that is loaded by now lives to the end, so the collector need not walk it again and again
        self._selected = {group.id: group for group in groups if group.cases}

    def judge(self, group: Group, case: Case) -> tuple[Obj, Obj]:
        if not self._is_worker:  # a worker does not know which groups it will be given
            self.run.start(self._selected.values())
        outcome, options = self.run.outcome(self._selected[group.id]), self.options
        played, slot = outcome.results[case.id], (case.id, *group.lane)
        rerun = options.rerun(group.role, *group.lane, case.id) if played.verdict.findings or options.report else ""
        where = {"revision": group.revision.name, "transport": group.transport, "rerun": rerun}
        result = result_of(played, where, options.threshold, partial(options.baseline.knows, group.role, slot))
        if options.report:
            result |= evidence_of(played, group.revision.name, rerun)
        news = {
            name: printable(getattr(outcome, name))
            for name in ("why_not", "unsupported", "stderr", "unreachable", "kit_fault")
        }
        identity = {name: one_line(text) for name, text in self.run.identity.items()}
        return result, news | {
            "sampled": outcome.sampled,
            "features": outcome.features,
            "tools": {
                one_line(name): tool | {"failure": one_line(tool["failure"])} for name, tool in outcome.tools.items()
            },
            "blocked": outcome.blocked and group.controls[0].capabilities,
            "identity": identity,
            "exercised": sorted(played.verdict.exercised),
        }

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        report = yield
        if isinstance(item, CaseItem) and call.when == "call" and item.judged:
            result, news = item.judged
            result = self.options.redact.document(result)  # `news` are redacted once they are part of the report
            # As one string, since pytest-xdist cannot send every string that a target can.
            report.sampling, report.sampling_outcome = json.dumps([result, news]), result["outcome"]
            found = [(each["requirement"], f"{blocks.heading(each)}: {each['message']}") for each in result["findings"]]
            item.user_properties += [each for each in found if each not in item.user_properties]  # once, if rerun
            if result["outcome"] == "failed":
                report.outcome, report.longrepr = "failed", terminal.failure(result, self._explained)
                if self.config.option.verbose <= 0:
                    self._explained.update(each["cause"] for each in result["findings"])
            elif result["outcome"] in ("not-applicable", "inconclusive"):
                report.outcome, report.longrepr = (
                    "skipped",
                    (item.group.id, 0, f"{result['outcome']}: {result['reason']}"),
                )
        elif isinstance(item, CaseItem) and report.failed:  # a fault in the kit, whose traceback shows arguments
            report.longrepr = self.options.redact.text(report.longreprtext)
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(
        self, report: pytest.TestReport
    ) -> tuple[str, str, tuple[str, dict[str, bool]]] | None:
        if (outcome := getattr(report, "sampling_outcome", "")) not in _STATUSES:
            return None
        return (
            "skipped" if outcome == "not-applicable" else outcome,
            _STATUSES[outcome],
            (outcome.upper(), {"yellow": True}),
        )

    def _show_progress(self, text: str) -> None:
        capture = self.config.pluginmanager.getplugin("capturemanager")
        with capture.global_and_fixture_disabled() if capture else contextlib.nullcontext():
            print(f"\n{self.options.redact.text(text)} ", end="", file=sys.stderr, flush=True)

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_timeout_set_timer(self, item: pytest.Item) -> bool | None:
        """Keeps pytest-timeout off the cases: one may wait for its whole group, and the kit bounds each wait itself."""
        return True if isinstance(item, CaseItem) else None

    def close(self) -> None:
        self.run.close()
