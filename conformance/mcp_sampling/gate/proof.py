"""What a run has proved that the target can do, and where it has proved too little to be green."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from ..judge.features import CONTENT_FEATURES, DECLARABLE_FEATURES
from ..protocol.messages import Lane, Obj
from ..transcript.case import FIXTURES

_MOST_INCONCLUSIVE = 0.1  # of the cases that apply


@dataclass
class _LaneProof:
    features: dict[str, bool] = field(default_factory=dict)
    tools: dict[str, bool] = field(default_factory=dict)  # whether each samples
    applicable: int = 0
    inconclusive: Counter[str] = field(default_factory=Counter)  # by reason


class Proof:
    def __init__(self) -> None:
        self._lanes: defaultdict[Lane, _LaneProof] = defaultdict(_LaneProof)
        self._tool_failures: dict[str, str] = {}  # by tool; empty once a plain call of it has succeeded

    def add(self, lane: Lane, result: Obj, news: Obj) -> None:
        proof = self._lanes[lane]
        proof.applicable += result["outcome"] != "not-applicable"
        if result["outcome"] == "inconclusive":
            proof.inconclusive[result["reason"]] += 1
        for name, has in news["features"].items():
            proof.features[name] = has or proof.features.get(name, False)
        for name, tool in news["tools"].items():
            proof.tools[name] = tool["samples"] or proof.tools.get(name, False)
            self._tool_failures[name] = self._tool_failures.get(name, tool["failure"]) and tool["failure"]

    def features(self, lane: Lane) -> dict[str, bool]:
        shown = dict(self._lanes[lane].features)
        if "tools" not in shown and shown.get("arrays") is False:  # it may yet take them with tools
            del shown["arrays"]
        return {name: shown[name] for name in (*DECLARABLE_FEATURES, *CONTENT_FEATURES.values()) if name in shown}

    def tools(self, lane: Lane) -> dict[str, bool]:
        return dict(sorted(self._lanes[lane].tools.items()))

    def gaps(self, lanes: Collection[Lane], *, every_revision: bool) -> Iterator[str]:
        """`lanes` are those on which a plain request completed. The others have a problem already."""
        for name, failure in sorted(self._tool_failures.items()):
            # Some fixtures are written for one revision, and a server lists them on all.
            may_work_elsewhere = not every_revision and name in FIXTURES and not self._ever_sampled(name)
            if failure and not may_work_elsewhere:
                yield f"The tool {name} never completed a plain call: {failure}."
        for lane in sorted(lanes):
            proof = self._lanes[lane]
            if (count := proof.inconclusive.total()) > _MOST_INCONCLUSIVE * proof.applicable:
                [(reason, _)] = proof.inconclusive.most_common(1)
                share = f"{count:,} of {proof.applicable:,} cases on {' over '.join(lane)}"
                yield f"{share} were inconclusive, which is more than a tenth. Most often: {reason}."

    def _ever_sampled(self, tool: str) -> bool:
        return any(each.tools.get(tool) for each in self._lanes.values())
