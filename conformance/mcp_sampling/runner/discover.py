"""Finding out, before cases are chosen, whether a target is a client or a server, and which tools a server has."""

import contextlib
from dataclasses import dataclass, field, replace

from ..cases.yamlfile import InputError
from ..peers.client import CONTRACT_HINT, UNSUPPORTED_STATUS, ClientConnection
from ..peers.connection import KIT_INFO
from ..peers.errors import UnreachableError, UnsupportedError
from ..peers.server_revisions import ServerRevisions, refuse_http_with_sse
from ..protocol import codec
from ..protocol.messages import Role, is_response, request
from ..protocol.revisions import CURRENT, OLDER, REVISIONS, Feature, newest
from ..transcript.case import FIXTURES
from ..transport.command_line import quote
from ..transport.framing import Lines
from .context import RunContext
from .settings import Settings
from .spare_launches import Purpose

PLACEHOLDERS = ("{url}", "{server}", "{model}")
_CALLING_SECONDS = 2


@dataclass
class Discovery:
    role: Role
    tools: dict[str, list[str]] = field(default_factory=dict)  # by revision that a server speaks: those to call
    unsupported: dict[str, str] = field(default_factory=dict)  # by revision that it does not speak: the proof
    identity: dict[str, str] = field(default_factory=dict)
    client_revisions: list[str] = field(default_factory=list)  # to try a client on, if not those of the settings
    newest: str | None = None  # if it speaks no current revision: the newest that it does


def evident_role(settings: Settings) -> Role | None:
    """The role, if the options show it."""
    if settings.role:
        return settings.role
    if settings.url or settings.calls or settings.allowed_tools:
        return "server"
    return "client" if any(mark in word for word in settings.command for mark in PLACEHOLDERS) else None


async def discover(context: RunContext) -> Discovery:
    role, may_be_older = evident_role(context.settings), True
    if role is None:
        role, may_be_older = await _find_role(context)
    return await (_discover_server(context) if role == "server" else _discover_client(context, may_be_older))


async def _find_role(context: RunContext) -> tuple[Role, bool]:
    """Launches the command as a client, and greets it as a server: which it is, and whether it may be an older one."""
    settings = context.settings
    purpose = Purpose(REVISIONS[settings.revisions[0]], settings.transports[0], "sampling")
    connection = ClientConnection(context.launcher, purpose.revision, purpose.transport)
    lines, answered = Lines(), False

    def on_output(chunk: bytes) -> None:
        nonlocal answered
        connection.process.keep_tail(chunk)
        with contextlib.suppress(codec.LimitError):
            for line in () if connection.heard_from else lines.feed(chunk):
                with contextlib.suppress(codec.JunkError):
                    answered = answered or (b"jsonrpc" in line and is_response(codec.decode(line)))
        connection.watch.notify()

    await connection.launch(purpose.capability_set, on_output)
    greeting = {"protocolVersion": newest(Feature.SESSIONS).name, "capabilities": {}, "clientInfo": KIT_INFO}
    connection.process.write(codec.encode(request(1, "initialize", greeting)) + b"\n")
    await connection.watch.until(lambda: connection.heard_from or answered, settings.launch_timeout)
    if connection.heard_from or connection.process.status == UNSUPPORTED_STATUS:
        await _keep_if_it_works(context, purpose, connection)
        return "client", not connection.heard_from or connection.offered is not None or settings.tries_older
    how, output = connection.ending.replace("the client", "it"), connection.stderr
    await connection.close()
    if answered:
        return "server", True
    how = how or f"the kit waited {settings.launch_timeout:g} s"
    raise UnreachableError(
        f"The target neither connected as a client nor answered as a server: {how}.", CONTRACT_HINT, output
    )


