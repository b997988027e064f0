"""What a check returns: met, broken (a Finding), inconclusive or not applicable. Each is final."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..protocol import schemas
from ..protocol.content import Fault
from ..protocol.messages import Role
from ..protocol.revisions import Revision
from ..protocol.values import Path, dig
from ..transcript.transcript import Mark
from .finding import Finding
from .kinds import Kind


class Met(NamedTuple):
    """The side was put to a test that would have shown these requirements broken, and kept them."""

    side: Role
    requirements: Collection[str]


@dataclass(frozen=True, slots=True)
class Inconclusive:
    """What happened proves neither that the target is right nor that it is wrong."""

    reason: str


@dataclass(frozen=True, slots=True)
class NotApplicable:
    """The target lacks what the case needs, as it may."""

    reason: str


Outcome = Met | Finding | Inconclusive | NotApplicable
Outcomes = Iterator[Outcome]


@dataclass(slots=True)
class Checker:
    """Makes the outcomes for one thing that one side did."""

    side: Role
    got: Mark
    sent: Mark | None = None

    def provoked_by(self, event: int) -> "Checker":
        """The same, with the event that provoked it."""
        return Checker(self.side, self.got, Mark(event))

    def met(self, *requirements: str) -> Met:
        return Met(self.side, requirements)

    def broken(
        self, requirement: str, detail: str = "", *, kind: Kind = Kind.INVALID, path: Path = (), **facts: Any
    ) -> Finding:
        """`path` leads from `got` to the offending member. `facts` are further fields of the finding."""
        return Finding(self.side, requirement, kind, self.got.inside(path), detail, sent=self.sent, **facts)

    def require(self, holds: object, requirement: str, otherwise: str, **facts: Any) -> Met | Finding:
        return self.met(requirement) if holds else self.broken(requirement, otherwise, **facts)

    def report_fault(self, fault: Fault, **facts: Any) -> Finding:
        """A finding for a fault in the value at `got`."""
        return self.broken(fault.requirement, fault.problem, path=fault.path, member=fault.path, **facts)

    def report_faults(self, tested: Collection[str], faults: Iterable[Fault], **facts: Any) -> Outcomes:
        """A finding for each fault. The rest of `tested` is met."""
        findings = [self.report_fault(fault, **facts) for fault in faults]
        yield from findings
        yield Met(self.side, set(tested) - {each.requirement for each in findings} if findings else tested)

    def check_schema(self, requirement: str, message: Any, revision: Revision, schema: str, *member: str) -> Outcomes:
        """Holds a message, or one member of it, to a schema."""
        if not (found := schemas.violations(dig(message, *member), revision, schema)):
            return iter([Met(self.side, (requirement,))])
        faults = (Fault(requirement, (*member, *each.path), each.problem) for each in found)
        return self.report_faults((requirement,), faults)
