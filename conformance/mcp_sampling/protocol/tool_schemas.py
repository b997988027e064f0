"""The JSON schemas that tools bring with them. They come from targets, so no `$ref` is ever fetched."""

import json
import re
from functools import lru_cache
from typing import Any, NoReturn

import jsonschema_rs

from .schemas import Violation, explain, without_surrogates
from .values import as_object

_DEFAULT_DIALECT = "https://json-schema.org/draft/2020-12/schema"
# The validator has these built in. It would fetch any other, even one that differs only in its scheme.
_DIALECTS = {
    uri.partition("://")[2]: uri
    for uri in (
        _DEFAULT_DIALECT,
        "https://json-schema.org/draft/2019-09/schema",
        *(f"http://json-schema.org/draft-0{number}/schema" for number in (4, 6, 7)),
    )
}


def knows_dialect(schema: Any) -> bool:
    return _dialect(schema) is not None


def invalidity(schema: Any) -> Violation | None:
    """What makes a schema invalid in its dialect. One in an unknown dialect cannot be judged."""
    return _invalidity(json.dumps(schema)) if knows_dialect(schema) else None


def misfit(value: Any, schema: Any) -> Violation | None:
    """What keeps a value from fitting a schema. A schema that cannot be compiled takes anything."""
    validator = _compiled(json.dumps(schema)) if knows_dialect(schema) else None
    return next(iter(explain(validator, value)), None) if validator else None


@lru_cache(maxsize=256)
def _invalidity(text: str) -> Violation | None:
    schema = _loaded(text)
    try:
        jsonschema_rs.meta.validate(schema)
    except jsonschema_rs.ValidationError as error:
        return Violation(tuple(error.instance_path), "schema", f"not valid JSON Schema: {error.message[:120]}")
    except (jsonschema_rs.ReferencingError, ValueError):
        pass
    return None


@lru_cache(maxsize=256)
def _compiled(text: str) -> Any:
    try:
        return jsonschema_rs.validator_for(_loaded(text), retriever=_refuse, validate_formats=False)
    except (jsonschema_rs.ReferencingError, ValueError):
        return None


def _dialect(schema: Any) -> str | None:
    if (named := as_object(schema).get("$schema", _DEFAULT_DIALECT)) == _DEFAULT_DIALECT:
        return _DEFAULT_DIALECT
    return _DIALECTS.get(re.sub(r"^https?://|#$", "", named)) if isinstance(named, str) else None


def _loaded(text: str) -> Any:
    schema = without_surrogates(json.loads(text))
    return schema | {"$schema": _dialect(schema)} if isinstance(schema, dict) else schema


def _refuse(uri: str) -> NoReturn:
    raise LookupError(f"{uri} is not fetched")
