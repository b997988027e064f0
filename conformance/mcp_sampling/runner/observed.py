"""Gathering the outcomes of watched traffic into one result for each side. Memory does not grow with the traffic."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..judge.finding import Finding
from ..judge.outcomes import Outcome
from ..judge.traffic import event_of
from ..judge.verdict import Verdict
from ..protocol.messages import META_CLIENT, META_SERVER, ROLES, Lane, Obj, Role
from ..protocol.revisions import Revision
from ..protocol.values import dig
from ..transcript.case import Case
from ..transcript.events import Event, Gap
from ..transcript.excerpt import cut_text
from ..transcript.transcript import Mark, Transcript
from .result import CaseResult

_RECENT_EVENTS = 16
_EXAMPLES = 2  # of each cause
_SHOWS_SAMPLING: dict[Role, str] = {"client": "result.shape", "server": "req.shape"}


class Observed:
    def __init__(self) -> None:
        self._recent: dict[int, Event] = {}  # by number: what a finding may be an answer to
        self._exercised: defaultdict[tuple[Lane, Role], set[str]] = defaultdict(set)
        self._found: dict[tuple[Lane, Role], CaseResult] = {}
        self._counts: Counter[tuple[Lane, Role, str]] = Counter()
        self._names: dict[Role, str] = {}

    @property
    def identity(self) -> Obj:
        return {"name": " and ".join(self._names.get(side, f"a {side}") for side in ROLES), "version": ""}

    def add(self, number: int, record: Obj, revision: Revision, outcomes: Sequence[Outcome]) -> bool:
        """True if the results have changed."""
        self._recent[number] = event_of(record)
        if len(self._recent) > _RECENT_EVENTS:
            del self._recent[next(iter(self._recent))]
        self._note_name(record)
        lane, changed = (revision.name, record["transport"]), False
        for side in ROLES:
            verdict, exercised = Verdict.of(side, revision, outcomes), self._exercised[lane, side]
            changed |= _SHOWS_SAMPLING[side] in verdict.exercised - exercised
            exercised |= verdict.exercised
            for finding in verdict.findings:
                self._counts[lane, side, finding.cause] += 1
                if self._counts[lane, side, finding.cause] <= _EXAMPLES:
                    example, earlier = self._result_of(finding, revision, lane), self._found.get((lane, side))
                    self._found[lane, side], changed = earlier.joined(example) if earlier else example, True
        return changed

    def results(self) -> Iterator[tuple[Lane, CaseResult]]:
        """A lane with neither sampling nor a finding, as that of a host's first guess, is left out if it can be."""
        telling = {lane for (lane, side), seen in self._exercised.items() if _SHOWS_SAMPLING[side] in seen}
        telling |= {lane for lane, _ in self._found}
        for (lane, side), exercised in self._exercised.items():
            if lane in telling or not telling:
                result = self._found.get((lane, side)) or CaseResult(_case(side), Verdict(), was_played=True)
                unproven = "" if _SHOWS_SAMPLING[side] in exercised else f"the {side} was not seen to sample"
                verdict = replace(result.verdict, exercised=exercised, inconclusive=unproven)
                yield lane, replace(result, verdict=verdict)

    def _result_of(self, finding: Finding, revision: Revision, lane: Lane) -> CaseResult:
        numbers = sorted({mark.event for mark in (finding.sent, finding.got) if mark})
        gone = Gap(finding.side, "an earlier message, which is no longer kept")
        transcript = Transcript(
            revision, lane[1], finding.side, events=[self._recent.get(each, gone) for each in numbers]
        )

        def moved(mark: Mark) -> Mark:
            return Mark(numbers.index(mark.event), mark.path)

        placed = replace(finding, got=moved(finding.got), sent=finding.sent and moved(finding.sent))
        return CaseResult.of(_case(finding.side), Verdict([placed]), transcript)

    def _note_name(self, record: Obj) -> None:
        body = dig(record, "message", "params" if record["from"] == "client" else "result")
        infos = (dig(body, f"{record['from']}Info"), dig(body, "_meta", META_CLIENT), dig(body, "_meta", META_SERVER))
        if name := next((dig(info, "name") for info in infos if info), None):
            self._names.setdefault(record["from"], cut_text(str(name), 100))


def _case(side: Role) -> Case:
    return Case(f"watched/{side}", (), "", about=f"What the {side} sent while it was watched.")