async def _keep_if_it_works(context: RunContext, purpose: Purpose, connection: ClientConnection) -> None:
    """The first group goes on with it. One that fails is launched anew, since the greeting may have upset it."""
    connection.process.close_input()
    await connection.watch.until(lambda: connection.calls or connection.offered, _CALLING_SECONDS)
    if (
        (connection.calls and not connection.watch.over)
        or connection.offered
        or connection.process.status == UNSUPPORTED_STATUS
    ):
        context.spare_launches.leave(purpose, connection)
    else:
        await connection.close()


async def _discover_client(context: RunContext, may_be_older: bool) -> Discovery:
    settings = context.settings
    if not may_be_older or not (settings.follows_target or settings.tries_older):
        return Discovery("client")
    older, is_current = await _older_revision_of_client(context)
    if older is None or not settings.follows_target:
        return Discovery("client", newest=None if is_current else older)
    if is_current:
        return Discovery("client", client_revisions=[older, *CURRENT])
    unsupported = dict.fromkeys(CURRENT, f"the newest that the client speaks is {older}")
    return Discovery("client", unsupported=unsupported, client_revisions=[older], newest=older)


async def _older_revision_of_client(context: RunContext) -> tuple[str | None, bool]:
    """The one that it offers or takes, and whether it speaks a current one too.

    The groups go on with these launches, so a current client gets no extra one.
    """
    offered = None
    for name in CURRENT:
        if (refusal := await _refusal_of_client(context, name)) is None:
            return offered, True
        offered = offered or (refusal.offered.name if refusal.offered else None)
    for name in () if offered else OLDER:  # an adapter may exit with 77 for all but its own
        if await _refusal_of_client(context, name) is None:
            return name, False
    return offered, False


async def _refusal_of_client(context: RunContext, name: str) -> UnsupportedError | None:
    """The proof that a client speaks the revision on no transport."""
    revision, refusal = REVISIONS[name], None
    for transport in context.settings.transports:
        connection = await context.spare_launches.take(purpose := Purpose(revision, transport, "sampling"), alone=True)
        context.spare_launches.leave(purpose, connection)
        try:
            with contextlib.suppress(UnreachableError):  # the first group reports it
                await connection.open("sampling")
            return None
        except UnsupportedError as error:
            await connection.close()
            if (refusal := error).offered:
                break
    return refusal


async def _discover_server(context: RunContext) -> Discovery:
    settings, survey = context.settings, ServerRevisions(context.launcher)
    try:
        await survey.try_each(settings.revisions, or_older=settings.follows_target)
        survey.require(settings.named_revisions)
    except UnreachableError:
        await refuse_http_with_sse(context.launcher)
        raise
    tools, unasked = _callable_tools(survey.tools, settings), ServerRevisions(context.launcher)
    if not set(CURRENT) & set(settings.revisions):  # whether it is an old server, or is only playing one
        with contextlib.suppress(UnreachableError):
            await unasked.try_each([newest(Feature.SESSIONS).name], or_older=True)
    spoken = max((*survey.tools, *unasked.tools))
    found = Discovery("server", tools, survey.unsupported, context.launcher.identity)
    return found if spoken in CURRENT else replace(found, newest=spoken)


def _callable_tools(listed: dict[str, list[str]], settings: Settings) -> dict[str, list[str]]:
    """By revision: the tools that were named, and the fixtures."""
    names = list(dict.fromkeys(name for tools in listed.values() for name in tools))
    offer = f"Its tools: {', '.join(names[:100]) or 'none'}."
    for name in settings.calls:
        if name not in names:
            raise InputError(f"--sampling-call: the server has no {'' if ':' in name else 'tool '}{name}. {offer}")
    allowed = FIXTURES.keys() | settings.calls.keys()
    if not allowed.intersection(names):
        example = quote(f'{names[0] if names else "TOOL"}={{"argument": "value"}}')
        hint = f"Name a tool that samples, with its arguments: --sampling-call={example}. It will be called many times."
        raise UnreachableError(f"The server has no tool that the kit may call. {offer}", hint)
    return {revision: [name for name in tools if name in allowed] for revision, tools in listed.items()}
