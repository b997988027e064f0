"""A case, with what playing it showed."""

from dataclasses import dataclass, replace

from ..judge.verdict import Verdict
from ..spec.case import Case
from ..spec.transcript import Transcript


@dataclass(slots=True)
class Played:
    case: Case
    verdict: Verdict
    transcript: Transcript | None = None

    @classmethod
    def skipped(cls, case: Case, *, not_applicable: str = "", inconclusive: str = "") -> "Played":
        return cls(case, Verdict(not_applicable=not_applicable, inconclusive=inconclusive))

    def joined(self, later: "Played") -> "Played":
        """One result for two plays of a case. It has every finding of both."""
        if later.transcript is None or self.transcript is None:
            return later if later.transcript else self
        first, second, shift = self.verdict, later.verdict, len(self.transcript.events)
        moved = [
            replace(each, event=each.event + shift, cause=None if each.cause is None else each.cause + shift)
            for each in second.findings
        ]
        verdict = replace(
            first,
            findings=first.findings + moved,
            exercised=first.exercised | second.exercised,
            inconclusive=first.inconclusive or second.inconclusive,
            not_applicable=first.not_applicable and second.not_applicable,
        )
        events = self.transcript.events + later.transcript.events
        return Played(self.case, verdict, replace(later.transcript, events=events))
