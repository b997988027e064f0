"""Opening a connection to a server: the handshake of its revision, and the list of its tools."""

from collections.abc import Sequence
from typing import Any

import anyio

from ..protocol.calls import PROMPT
from ..protocol.messages import INITIALIZED, META_SERVER, Obj, notification
from ..protocol.revisions import Feature, Revision, older_among
from ..protocol.values import as_list, dig, show
from ..transcript.events import Exit, HttpAnswer, Junk, LimitReached, Message, Silence
from .connection import KIT_INFO
from .errors import HandshakeError, UnreachableError, UnsupportedError
from .launcher import Launcher
from .server import ServerConnection

_MAX_PAGES = 100
_UNPROMPTED_WINDOW = 0.02
_NOT_NOW = (408, 429, 502, 503, 504)  # these statuses say nothing of what a server speaks


async def connect_to_server(
    launcher: Launcher, revision: Revision, capability_set: str, patience: float | None = None, also: Obj | None = None
) -> ServerConnection:
    """`patience` is how long the first answer may take, in seconds. `also` is declared beside the set."""
    connection, target = ServerConnection(launcher, revision, capability_set, also), launcher.target
    await connection.open_link()
    handshake = _Handshake(connection, patience or (target.launch_timeout if target.command else target.timeout))
    try:
        await handshake.perform()
    except BaseException:
        with anyio.CancelScope(shield=True):
            await connection.close()
        raise
    return connection


class _Handshake:
    def __init__(self, connection: ServerConnection, patience: float) -> None:
        self._connection, self._patience = connection, patience
        self._transcript = connection.latest_transcript

    async def perform(self) -> None:
        connection = self._connection
        connection.begin_case(self._transcript)
        await (self._initialize() if connection.revision.has(Feature.SESSIONS) else self._discover())
        connection.capabilities = connection.declared
        connection.launcher.ever_connected = True
        connection.tools.update(await self._list("tools"))
        if any(name.startswith(PROMPT) for name in connection.launcher.target.calls):
            connection.prompts = await self._list("prompts")
        connection.end_case(self._transcript)

    async def _initialize(self) -> None:
        connection, version = self._connection, self._connection.revision.name
        params = {"protocolVersion": version, "capabilities": connection.declared, "clientInfo": KIT_INFO}
        result = await self._greet("initialize", params)
        if (negotiated := result.get("protocolVersion")) != version:
            raise self._unsupported(f"the server negotiated {show(negotiated)}", [negotiated])
        connection.launcher.note_identity(result.get("serverInfo"))
        connection.server_capabilities = result.get("capabilities")
        # A request that is sent too early, or unprompted, has no event to wait for. One launch leaves room for it.
        window = _UNPROMPTED_WINDOW if (connection.transport, connection.capability_set) == ("stdio", "sampling") else 0
        await anyio.sleep(window)
        connection.post(notification(INITIALIZED), self._transcript)
        await connection.flush()
        await anyio.sleep(window)
        await connection.link.listen()

    async def _discover(self) -> None:
        result = await self._greet("server/discover", {})
        if self._connection.revision.name not in as_list(result.get("supportedVersions")):
            raise self._unsupported(f"the server supports {show(result.get('supportedVersions'))}")
        self._connection.launcher.note_identity(dig(result, "_meta", META_SERVER))

    async def _greet(self, method: str, params: Obj) -> Obj:
        sent = self._connection.send(method, params, self._transcript)
        # A server of another revision may complain under an id of its own.
        await self._connection.expect(lambda: sent.over or self._complaint(), self._transcript, self._patience)
        if isinstance(result := dig(sent.response, "result"), dict):
            return result
        answer = self._transcript.first(HttpAnswer)
        status = answer.status if answer else 0
        if status in (401, 403):
            hint = "Pass credentials with --sampling-header='Authorization: Bearer ...'."
            raise (UnreachableError if status == 401 else HandshakeError)(f"The server answered HTTP {status}.", hint)
        if self._transcript.has(LimitReached) or status in _NOT_NOW:
            raise self._unanswered(method)
        if error := self._complaint():
            raise self._unsupported(
                f"{method} got the error {show(error, 200)}", as_list(dig(error, "data", "supported"))
            )
        if answer and 400 <= status < 500:
            raise self._unsupported(f"{method} got HTTP {status} {show(answer.body, 200)}")
        raise self._unanswered(method, HandshakeError)

    async def _list(self, kind: str) -> dict[str, Obj]:
        """The server's tools or prompts, by name."""
        connection, method = self._connection, f"{kind}/list"
        found: dict[str, Obj] = {}
        cursor: Obj = {}
        for _ in range(_MAX_PAGES):
            sent = connection.send(method, cursor, self._transcript)
            await connection.expect(lambda: sent.over, self._transcript)  # noqa: B023 (it is called in this turn)
            if sent.response is None:
                raise self._unanswered(method)
            listed = as_list(dig(sent.response, "result", kind))
            found |= {each["name"]: each for each in listed if isinstance(dig(each, "name"), str)}
            if not (following := dig(sent.response, "result", "nextCursor")):
                break
            cursor = {"cursor": following}
        return found

    def _complaint(self) -> Any:
        """The error that the server has just sent, if any."""
        recent = self._transcript.events[-5:]
        errors = (dig(event.body, "error") for event in recent if isinstance(event, Message))
        return next(filter(None, errors), None) if recent[-1].source == "server" else None

    def _unsupported(self, proof: str, offered: Sequence[object] = ()) -> UnsupportedError:
        in_session = self._connection.revision.has(Feature.SESSIONS)  # only `initialize` negotiates
        return UnsupportedError(proof, self._connection.stderr, older_among(offered) if in_session else None)

    def _unanswered(self, method: str, error: type[UnreachableError] = UnreachableError) -> UnreachableError:
        endings = (event for event in self._transcript.events if isinstance(event, HttpAnswer | Silence | Exit))
        match self._transcript.first(LimitReached) or next(endings, None):
            case None:
                how = "it failed"
            case HttpAnswer(status=status, body=body):
                how = f"HTTP {status}, {body}" if status else body
            case incident:
                how = incident.data
        problem = f"No answer to {method}: {how}."
        if junk := self._transcript.first(Junk):
            problem += f" It sent bytes that are {junk.text}"
        if self._connection.transport == "http":
            return error(problem, "Is an MCP server running at that URL?", self._connection.stderr)
        return error(
            problem, "A stdio server reads JSON-RPC lines on stdin, and answers on stdout.", self._connection.stderr
        )
