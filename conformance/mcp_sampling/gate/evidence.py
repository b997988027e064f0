"""What one run has shown, in the form that a baseline is held against."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from ..protocol.messages import Lane, Obj, Role

Slot = tuple[str, str, str]  # case, revision, transport

SAMPLING = "sampling"  # among what works: the revision and the transport themselves
TOOL = "tool:"


@dataclass
class Evidence:
    role: Role
    results: dict[Slot, Obj]
    slots: Collection[Slot]  # all that a full run could play
    works: dict[Lane, dict[str, bool]] = field(default_factory=dict)  # without what this run did not try

    @cached_property
    def slots_by_case(self) -> dict[str, list[Slot]]:
        found: dict[str, list[Slot]] = {}
        for slot in self.slots:
            found.setdefault(slot[0], []).append(slot)
        return found

    def findings(self, slot: Slot) -> list[Obj]:
        return list(self.results[slot]["findings"]) if slot in self.results else []

    def was_judged(self, slot: Slot) -> bool:
        """Whether the case would have shown a finding. One that broke off after a warning would not."""
        return slot in self.results and "reason" not in self.results[slot]

    def is_open(self, slot: Slot) -> bool:
        """Whether the case may still have a finding that this run did not see."""
        return not self.was_judged(slot) and self.results.get(slot, {}).get("outcome") != "not-applicable"


def by_slot(results: Iterable[Obj]) -> dict[Slot, Obj]:
    return {(result["case"], result["revision"], result["transport"]): result for result in results}
