"""What came of playing a group: the result of each case, and what its plain requests showed of the target."""

from dataclasses import dataclass, field
from typing import Self, TypedDict

from ..judge.verdict import Verdict
from ..transcript.case import FIXTURES
from .group_runner import UNREACHABLE
from .plan import Group
from .result import CaseResult


class ToolOutcome(TypedDict):
    """What the plain calls of a server's tool showed."""

    samples: bool
    failure: str  # how a call ended, if none succeeded


@dataclass
class GroupOutcome:
    results: dict[str, CaseResult] = field(default_factory=dict)  # by case id
    sampled: bool = False  # a plain legal request completed
    why_not: str = ""  # why none completed
    blocked: bool = False  # none completed and no finding says why, so the group could not be judged
    features: dict[str, bool] = field(default_factory=dict)  # those that the target has, or lacks
    tools: dict[str, ToolOutcome] = field(default_factory=dict)  # a server's, by name
    unsupported: str = ""  # the proof that the target lacks the revision, transport or capabilities
    stderr: str = ""  # of the launch that gave that proof
    unreachable: str = ""
    kit_fault: str = ""

    def note_controls(self, group: Group, controls: list[CaseResult]) -> None:
        self.sampled = any(each.verdict.accepted for each in controls)
        self.why_not, self.tools = _why_not(controls), _tool_outcomes(controls)
        self.blocked = group.role == "client" and any(map(_blocks_its_group, controls))

    def completed(self, group: Group) -> Self:
        """Gives a result to each case that has none."""
        for case in (each for each in group.cases if each.id not in self.results):
            if self.unsupported:
                self.results[case.id] = CaseResult.not_run(case, not_applicable=self.unsupported)
            else:
                reason = "a fault in the kit" if self.kit_fault else UNREACHABLE
                self.results[case.id] = CaseResult.not_run(case, inconclusive=reason)
        return self


def _blocks_its_group(control: CaseResult) -> bool:
    verdict = control.verdict
    return control.case.capabilities != "none" and not (verdict.accepted or verdict.not_applicable or verdict.findings)


def _tool_outcomes(controls: list[CaseResult]) -> dict[str, ToolOutcome]:
    by_tool: dict[str, list[CaseResult]] = {}
    for control in controls:
        if control.case.tool and control.case.capabilities != "none" and control.was_played:
            by_tool.setdefault(control.case.tool, []).append(control)
    return {
        name: ToolOutcome(
            samples=any(each.verdict.accepted for each in calls),
            failure="" if any(_completed_call(name, each.verdict) for each in calls) else _why_not(calls),
        )
        for name, calls in by_tool.items()
    }


def _completed_call(tool: str, verdict: Verdict) -> bool:
    """A tool that the user has named must sample too, or nothing of it was tested."""
    return verdict.succeeded and (verdict.accepted or tool in FIXTURES)


def _why_not(controls: list[CaseResult]) -> str:
    verdicts = [each.verdict for each in controls if each.case.capabilities != "none"]
    reasons = [
        next((f"{each.requirement}: {each.message}" for each in verdict.findings), verdict.inconclusive)
        for verdict in verdicts
    ]
    return next(filter(None, (*reasons, *(verdict.not_applicable for verdict in reversed(verdicts)))), "")
