"""Bringing a baseline up to date with a run. What the run did not try stays as it is, and so do comments."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import TypeVar

from ..protocol.messages import TRANSPORTS, Lane
from ..protocol.revisions import REVISIONS
from .baseline import Baseline, is_dead, slots_of
from .entries import Entry, KnownCause, KnownRequirement, Works, file_of, matches, parts_of
from .evidence import SAMPLING, Evidence, Slot
from .patterns import cover

E = TypeVar("E", bound=Entry)


def updated(baseline: Baseline, run: Evidence) -> Baseline:
    old = baseline.entries[run.role]
    found: defaultdict[str, set[Slot]] = defaultdict(set)  # by cause: where it is to be known
    for slot in run.results:
        for finding in run.findings(slot):
            is_listed = any(isinstance(each, KnownCause) and each.names(finding) and each.covers(slot) for each in old)
            if finding["fails"] or is_listed:
                found[finding["cause"]].add(slot)
    by_cause: defaultdict[str, list[KnownCause]] = defaultdict(list)
    for entry in (each for each in old if isinstance(each, KnownCause)):
        by_cause[entry.cause].append(entry)
    causes = [
        each for cause in sorted({*found, *by_cause}) for each in _for_cause(cause, found[cause], by_cause[cause], run)
    ]
    remaining = []
    for by_requirement in (each for each in old if isinstance(each, KnownRequirement)):
        remaining += _after_handing_over(by_requirement, causes, run)
    works = _works([each for each in old if isinstance(each, Works)], run)
    return replace(baseline, entries=baseline.entries | {run.role: [*works, *causes, *remaining]})


def _for_cause(cause: str, failing: set[Slot], old: list[KnownCause], run: Evidence) -> list[KnownCause]:
    covered = {slot for slot in run.slots if any(entry.covers(slot) for entry in old)}
    passed = {slot for slot in run.results if run.was_judged(slot)} - failing
    if (
        failing <= covered
        and not covered & passed
        and not any(is_dead(each, run) for entry in old for each in entry.cases)
    ):
        return old
    wanted = failing | {slot for slot in covered if run.is_open(slot)}
    unwanted = passed | {slot for slot in run.slots if slot not in run.results and slot not in covered}
    foreign, foreign_exceptions = (_of_other_files(old, member, run) for member in ("cases", "except_"))
    if not wanted and not foreign:
        return []
    revision, transport = ("", "") if foreign else (_only(wanted, unwanted, place) for place in (1, 2))
    entry = KnownCause(cause=cause, cases=(), revision=revision, transport=transport)
    cases, exceptions = cover(wanted, {slot for slot in unwanted if entry.is_for(slot[1:])})
    entry = replace(entry, cases=(*cases, *foreign), except_=(*exceptions, *foreign_exceptions))
    return [_with_comments(entry, old)]


def _of_other_files(entries: list[KnownCause], member: str, run: Evidence) -> list[str]:
    """The patterns for cases that this run did not load, each with the narrowing of its entry."""
    patterns = []
    for entry in entries:
        for pattern in getattr(entry, member):
            glob, revision, transport = parts_of(pattern)
            if not any(fnmatchcase(file_of(slot[0]), file_of(glob)) or matches(glob, slot) for slot in run.slots):
                patterns.append(
                    "@".join(filter(None, (glob, revision or entry.revision, transport or entry.transport)))
                )
    return patterns


def _only(wanted: set[Slot], unwanted: set[Slot], place: int) -> str:
    """The one revision or transport of all that is wanted, if naming it keeps something out."""
    first, *others = {slot[place] for slot in wanted}
    return first if not others and any(slot[place] != first for slot in unwanted) else ""


def _after_handing_over(entry: KnownRequirement, causes: list[KnownCause], run: Evidence) -> list[KnownRequirement]:
    """What is still needed of an entry, now that `causes` hold its findings. The first of them takes its comments."""
    slots = slots_of(entry, run)
    still_open = {slot for slot in slots if run.is_open(slot) and not any(map(entry.names, run.findings(slot)))}
    loaded = {slot[0] for slot in run.slots}
    may_be_for_others = not any(
        fnmatchcase(case, entry.case) and file_of(case) == file_of(entry.case) for case in loaded
    )
    transports = {slot[2] for slot in still_open}
    if may_be_for_others or len(transports) > 1:
        return [entry]
    if transports:
        return [replace(entry, transport=transports.pop())]
    held = {finding["cause"] for slot in slots for finding in run.findings(slot) if entry.names(finding)}
    for index, heir in enumerate(causes):
        if heir.cause in held:
            causes[index] = _with_comments(heir, [heir, entry])
            return []
    return [entry] if held and (entry.above or entry.beside) else []  # its findings are advice


def _works(old: list[Works], run: Evidence) -> list[Works]:
    lanes = [(revision, transport) for revision in REVISIONS for transport in TRANSPORTS]
    before = {lane: {name for entry in old if entry.is_for(lane) for name in entry.works} for lane in lanes}
    after = {lane: _still_working(names, run.works.get(lane, {})) for lane, names in before.items()}
    if after == before:
        return old
    new = [entry for revision in REVISIONS for entry in _works_of(revision, after)]
    for entry in old if new else ():
        places = range(len(new))
        heir = max(places, key=lambda at: (new[at].revision == entry.revision, new[at].transport == entry.transport))
        new[heir] = _with_comments(new[heir], [new[heir], entry])
    return new


def _still_working(names: set[str], shown: dict[str, bool]) -> set[str]:
    return set() if shown.get(SAMPLING) is False else {name for name in {*names, *shown} if shown.get(name, True)}


def _works_of(revision: str, works: dict[Lane, set[str]]) -> Iterable[Works]:
    names = {
        each: tuple(sorted(works[revision, each], key=lambda name: (name != SAMPLING, name))) for each in TRANSPORTS
    }
    if len(set(names.values())) == 1:
        names = {"": names[TRANSPORTS[0]]}
    return (Works(works=listed, revision=revision, transport=each) for each, listed in names.items() if listed)


def _with_comments(entry: E, sources: Sequence[Entry]) -> E:
    above = dict.fromkeys(comments for each in sources if (comments := each.above))
    beside = dict.fromkeys(each.beside for each in sources if each.beside)
    return replace(entry, above=tuple(line for comments in above for line in comments), beside=" ".join(beside))
