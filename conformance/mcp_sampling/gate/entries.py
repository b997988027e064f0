"""The three kinds of entry in a baseline. docs/ci.md describes them."""

import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache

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
        return any(self.covers_by(pattern, slot) for pattern in self.cases)

    def covers_by(self, pattern: str, slot: Slot) -> bool:
        return (
            matches(pattern, slot) and self.is_for(slot[1:]) and not any(matches(each, slot) for each in self.except_)
        )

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
