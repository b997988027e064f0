"""The kit's schemas, held to the published ones."""

import json
import os
import random
from functools import cache
from pathlib import Path

import jsonschema
import jsonschema_rs
import pytest
from referencing import Registry, Resource

from kit import R25, R26
from mcp_sampling.cases.faulty import FAULTS, with_fault
from mcp_sampling.cases.legal import Legal
from mcp_sampling.cases.load import load
from mcp_sampling.protocol import schemas
from mcp_sampling.protocol.messages import ROLES, failure, response
from mcp_sampling.protocol.requirements import IN_REVISION
from mcp_sampling.protocol.revisions import REVISIONS
from mcp_sampling.protocol.values import walk

PUBLISHED = Path(os.environ.get("MCP_SPEC_SCHEMAS", "/nowhere"))
needs_published = pytest.mark.skipif(not PUBLISHED.is_dir(), reason="MCP_SPEC_SCHEMAS names no folder")
each_revision = pytest.mark.parametrize("revision", REVISIONS.values(), ids=str)

OURS = {
    "CreateMessageRequestParams": "sampling.Params",
    "CreateMessageResult": "sampling.Result",
    "SamplingMessage": "sampling.Message",
    "ModelPreferences": "sampling.ModelPreferences",
    "Tool": "tools.Tool",
    "TextContent": "content.Block",
    "ImageContent": "content.Block",
    "AudioContent": "content.Block",
    "ToolUseContent": "content.Block",
    "ToolResultContent": "content.Block",
    "ResourceLink": "content.ToolResultBlock",
    "EmbeddedResource": "content.ToolResultBlock",
    "TextResourceContents": "content.ResourceContents",
    "BlobResourceContents": "content.ResourceContents",
    "ClientCapabilities": "session.ClientCapabilities",
    "CallToolResult": "session.CallResult",
    "CallToolRequestParams": "session.RequestParams",
    "CallToolRequest": "jsonrpc.Request",
    "DiscoverRequest": "jsonrpc.Request",
    "CallToolResultResponse": "jsonrpc.ResultResponse",
    "CancelledNotification": "jsonrpc.Notification",
    "ProgressNotification": "jsonrpc.Notification",
    "HeaderMismatchError": "jsonrpc.ErrorResponse",
    "MissingRequiredClientCapabilityError": "jsonrpc.ErrorResponse",
    "UnsupportedProtocolVersionError": "jsonrpc.ErrorResponse",
    "InputRequiredResult": "rounds.InputRequiredResult",
    "CreateMessageRequest": "rounds.InputRequest",
}


@cache
def joined(revision):
    return [Resource.from_contents(each) for each in schemas.documents(revision).values()] @ Registry()


@cache
def published(revision, name):
    if not (file := PUBLISHED / revision.name / "schema.json").exists() and not revision.current:
        pytest.skip(f"MCP_SPEC_SCHEMAS has no published schema of {revision}")
    schema = json.loads(file.read_text())
    if "definitions" in schema:  # draft-07, in which a request's params have no name of their own
        path = name.replace("RequestParams", "Request/properties/params")
        root = {"definitions": schema["definitions"], "$ref": f"#/definitions/{path}"}
        return jsonschema_rs.Draft7Validator(root, validate_formats=False)
    return jsonschema_rs.Draft202012Validator(schema | {"$ref": f"#/$defs/{name}"}, validate_formats=False)


def assert_same_verdict(value, revision, name):
    """Apart from the differences that docs/design.md lists."""
    ours = [
        found
        for found in schemas.violations(value, revision, OURS[name])
        if found.keyword not in ("pattern", "format", "propertyNames")
    ]
    theirs = [
        error
        for error in published(revision, name).iter_errors(as_integers(value))
        if not (revision == R26 and error.instance_path[:1] == ["metadata"] and len(error.instance_path) > 1)
    ]
    assert bool(ours) == bool(theirs), (value, ours, [error.message for error in theirs])


