"""What one report proves of each requirement, and of the target. Nothing counts as met unless it was exercised."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, get_args

from ..gate.tally import FINDINGS, PASSED
from ..protocol.messages import Lane, Obj
from .causes import Hit, by_cause, by_requirement, hits_of, in_words

State = Literal["broken", "known", "advised", "met", "unexercised", "unchecked", "unspoken", "absent"]
STATES: tuple[State, ...] = get_args(State)
OUTCOMES = ("passed", "failed", "known", "warned", "inconclusive", "not-applicable")


@dataclass(frozen=True)
class Cell:
    state: State
    count: int = 0  # the cases that have a finding of the requirement, or else that exercised it


@dataclass(frozen=True)
class Verdict:
    tone: Literal["bad", "good", "none"]
    headline: str
    brief: str


def lane_of(item: Obj) -> Lane:
    return item["revision"], item["transport"]


def slot_of(result: Obj) -> tuple[str, str, str]:
    return result["case"], *lane_of(result)


def is_judged(result: Obj) -> bool:
    return result["outcome"] not in ("not-applicable", "inconclusive")


def outcomes_on(report: Obj, lane: Obj) -> dict[str, int]:
    counts = Counter(result["outcome"] for result in report["results"] if lane_of(result) == lane_of(lane))
    counts.update(lane.get("left_out", {}))
    return {outcome: counts[outcome] for outcome in OUTCOMES if counts[outcome]}


def cell_of(hits: list[Hit]) -> Cell:
    """Advice breaks nothing, so it shows only where there is nothing worse."""
    breaches = [hit for hit in hits if hit.finding["impact"] != "advice"]
    known = all(hit.finding.get("known") for hit in breaches)
    state: State = "advised" if not breaches else "known" if known else "broken"
    return Cell(state, len({hit.result["case"] for hit in breaches or hits}))


class Scorecard:
    def __init__(self, report: Obj) -> None:
        self.report = report
        self.target: Obj = report["target"]
        self.name: str = self.target.get("label") or self.target["name"]
        self.requirements: Obj = report["requirements"]
        self.hits = hits_of(report)
        self.causes = by_cause(self.hits)
        self._hits_by_requirement = by_requirement(self.hits)
        self.overall = {name: self._overall(name) for name in self.requirements}
        self.outcomes = Counter(result["outcome"] for result in report["results"])
        judged = {result["case"] for result in report["results"] if is_judged(result)}
        self.judged_cases: int = report.get("shortened", {}).get("judged", len(judged))
        # A run that stopped short or had a problem can prove a fault, but not the absence of one.
        self.sound = report["complete"] and report["status"] in (PASSED, FINDINGS) and not report["problems"]

    def cell(self, name: str, lane: Obj) -> Cell:
        if here := [hit for hit in self._hits_by_requirement.get(name, ()) if lane_of(hit.result) == lane_of(lane)]:
            return cell_of(here)
        if lane["revision"] not in self.requirements[name]["links"]:
            return Cell("absent")
        if "unspoken" in lane:
            return Cell("unspoken")
        if "unchecked" in self.requirements[name]:
            return Cell("unchecked")
        count = lane.get("exercised", {}).get(name, 0)
        return Cell("met", count) if count else Cell("unexercised")

    def _overall(self, name: str) -> Cell:
        if name in self._hits_by_requirement:
            return cell_of(self._hits_by_requirement[name])
        cells = [(lane["revision"], self.cell(name, lane)) for lane in self.report["lanes"]]
        if count := max((cell.count for _, cell in cells), default=0):
            return Cell("met", count)
        # A revision that was not tried has no lane, and may well be spoken.
        tried = {revision for revision, cell in cells if cell.state == "unspoken"}
        spoken = {revision for revision, cell in cells if cell.state != "unspoken"}
        if set(self.requirements[name]["links"]) <= tried - spoken:
            return Cell("unspoken")
        return Cell("unchecked" if "unchecked" in self.requirements[name] else "unexercised")

    def names(self, level: str) -> list[str]:
        return [name for name, each in self.requirements.items() if each["level"] == level]

    def counts(self, level: str) -> Counter[State]:
        """Of the requirements that bind the target. One that is known to be broken is broken."""
        states = (self.overall[name].state for name in self.names(level))
        return Counter("broken" if state == "known" else state for state in states if state != "unspoken")

    @property
    def verdict(self) -> Verdict:
        must = self.counts("must")
        if faults := in_words(self.causes):
            return Verdict("bad", faults, faults)
        if not self.sound or not must["met"]:
            return Verdict("none", "No verdict", "no verdict")
        return Verdict("good", "No defect or missing guard", f"no defect, {must['met']} of {must.total()} MUST met")
