"""The names and numbers that the protocol fixes, and how JSON-RPC messages are made and paired."""

from collections.abc import Collection
from typing import Any, Literal

Obj = dict[str, Any]
Role = Literal["client", "server"]
Lane = tuple[str, str]  # a revision and a transport

TRANSPORTS = ("stdio", "http")
ROLES: tuple[Role, Role] = ("client", "server")

SAMPLE = "sampling/createMessage"
CANCELLED = "notifications/cancelled"
INITIALIZED = "notifications/initialized"
PROGRESS = "notifications/progress"
TASK_OPERATIONS = ("tasks/get", "tasks/result", "tasks/cancel")

META_VERSION = "io.modelcontextprotocol/protocolVersion"
META_CAPABILITIES = "io.modelcontextprotocol/clientCapabilities"
META_CLIENT = "io.modelcontextprotocol/clientInfo"
META_SERVER = "io.modelcontextprotocol/serverInfo"
META_TASK = "io.modelcontextprotocol/related-task"

DENIED = -1
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
HEADER_MISMATCH = -32020
MISSING_CAPABILITY = -32021
UNSUPPORTED_VERSION = -32022

CAPABILITY_SETS: dict[str, Obj] = {
    "none": {},
    "sampling": {"sampling": {}},
    "tools": {"sampling": {"tools": {}}},
    "context": {"sampling": {"context": {}}},
    "tasks": {"sampling": {"tools": {}}, "tasks": {"cancel": {}, "requests": {"sampling": {"createMessage": {}}}}},
}
TASK_SAMPLING = ("tasks", "requests", "sampling", "createMessage")


def other(role: Role) -> Role:
    return "server" if role == "client" else "client"


def request(request_id: Any, method: str, params: Any = None) -> Obj:
    return {"jsonrpc": "2.0", "id": request_id} | notification(method, params)


def notification(method: str, params: Any = None) -> Obj:
    return {"jsonrpc": "2.0", "method": method} | ({} if params is None else {"params": params})


def response(request_id: Any, answer: Obj) -> Obj:
    """`answer` has a `result` or an `error`."""
    return {"jsonrpc": "2.0", "id": request_id} | answer


def failure(code: int, message: str, **data: Any) -> Obj:
    return {"error": {"code": code, "message": message} | ({"data": data} if data else {})}


def is_response(message: Any) -> bool:
    return isinstance(message, dict) and "method" not in message and ("result" in message or "error" in message)


def id_key(request_id: Any) -> str:
    """A key under which 1, "1" and true differ, while 1 and 1.0 are one JSON number."""
    return repr(int(request_id) if isinstance(request_id, float) and request_id.is_integer() else request_id)[:200]


def answered_key(response_id: Any, pending: Collection[str]) -> str | None:
    """The key of the pending request that a response is meant for, though its id be of the wrong type, or null."""
    if response_id is None:
        return list(pending)[-1] if pending else None
    if (key := id_key(response_id)) in pending:
        return key
    return next((each for each in (key.strip("'"), f"'{key}'") if each in pending), None)


def unbatched(value: Any) -> list[Any]:
    """The messages in a batch. Anything else, an empty array too, stands for itself."""
    return value if isinstance(value, list) and value else [value]