def as_integers(value, key=None):
    if isinstance(value, dict):
        return {name: as_integers(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [as_integers(item) for item in value]
    return int(value) if isinstance(value, float) and key in ("maxTokens", "size", "ttl") else value


def generated(revision, count):
    faults = [name for name in FAULTS if name in IN_REVISION[revision]]
    for seed in range(count):
        legal = Legal(random.Random(seed).randrange, revision)
        params = legal.params()
        yield "CreateMessageRequestParams", params
        yield "CreateMessageResult", legal.result(params)
        yield "CreateMessageRequestParams", with_fault(legal, faults[seed % len(faults)])


def mutated(value, chance):
    """The value with one member dropped, or replaced by one of another type."""
    value = json.loads(json.dumps(value))
    holder = chance.choice([item for _, item in walk(value) if isinstance(item, dict | list) and item])
    key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
    if chance.random() < 0.3:
        del holder[key]
    else:
        holder[key] = chance.choice([None, True, 7, -1, 1.5, "text", "", [], {}, ["user"], {"type": "text"}])
    return value


@each_revision
def test_the_files_are_valid_and_their_references_resolve(revision):
    registry = joined(revision)
    for uri in registry:
        jsonschema.Draft202012Validator.check_schema(registry.contents(uri))
        references = [item for path, item in walk(registry.contents(uri)) if path[-1:] == ("$ref",)]
        assert all(registry.resolver(uri).lookup(reference).contents for reference in references)


@each_revision
def test_a_second_validator_reads_them_alike(revision):
    for name, value in generated(revision, 20):
        other = jsonschema.Draft202012Validator(schemas.reference(revision, OURS[name]), registry=joined(revision))
        ours = [found for found in schemas.violations(value, revision, OURS[name]) if found.keyword != "format"]
        assert other.is_valid(value) == (not ours)


@needs_published
def test_the_published_examples_are_valid():
    examples = [file for file in (PUBLISHED / R26.name / "examples").glob("*/*.json") if file.parent.name in OURS]
    assert len(examples) > 45
    for file in examples:
        assert schemas.violations(json.loads(file.read_text()), R26, OURS[file.parent.name]) == [], file


@needs_published
@each_revision
def test_same_verdict_on_every_case(revision):
    for ask in (ask for role in ROLES for case in load(role) for ask in case.asks):
        assert_same_verdict(ask.params, revision, "CreateMessageRequestParams")
        if "result" in ask.answer:
            assert_same_verdict(ask.answer["result"], revision, "CreateMessageResult")


@needs_published
@each_revision
def test_same_verdict_on_generated_and_mutated_values(revision):
    chance = random.Random(0)
    for name, value in generated(revision, 300):
        for each in (value, mutated(value, chance), mutated(value, chance)):
            assert_same_verdict(each, revision, name)


def asking(block, **members):
    return {"messages": [{"role": "user", "content": block}], "maxTokens": 1, **members}


TEXT = {"type": "text", "text": "Hi"}
LINK = {"type": "resource_link", "name": "a", "uri": "no uri"}


@needs_published
@pytest.mark.parametrize(
    ("value", "valid_here"),
    [
        (asking(TEXT, metadata={"top_p": 0.9, "a": None}), True),
        (asking(TEXT, maxTokens=1.5), True),
        (asking({"type": "image", "data": "!", "mimeType": "image/png"}), False),
        (asking({"type": "tool_result", "toolUseId": "a", "content": [LINK]}), False),
        (asking(TEXT | {"_meta": {"no key": 1}}), False),
    ],
)
def test_each_deliberate_difference_is_real(value, valid_here):
    assert (not schemas.violations(value, R26, "sampling.Params")) is valid_here
    assert published(R26, "CreateMessageRequestParams").is_valid(value) is not valid_here


@needs_published
def test_an_error_may_have_a_null_id():
    message = response(None, failure(-32700, "Parse error"))
    assert schemas.violations(message, R25, "jsonrpc.ErrorResponse") == []
    assert not published(R25, "JSONRPCErrorResponse").is_valid(message)
