"""What is wrong with a sampling request or result.

These functions say what a server must not send, what a client should refuse, and whether a case is legal.
"""

import re
from collections.abc import Iterator
from typing import Any

from . import schemas, tool_schemas
from .content import Fault, blocks, offers_tools, request_blocks, tool_named
from .flow import duplicate_uses, flow_faults, placed_blocks
from .later_content import REVISION_GATE, explained, offered_tools
from .messages import TASK_SAMPLING, Obj
from .requirements import IN_REVISION
from .revisions import Feature, Revision
from .values import as_list, as_object, dig, is_number, show

_TOOL_NAME = re.compile(r"[A-Za-z0-9_.-]{1,128}")
_STRUCTURAL = ("req.message", "result.shape", "content.blocks", REVISION_GATE)
_STANDARD_SPELLINGS = {
    **dict.fromkeys(("endturn", "stop"), "endTurn"),
    "stopsequence": "stopSequence",
    **dict.fromkeys(("maxtokens", "length", "maxoutputtokens"), "maxTokens"),
    **dict.fromkeys(("tooluse", "toolcalls", "functioncall"), "toolUse"),
}


def request_faults(params: Any, revision: Revision, capabilities: Obj | None = None) -> list[Fault]:
    """The faults of a sampling request's params. Without `capabilities`, the gates are not judged."""
    found = schemas.violations(params, revision, "sampling.Params")
    faults = [Fault(_request_requirement(each), each.path, each.problem, each.keyword) for each in found]
    faults = [explained(fault, params, revision) for fault in faults]
    if not isinstance(params, dict):
        return faults
    messages = params.get("messages")
    readable = len(found) < schemas.MAX_VIOLATIONS and not any(fault.requirement in _STRUCTURAL for fault in faults)
    if isinstance(messages, list) and readable:
        faults += flow_faults(params)
        faults += (
            Fault("content.non-empty", ("messages", index, "content"), "is an empty array")
            for index, message in enumerate(messages)
            if not message["content"]
        )
    if is_number(limit := params.get("maxTokens")) and limit % 1:  # type: ignore[operator]
        faults.append(Fault("req.max-tokens-int", ("maxTokens",), f"{limit} is not a whole number"))
    faults += _tool_faults(as_list(params.get("tools")), {fault.path[:2] for fault in faults})
    faults += offered_tools(params, revision)
    if capabilities is not None:
        faults += gate_faults(params, revision, capabilities)
    return _binding(faults, revision)


def _binding(faults: list[Fault], revision: Revision) -> list[Fault]:
    return [fault for fault in faults if fault.requirement in IN_REVISION[revision]]


def gate_faults(params: Obj, revision: Revision, capabilities: Obj) -> Iterator[Fault]:
    sampling = capabilities.get("sampling")
    if sampling is None:
        yield Fault("cap.sampling-gate", (), "the client did not declare sampling")
        return
    if revision.has(Feature.TOOLS) and offers_tools(params) and dig(sampling, "tools") is None:
        member = "tools" if "tools" in params else "toolChoice"
        yield Fault("cap.tools-gate", (member,), "the client did not declare sampling.tools")
    if revision.has(Feature.CONTEXT) and params.get("includeContext") in ("thisServer", "allServers"):
        if dig(sampling, "context") is None:
            yield Fault("cap.context-gate", ("includeContext",), "the client did not declare sampling.context")
        else:
            yield Fault("cap.context-avoid", ("includeContext",), f"{show(params['includeContext'])} is discouraged")
    if revision.has(Feature.TASKS) and "task" in params and dig(capabilities, *TASK_SAMPLING) is None:
        yield Fault("task.gate", ("task",), f"the client did not declare {'.'.join(TASK_SAMPLING)}")


def is_unsettled(params: Any) -> bool:
    """Whether no rule says if a client should take this request, so that it may accept or refuse."""
    limit, tools = dig(params, "maxTokens"), as_list(dig(params, "tools"))
    has_history = any(block.get("type") in ("tool_use", "tool_result") for block in request_blocks(params))
    return (
        dig(params, "messages") == []
        or (is_number(limit) and limit <= 0)
        or (not tools and (has_history or dig(params, "toolChoice", "mode") == "required"))
        or not all(tool_schemas.knows_dialect(dig(tool, "inputSchema")) for tool in tools)
    )


def result_faults(result: Any, revision: Revision, params: Any = None) -> list[Fault]:
    """The faults of a sampling result. Without `params`, it is not compared with its request."""
    found = schemas.violations(result, revision, "sampling.Result")
    faults = [Fault(_result_requirement(each), each.path, each.problem, each.keyword) for each in found]
    faults = [explained(fault, result, revision) for fault in faults]
    if len(found) == schemas.MAX_VIOLATIONS or any(fault.requirement in _STRUCTURAL for fault in faults):
        return _binding([*faults, *_stop_faults(as_object(result))], revision)
    placed = placed_blocks(result["content"], ("content",))
    if not placed:
        faults.append(Fault("content.non-empty", ("content",), "is an empty array"))
    if result["role"] != "assistant":
        faults.append(Fault("result.assistant", ("role",), 'is "user"'))
    faults += (Fault("result.assistant", at, "a tool_result") for at, block in placed if block["type"] == "tool_result")
    faults += duplicate_uses(placed)
    faults += _stop_faults(result)
    return _binding(faults, revision) + answer_faults(result, revision, params)


