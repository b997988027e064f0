"""A baseline: the findings that are known, and what is known to work. A run fails where it differs from it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from ..protocol.messages import ROLES, Lane, Obj, Role
from ..protocol.requirements import REQUIREMENTS
from ..runner.plan import GENERATED
from .entries import Entry, KnownCause, KnownRequirement, Works, file_of, only_case_of, parts_of
from .evidence import SAMPLING, TOOL, Evidence, Slot

HEADER = "# What works, and what is known to be wrong. A run that differs fails; --sampling-write-baseline updates it."


@dataclass
class Baseline:
    entries: dict[Role, list[Entry]] = field(default_factory=lambda: {role: [] for role in ROLES})
    comments: dict[str, list[str]] = field(
        default_factory=lambda: {"top": [HEADER]}
    )  # above a role's key, or at an end
    newline: str = "\n"

    def knows(self, role: Role, slot: Slot, finding: Obj) -> bool:
        known = (each for each in self.entries[role] if isinstance(each, KnownCause | KnownRequirement))
        return any(entry.names(finding) and entry.covers(slot) for entry in known)

    def named_tools(self) -> set[str]:
        globs = [each.case for each in self.entries["server"] if isinstance(each, KnownRequirement)]
        for entry in self.entries["server"]:
            globs += (parts_of(each)[0] for each in entry.cases) if isinstance(entry, KnownCause) else ()
        return {glob.partition(":")[2] for glob in globs if ":" in glob}

    def stale(self, run: Evidence) -> Iterator[tuple[Entry, str]]:
        """The entries that the run has shown to be wrong, in whole or in part, and why."""
        for entry in self.entries[run.role]:
            if (isinstance(entry, KnownCause) and (why := _why_cause_is_stale(entry, run))) or (
                isinstance(entry, KnownRequirement) and (why := why_requirement_is_stale(entry, run))
            ):
                yield entry, why

    def lost(self, run: Evidence) -> Iterator[tuple[Entry, str]]:
        """What worked, and does not any more."""
        for entry in (each for each in self.entries[run.role] if isinstance(each, Works)):
            for lane, works in sorted(run.works.items()):
                if not entry.is_for(lane):
                    continue
                if works.get(SAMPLING) is False:
                    yield entry, f"the target no longer speaks {_show(lane)}"
                elif names := [name for name in entry.works if works.get(name) is False]:
                    shown = ", ".join(name.replace(TOOL, "the tool ", 1) for name in names)
                    yield entry, f"the target has lost {shown} on {_show(lane)}"


def _show(lane: Lane) -> str:
    return " over ".join(lane)


def _why_cause_is_stale(entry: KnownCause, run: Evidence) -> str:
    failing = {slot for slot in run.results if any(map(entry.names, run.findings(slot)))}
    mended: dict[Lane, list[str]] = {}
    for pattern in entry.cases:
        if is_dead(pattern, run):
            return f"names {pattern}, which is no case"
        by_lane: dict[Lane, set[Slot]] = {}
        candidates = run.slots_by_case.get(case, []) if (case := only_case_of(pattern)) else run.slots
        for slot in (each for each in candidates if entry.covers_by(pattern, each)):
            by_lane.setdefault(slot[1:], set()).add(slot)
        for lane, slots in by_lane.items():
            # Another seed, or fewer examples, may just have missed it.
            by_chance = file_of(pattern) == GENERATED and any(slot[1:] == lane for slot in failing)
            if not slots & failing and _were_judged(slots, run) and not by_chance:
                mended.setdefault(lane, []).append(parts_of(pattern)[0])
    if not mended:
        return ""
    if not any(entry.covers(slot) and (slot in failing or run.is_open(slot)) for slot in run.slots):
        return "no longer fails"
    lane, globs = min(mended.items())
    more = f" and {len(globs) - 3} more" * (len(globs) > 3)
    return f"no longer fails in part: in {', '.join(globs[:3])}{more}, on {' and '.join(map(_show, sorted(mended)))}"


def is_dead(pattern: str, run: Evidence) -> bool:
    """Whether it names a file of cases that the run has loaded, and yet no case in it."""
    if only_case_of(pattern) in run.slots_by_case:
        return False
    glob = parts_of(pattern)[0]
    of_file = {slot[0] for slot in run.slots if file_of(slot[0]) == file_of(glob)}
    return bool(of_file) and not any(fnmatchcase(case, glob) for case in of_file)


def _were_judged(slots: set[Slot], run: Evidence) -> bool:
    return any(map(run.was_judged, slots)) and not any(map(run.is_open, slots))


def slots_of(entry: KnownRequirement, run: Evidence) -> set[Slot]:
    """Those in which it could hold a finding."""
    requirements = (each for each in REQUIREMENTS.values() if fnmatchcase(each.id, entry.requirement))
    revisions = {revision for each in requirements for revision in each.links}
    return {slot for slot in run.slots if slot[1] in revisions and entry.covers(slot)}


def why_requirement_is_stale(entry: KnownRequirement, run: Evidence) -> str:
    # A server is tested on one transport at a time, so an entry for both is held to each.
    if run.role == "server" and not entry.transport:
        entry = replace(entry, transport=next((slot[2] for slot in run.results), ""))
    if not (slots := slots_of(entry, run)):
        return "matches no case"
    found = any(entry.names(finding) for slot in slots for finding in run.findings(slot))
    return "no longer fails" if _were_judged(slots, run) and not found else ""
