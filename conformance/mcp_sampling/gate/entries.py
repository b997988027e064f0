"""The three kinds of entry in a baseline. docs/ci.md describes them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache, cached_property

from ..protocol.messages import TRANSPORTS, Lane, Obj
from ..protocol.revisions import REVISIONS
from .evidence import Slot

_PATTERN = re.compile(rf"(.*?)(?:@({'|'.join(REVISIONS)}))?(?:@({'|'.join(TRANSPORTS)}))?", re.DOTALL)


@dataclass(frozen=True, kw_only=True)
class Entry:
    revision: str = ""
    transport: str = ""
    line: int = field(default=0, compare=False)
    above: tuple[str, ...] = field(default=(), compare=False)  # comments
    beside: str = field(default="", compare=False)

    def is_for(self, lane: Lane) -> bool:
        return self.revision in ("", lane[0]) and self.transport in ("", lane[1])


@dataclass(frozen=True, kw_only=True)
class Works(Entry):
    """What the target can do, and must not lose."""

    works: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class KnownCause(Entry):
    """One thing that is wrong, and the cases that show it."""

    cause: str
    cases: tuple[str, ...]
    except_: tuple[str, ...] = ()

    def covers(self, slot: Slot) -> bool:
        return any(self.covers_by(pattern, slot) for pattern in self._cases.may_match(slot[0]))

    def covers_by(self, pattern: str, slot: Slot) -> bool:
        exceptions = self._exceptions.may_match(slot[0])
        return matches(pattern, slot) and self.is_for(slot[1:]) and not any(matches(each, slot) for each in exceptions)

    @cached_property
    def _cases(self) -> "_PatternIndex":
        return _PatternIndex(self.cases)

    @cached_property
    def _exceptions(self) -> "_PatternIndex":
        return _PatternIndex(self.except_)

    def names(self, finding: Obj) -> bool:
        return bool(finding["cause"] == self.cause)


@dataclass(frozen=True, kw_only=True)
class KnownRequirement(Entry):
    """Whatever breaks a requirement in a case. Both may be globs. A rewrite turns it into entries for causes."""

    case: str
    requirement: str

    def covers(self, slot: Slot) -> bool:
        return self.is_for(slot[1:]) and fnmatchcase(slot[0], self.case)

    def names(self, finding: Obj) -> bool:
        return fnmatchcase(finding["requirement"], self.requirement)


class _PatternIndex:
    """Most patterns name one case, and there may be thousands, so a case is held only to its own and to the globs."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._by_case: dict[str | None, list[str]] = {}
        for pattern in patterns:
            self._by_case.setdefault(only_case_of(pattern), []).append(pattern)

    def may_match(self, case: str) -> list[str]:
        return [*self._by_case.get(case, ()), *self._by_case.get(None, ())]


def only_case_of(pattern: str) -> str | None:
    """None if it is a glob."""
    glob = parts_of(pattern)[0]
    return None if re.search(r"[*?[]", glob) else glob


def matches(pattern: str, slot: Slot) -> bool:
    glob, revision, transport = parts_of(pattern)
    return revision in ("", slot[1]) and transport in ("", slot[2]) and fnmatchcase(slot[0], glob)


@cache
def parts_of(pattern: str) -> tuple[str, ...]:
    """`GLOB@REVISION@TRANSPORT`, of which the last two are optional."""
    match = _PATTERN.fullmatch(pattern)
    assert match
    return match.groups("")


def file_of(glob: str) -> str:
    """The name of the file of cases that an id or a glob is about."""
    return glob.partition("/")[0]
