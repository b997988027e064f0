"""Validation against the kit's schemas, with violations that point at one member."""

import json
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

import jsonschema_rs

from .bundled import SCHEMAS
from .revisions import Revision
from .values import Path, as_object, dig, show, walk

MAX_VIOLATIONS = 20
_TYPE_NAMES = {"array": "an array", "object": "an object", "integer": "an integer", "null": "null"}


@dataclass(frozen=True, slots=True)
class Violation:
    path: Path
    keyword: str
    problem: str


@cache
def documents(revision: Revision) -> dict[str, Any]:
    """The schemas of one revision, by their ids."""
    files = sorted((SCHEMAS / revision.name).glob("*.json"))
    return {schema["$id"]: schema for schema in (json.loads(file.read_bytes()) for file in files)}


@cache
def member_names(revision: Revision) -> frozenset[str]:
    """The name of each member that the revision defines, of any object."""
    return frozenset(name for _, value in walk(documents(revision)) for name in as_object(dig(value, "properties")))


def reference(revision: Revision, name: str) -> dict[str, str]:
    """The schema for a name such as `sampling.Params`."""
    file, definition = name.split(".")
    return {"$ref": f"https://mcp-sampling.invalid/{revision.name}/{file}.json#/$defs/{definition}"}


@cache
def _validator(revision: Revision, name: str) -> Any:
    # The lookup raises on an address that it lacks, so nothing is ever fetched.
    return jsonschema_rs.Draft202012Validator(
        reference(revision, name), retriever=documents(revision).__getitem__, validate_formats=True
    )


def violations(value: Any, revision: Revision, name: str) -> list[Violation]:
    return explain(_validator(revision, name), value)


def explain(validator: Any, value: Any) -> list[Violation]:
    try:
        if validator.is_valid(value):
            return []
        return list(dict.fromkeys(map(_violation, islice(validator.iter_errors(value), MAX_VIOLATIONS))))
    except UnicodeEncodeError:
        return explain(validator, without_surrogates(value))


def without_surrogates(value: Any) -> Any:
    """JSON can carry a lone surrogate, but the validator cannot."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def _violation(error: Any) -> Violation:
    path, keyword, detail = tuple(error.instance_path), error.kind.name, error.kind.as_dict()
    match keyword:
        case "required":
            return Violation((*path, detail["property"]), keyword, "required")
        case "propertyNames":
            return Violation((*path, detail["error"].instance), keyword, "not a legal key")
        case "additionalProperties":
            return Violation((*path, detail["unexpected"][0]), keyword, "unknown member")
        case "type":
            wanted = " or ".join(_TYPE_NAMES.get(name, f"a {name}") for name in detail["types"])
        case "enum":
            wanted = "one of " + ", ".join(map(show, detail["options"]))
        case "const":
            wanted = show(detail["expected_value"])
        case "minimum" | "maximum":
            wanted = f"at {'least' if keyword == 'minimum' else 'most'} {detail['limit']}"
        case "format":
            wanted = f"a {detail['format']}"
        case "pattern":
            wanted = "base64" if path[-1:] in (("data",), ("blob",)) else f"text that matches {detail['pattern']}"
        case _:
            return Violation(path, keyword, str(error.message)[:200])
    return Violation(path, keyword, f"must be {wanted}, not {show(error.instance, 40)}")