def answer_faults(result: Obj, revision: Revision, params: Any) -> list[Fault]:
    """What is wrong with a well-formed result as the answer to these params."""
    return _binding(list(_answer_faults(result, params)), revision) if isinstance(params, dict) else []


def _stop_faults(result: Obj) -> Iterator[Fault]:
    stop, uses = result.get("stopReason"), blocks(result, "tool_use")
    standard = isinstance(stop, str) and _STANDARD_SPELLINGS.get(stop.lower().replace("_", "").replace("-", ""))
    if standard and stop != standard:
        yield Fault("result.stop-spelling", ("stopReason",), f"{show(stop)} is spelt {show(standard)}")
    for member in ("toolCalls", "tool_calls"):
        if result.get(member):
            yield Fault("result.tool-use-blocks", (member,), "servers read calls from tool_use blocks only")
    if stop == "toolUse" and not uses:
        yield Fault("result.tool-use-blocks", ("stopReason",), '"toolUse", but there is no tool_use block')
    elif stop == "endTurn" and uses:
        yield Fault("result.tool-use-blocks", ("stopReason",), '"endTurn", but there are tool_use blocks')


def _answer_faults(result: Obj, params: Obj) -> Iterator[Fault]:
    uses = [(at, block) for at, block in placed_blocks(result["content"], ("content",)) if block["type"] == "tool_use"]
    for at, use in uses:
        if (tool := tool_named(params, use["name"])) is None:
            yield Fault("result.tool-known", (*at, "name"), f"{show(use['name'])} was not offered")
        elif misfit := tool_schemas.misfit(use["input"], as_object(tool.get("inputSchema"))):
            yield Fault("result.tool-known", (*at, "input", *misfit.path), misfit.problem)
    if result["content"] and isinstance(result["content"], list) and not offers_tools(params):
        yield Fault("result.single-block", ("content",), "an array, though no tools were offered")
    mode = dig(params, "toolChoice", "mode")
    completed = result.get("stopReason") in (None, "endTurn", "toolUse", "end_turn", "stop")
    if mode == "none" and uses:
        yield Fault("model.choice-none", uses[0][0], 'a tool_use, though the mode was "none"')
    elif mode == "required" and params.get("tools") and completed and not uses and not result.get("toolCalls"):
        yield Fault("model.choice-required", ("content",), 'no tool_use, though the mode was "required"')


def _tool_faults(tools: list[Any], malformed: set[tuple[Any, ...]]) -> Iterator[Fault]:
    names = set()
    for index, tool in enumerate(tools):
        if ("tools", index) in malformed or not isinstance(name := dig(tool, "name"), str):
            continue
        if name in names or not _TOOL_NAME.fullmatch(name):
            problem = "is used twice" if name in names else "is not 1 to 128 letters, digits or _-."
            yield Fault("req.tool-name", ("tools", index, "name"), f"{show(name)} {problem}")
        names.add(name)
        for member in ("inputSchema", "outputSchema"):
            if member in tool and (invalid := tool_schemas.invalidity(tool[member])):
                yield Fault("req.tool-schema", ("tools", index, member, *invalid.path), invalid.problem)


def _request_requirement(violation: schemas.Violation) -> str:
    match violation.path:
        case _ if violation.keyword == "propertyNames":
            return "content.meta-keys"
        case ("messages", int(), "content", *inside) if inside or violation.keyword != "required":
            return _content_requirement(inside, violation.keyword)
        case ("messages", int(), *_):
            return "req.message"
        case ("tools", int(), *_):
            return "req.tool-shape"
        case ("toolChoice", "mode"):
            return "req.tool-choice"
        case ("modelPreferences", "costPriority" | "speedPriority" | "intelligencePriority"):
            return "req.priorities"
    return "req.shape"


def _result_requirement(violation: schemas.Violation) -> str:
    match violation.path:
        case _ if violation.keyword == "propertyNames":
            return "content.meta-keys"
        case ("content", *inside) if inside or violation.keyword != "required":
            return _content_requirement(inside, violation.keyword)
    return "result.shape"


def _content_requirement(inside: list[str | int], keyword: str) -> str:
    if "annotations" in inside:
        return "content.annotations"
    if keyword == "pattern":
        return "content.base64"
    if keyword == "format":
        return "content.uri"
    return "content.tool-result" if "content" in inside or "structuredContent" in inside else "content.blocks"
