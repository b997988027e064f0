"""Every difference between the params or result that an SDK was given, and what it passed on."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from ..protocol import schemas
from ..protocol.messages import Obj
from ..protocol.revisions import Revision
from ..protocol.values import Path, as_list, dig, is_number, show
from .difference import Difference
from .kinds import Kind
from .same_meaning import STRUCTURED, canonical

_MOST_LOSSES = 1000
_BLOCK_TYPES = ("text", "image", "audio", "tool_use", "tool_result", "resource_link", "resource")
_OPTIONAL_TEXT = ("systemPrompt", "description", "title", "stopReason", "lastModified")
_PRIORITIES = ("priority", "costPriority", "speedPriority", "intelligencePriority")
_SINGLE_PRECISION = 2**23  # some SDKs keep these numbers as 32-bit floats


@dataclass(frozen=True, slots=True)
class _Place:
    defined: frozenset[str]  # the names of the members that the protocol defines
    path: Path = ()
    topic: str = ""
    free_form: bool = False  # inside JSON that the protocol does not define, such as a tool's input
    meaningless: bool = False  # to sampling, so that losing it hurts nobody

    def member(self, name: str) -> "_Place":
        path = (*self.path, name)
        if self.free_form:
            return replace(self, path=path)
        if name not in self.defined:
            return _Place(self.defined, path, "unknown-member", free_form=True, meaningless=True)
        if name == "execution":  # it says how to call a server's tool, and nobody calls a sampling tool that way
            return _Place(self.defined, path, self._topic_of(name), free_form=True, meaningless=True)
        return _Place(self.defined, path, self._topic_of(name), free_form=name not in STRUCTURED)

    def _topic_of(self, name: str) -> str:
        owner = self.topic.rpartition(".")[2]
        if owner in _BLOCK_TYPES and name in ("_meta", "annotations"):
            return f"block.{name}"
        if name == owner or owner in ("annotations", "icons", "toolChoice", "hints"):
            return self.topic
        return f"{self.topic}.{name}".lstrip(".")

    def item(self, index: int, value: Any) -> "_Place":
        topic, kind = self.topic, dig(value, "type")
        if not self.free_form and self.path[-1:] == ("content",):
            topic = "tool_result." * topic.startswith("tool_result") + (kind if kind in _BLOCK_TYPES else "block")
        elif not self.free_form and topic in ("messages", "tools"):
            topic = topic.removesuffix("s")
        return replace(self, path=(*self.path, index), topic=topic)

    def loss(self, kind: Kind, detail: str, *, void: bool = False) -> Difference:
        """The loss of a void value has a topic of its own, so that a cause has one impact."""
        topic = f"{self.topic}.empty" if void and not self.meaningless else self.topic
        return Difference(kind, topic or "everything", self.path, detail, void or self.meaningless)


def between(sent: Any, got: Any, revision: Revision) -> Iterator[Difference]:
    if sent == got and json.dumps(sent, sort_keys=True) == json.dumps(got, sort_keys=True):  # to Python, 1 is true
        return iter(())
    top = _Place(schemas.member_names(revision))
    return islice(_differences(canonical(sent), canonical(got), top), _MOST_LOSSES)


def _differences(sent: Any, got: Any, place: _Place) -> Iterator[Difference]:
    if isinstance(sent, dict) and isinstance(got, dict):
        yield from _of_members(sent, got, place)
    elif isinstance(sent, list) and isinstance(got, list):
        yield from _of_items(sent, got, place)
    elif not _same(sent, got, place):
        yield place.loss(Kind.CHANGED, _change(sent, got), void=got is None and sent == [] and not place.free_form)


def _same(sent: Any, got: Any, place: _Place) -> bool:
    if place.path[-1:] and place.path[-1] in (*_PRIORITIES, "temperature") and is_number(sent) and is_number(got):
        return bool(abs(sent - got) * _SINGLE_PRECISION <= abs(sent))
    return bool(sent == got and isinstance(sent, bool) == isinstance(got, bool))


def _of_members(sent: Obj, got: Obj, place: _Place) -> Iterator[Difference]:
    for name, value in sent.items():
        if name not in got:
            yield place.member(name).loss(Kind.DROPPED, f"{show(value)} was dropped", void=_is_void(name, value, place))
        else:
            yield from _differences(value, got[name], place.member(name))
    for name, value in got.items():
        if name not in sent:
            loss = place.member(name).loss(Kind.ADDED, f"{show(value)} was added", void=_is_void(name, value, place))
            # An SDK may attach _meta of its own to anything.
            yield replace(loss, harmless=True) if "_meta" in (*place.path[-1:], name) else loss


def _is_void(name: str, value: Any, place: _Place) -> bool:
    """Whether a member says next to nothing, so that many languages cannot tell it from one that is absent."""
    if place.free_form:
        return value is None and ("_meta" in place.path or "metadata" in place.path)
    if isinstance(value, dict) and (name in STRUCTURED or name in ("_meta", "metadata")):
        inner = place.member(name)
        return all(inner.member(key).meaningless or _is_void(key, each, inner) for key, each in value.items())
    if isinstance(value, list) and name == "hints":
        return all(hint in ({}, {"name": ""}) for hint in value)
    optional_text = name in _OPTIONAL_TEXT or (name == "name" and "hints" in place.path)
    if value is None:
        return name != "structuredContent"
    return bool(value == "" if optional_text else value == 0 and name in (*_PRIORITIES, "size"))


def _of_items(sent: list[Any], got: list[Any], place: _Place) -> Iterator[Difference]:
    if len(sent) == len(got):
        keys = [_identity(item) for item in sent], [_identity(item) for item in got]
        if keys[0] != keys[1] and sorted(keys[0]) == sorted(keys[1]):
            yield place.loss(Kind.REORDERED, f"its {len(sent)} items came in another order")
            return
        for index, item in enumerate(sent):
            yield from _differences(item, got[index], place.item(index, item))
        return
    kind, longer, shorter = (Kind.DROPPED, sent, got) if len(got) < len(sent) else (Kind.ADDED, got, sent)
    partners: defaultdict[str, deque[Any]] = defaultdict(deque)
    for item in shorter:
        partners[_identity(item)].append(item)
    for index, item in enumerate(longer):
        if not (alike := partners[_identity(item)]):
            detail = f"{show(item)} was {kind.name.lower()}: {len(sent)} items became {len(got)}"
            yield place.item(index, item).loss(kind, detail)
        elif kind is Kind.DROPPED:
            yield from _differences(item, alike.popleft(), place.item(index, item))
        else:
            yield from _differences(alike.popleft(), item, place.item(index, item))


def _identity(item: Any) -> str:
    """What tells an item from the others of its list, even if it has lost a member on the way."""
    if not isinstance(item, dict):
        return repr(item)
    telling = [item.get(name) for name in ("role", "type", "id", "toolUseId", "name", "text", "data", "uri")]
    inner = [_identity(each) for each in as_list(item.get("content"))] if "role" in item else []
    return repr([telling, dig(item, "resource", "uri"), inner])


def _change(sent: Any, got: Any) -> str:
    if not (isinstance(sent, str) and isinstance(got, str) and sent[:60] == got[:60]):
        return f"{show(sent)} became {show(got)}"
    differing = (index for index, (a, b) in enumerate(zip(sent, got, strict=False)) if a != b)
    at = next(differing, min(len(sent), len(got)))
    return f"from character {at}, {show(sent[at : at + 20])} became {show(got[at : at + 20])}"
