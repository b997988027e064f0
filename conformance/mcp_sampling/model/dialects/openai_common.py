"""What OpenAI's two APIs share."""

import json
import re
from contextlib import suppress

from .base import Json, encode, inline, link, non_empty, one_of, optional, required, tool


def url_block(url: str, name: str | None = None) -> Json:
    if match := re.match(r"data:([^,]+);base64,", url):
        return inline(match[1], url[match.end() :], name)
    if not re.match(r"https?://", url):
        raise ValueError(f"expected a base64 data URL or an HTTP URL, got {url!r:.60}")
    return link(url, name)


def file_block(file: Json) -> Json:
    name = optional(file, "filename", str)
    if file_id := optional(file, "file_id", str):
        return link(f"file-id:{file_id}", name)
    if url := optional(file, "file_url", str):
        return url_block(url, name)
    data = required(file, "file_data", str)
    return url_block(data, name) if data.startswith("data:") else inline("application/octet-stream", data, name)


def audio_block(part: Json) -> Json:
    audio = required(part, "input_audio", dict)
    mime_type = "audio/wav" if one_of(audio, "format", "wav", "mp3") == "wav" else "audio/mpeg"
    return inline(mime_type, required(audio, "data", str))


def tool_use(call_id: str, function: Json) -> Json:
    """The API takes any string as arguments; one that is no JSON object is kept as `{"_unparsed": ...}`."""
    source = required(function, "arguments", str)
    parsed = None
    with suppress(ValueError):
        parsed = json.loads(source)
    value = parsed if isinstance(parsed, dict) else {"_unparsed": source}
    return {"type": "tool_use", "id": call_id, "name": non_empty(function, "name", str), "input": value}


def add_result(messages: list[Json], call_id: str, content: list[Json]) -> None:
    """Results come one at a time; a run of them makes one user message."""
    if not (messages and any(block["type"] == "tool_result" for block in messages[-1]["content"][-1:])):
        messages.append({"role": "user", "content": []})
    messages[-1]["content"].append({"type": "tool_result", "toolUseId": call_id, "content": content})


def function_tool(function: Json) -> Json:
    name = non_empty(function, "name", str)
    return tool(name, optional(function, "description", str), optional(function, "parameters", dict))


def tool_choice(body: Json) -> Json | None:
    choice = optional(body, "tool_choice", str, dict)
    if choice is None:
        return None
    if isinstance(choice, str):
        return {"mode": one_of(body, "tool_choice", "auto", "required", "none")}
    if required(choice, "type", str) == "allowed_tools":
        return {"mode": one_of(choice.get("allowed_tools", choice), "mode", "auto", "required")}
    if choice["type"] in ("auto", "required", "none", "any", "tool"):
        raise ValueError(f"'tool_choice' has no type {choice['type']!r}")
    return {"mode": "required"}  # It names one tool.


def error_body(status: int, message: str) -> bytes:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return encode({"error": {"message": message, "type": kind, "param": None, "code": None}})
