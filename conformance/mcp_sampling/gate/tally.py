"""Gathering results into report.json, and deciding the exit status."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime

from ..peers.errors import UnreachableError
from ..protocol.messages import Lane, Obj
from ..protocol.requirements import LEVELS, REQUIREMENTS
from ..protocol.revisions import REVISIONS, span
from .evidence import SAMPLING, TOOL
from .proof import Proof

FORMAT = 1
PASSED, FINDINGS, NO_VERDICT, KIT_FAULT, WRONG_INPUT = range(5)


@dataclass
class Tally:
    results: list[Obj] = field(default_factory=list)
    identity: Obj = field(default_factory=dict)
    problems: dict[str, None] = field(default_factory=dict)
    kit_faults: dict[str, None] = field(default_factory=dict)
    unsupported: dict[Lane, str] = field(default_factory=dict)
    proof: Proof = field(default_factory=Proof)
    _tested: dict[Lane, str] = field(default_factory=dict)  # why no plain request completed, if that is known
    _last_words: str = ""  # of a launch that did not speak what it was asked to
    _blocked: dict[Lane, str] = field(default_factory=dict)
    _sampled: set[Lane] = field(default_factory=set)
    _unreachable: set[Lane] = field(default_factory=set)
    _exercised: dict[Lane, Counter[str]] = field(default_factory=dict)

    def add(self, result: Obj, news: Obj) -> None:
        """`news` is what the result's group learnt, and what the case exercised."""
        lane = result["revision"], result["transport"]
        self.results.append(result)
        self.identity = self.identity or news["identity"]
        self._exercised.setdefault(lane, Counter()).update(news["exercised"])
        self.proof.add(lane, result, news)
        if news["unsupported"]:
            self.unsupported.setdefault(lane, news["unsupported"])
            self._last_words = self._last_words or news["stderr"]
        elif news["unreachable"] or news["kit_fault"]:
            (self.problems if news["unreachable"] else self.kit_faults)[news["unreachable"] or news["kit_fault"]] = None
            self._unreachable.add(lane)
        else:
            self._tested[lane] = self._tested.get(lane) or news["why_not"]
            self._sampled.update([lane] if news["sampled"] else [])
            if news["blocked"]:
                self._blocked.setdefault(lane, f"With `{news['blocked']}` capabilities, {news['why_not']}")

    def expect_sampling(self, lane: Lane, why_not: str) -> None:
        self._tested.setdefault(lane, why_not)

    @property
    def _unspoken(self) -> dict[Lane, str]:
        tried = {*self._tested, *self._unreachable}
        return {lane: why for lane, why in self.unsupported.items() if lane not in tried}

    def what_works(self) -> dict[Lane, dict[str, bool]]:
        """Under the names that a baseline gives it."""
        works = {lane: {SAMPLING: False} for lane in self._unspoken}
        for lane in self._tested:
            tools = {TOOL + name: samples for name, samples in self.proof.tools(lane).items()}
            works[lane] = dict.fromkeys([SAMPLING] * (lane in self._sampled), True) | self.proof.features(lane) | tools
        return works

    def report(
        self, target: Obj, settings: Obj, stale: list[Obj], lost: list[Obj], *, complete: bool, interrupted: bool
    ) -> Obj:
        lanes = sorted({*self._tested, *self._unreachable, *self.unsupported})
        unsupported = self._unspoken
        unreachable = [*self.problems, *(self._unsupported_problems(unsupported, settings) if complete else ())]
        unproven = [
            f"No plain sampling request completed on {' over '.join(lane)}{f': {why}' if why else ''}."
            for lane, why in sorted(self._tested.items())
            if complete and lane not in self._sampled and lane not in self._unreachable
        ]
        unproven += (
            f"Part of {' over '.join(lane)} was not judged. {why}."
            for lane, why in sorted(self._blocked.items())
            if lane in self._sampled
        )
        if complete and not unreachable:
            unproven += self.proof.gaps(lanes=self._sampled, every_revision=not settings["named_revisions"])
        failed = bool(stale or lost) or any(result["outcome"] == "failed" for result in self.results)
        judged = any(result["outcome"] not in ("not-applicable", "inconclusive") for result in self.results)
        if not judged and not unreachable and not unproven and not interrupted and not self.kit_faults:
            unproven.append("Nothing was judged: no case was selected, or none applied.")
        if self.kit_faults:
            status = KIT_FAULT
        elif interrupted or unreachable:
            status = NO_VERDICT
        else:
            status = FINDINGS if failed else NO_VERDICT if unproven or not complete else PASSED
        role = target["role"]
        cited = {finding["requirement"] for result in self.results for finding in result["findings"]}
        cited.update(name for counts in self._exercised.values() for name in counts)
        return {
            "format": FORMAT,
            "target": {"name": "unknown", "version": ""} | self.identity | target,
            "date": datetime.now(UTC).isoformat(timespec="seconds"),
            "settings": settings,
            "complete": complete and not interrupted,
            "status": status,
            "problems": [
                *unreachable,
                *unproven,
                *(f"A fault in the kit; please report it.\n{trace}" for trace in self.kit_faults),
            ],
            "stale": stale,
            "lost": lost,
            "lanes": [
                {"revision": lane[0], "transport": lane[1]}
                | ({"unspoken": unsupported[lane]} if lane in unsupported else self._shown_on(lane))
                for lane in lanes
            ],
            "requirements": describe_requirements(role, cited),
            "results": sorted(
                self.results, key=lambda result: (result["revision"], result["transport"], result["case"])
            ),
        }

    def _shown_on(self, lane: Lane) -> Obj:
        tools = {"tools": self.proof.tools(lane)} if self.proof.tools(lane) else {}
        exercised = dict(sorted(self._exercised.get(lane, {}).items()))
        return {"features": self.proof.features(lane), **tools, "exercised": exercised}

    def _unsupported_problems(self, unsupported: dict[Lane, str], settings: Obj) -> list[str]:
        spoken = {name for lane in (*self._tested, *self._unreachable) for name in lane}
        named = [name for name in (*settings["named_revisions"], *settings["named_transports"]) if name not in spoken]
        if unsupported and not spoken:
            problem = f"The target speaks nothing that was tried: {'; '.join(dict.fromkeys(unsupported.values()))}."
            hint = f"The kit speaks {span(REVISIONS)}, and names one in MCP_CONFORMANCE_PROTOCOL_VERSION."
            return [str(UnreachableError(problem, hint, self._last_words))]
        reasons = {name: next((why for lane, why in unsupported.items() if name in lane), None) for name in named}
        return [
            f"The target does not speak {name}, which was asked for: {why}." for name, why in reasons.items() if why
        ]


def describe_requirements(role: str | None, cited: set[str]) -> Obj:
    return {
        name: {
            "text": each.text,
            "level": each.level,
            "links": each.links,
            **({"unchecked": each.unchecked} if each.unchecked else {}),
        }
        for name, each in REQUIREMENTS.items()
        if each.level in LEVELS and (each.role in (role, "both") or name in cited)
    }
