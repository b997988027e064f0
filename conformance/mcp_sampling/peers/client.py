"""One launch of a client, with the kit as its server and its model."""

import json
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..model.stand_in import ADAPTER_PATH, StandIn
from ..protocol import codec, rounds
from ..protocol.messages import CAPABILITY_SETS, META_CAPABILITIES, META_CLIENT, Obj, id_key, response
from ..protocol.revisions import Feature, Revision
from ..protocol.values import as_object, dig
from ..transcript.events import Event, Exit, HttpDetails, Junk, Received
from ..transcript.transcript import Transcript
from ..transport import command_line
from ..transport.channel import MCP_HEADERS, BatchChannel, Channel, HttpChannel
from ..transport.process import Process, describe_exit
from .client_handshake import handshake_for
from .connection import Connection
from .errors import UnreachableError, UnsupportedError
from .launcher import Launcher

MAX_CALLS = 1000
UNSUPPORTED_STATUS = 77
CONTRACT_HINT = (
    "A client connects as MCP_CONFORMANCE_CONTEXT says and calls the tool `next`, or exits with 77 if it cannot "
    "(docs/clients.md). A server answers JSON-RPC on its stdout, or is tested with --sampling-url (docs/servers.md)."
)
MCP_PATH = "/mcp"
_RECENT_SECONDS = 8.0


@dataclass(slots=True, eq=False)
class OpenCall:
    """A call of the kit's tool that has no answer yet. Sampling can happen only while there is one."""

    event: Received
    channel: Channel
    opened: float = field(default_factory=time.monotonic)
    cases: set[Transcript] = field(default_factory=set)  # those that are using it

    @property
    def is_retry(self) -> bool:
        return rounds.is_retry(self.event.body.get("params"))

    @property
    def is_recent(self) -> bool:
        """An older one takes no more cases, since the client's own timeout may soon end it."""
        return time.monotonic() - self.opened < _RECENT_SECONDS


class ClientConnection(Connection):
    def __init__(self, launcher: Launcher, revision: Revision, transport: str) -> None:
        super().__init__(launcher, "client", revision, transport)
        self.model = StandIn(self.watch.notify)
        self.process: Process = Process(self._exited)
        self.calls: deque[OpenCall] = deque()
        self.calls_made = 0
        self.heard_from = False
        self.resumed_streams: dict[
            str, HttpChannel | None
        ] = {}  # by the id of the last event; None until it is resumed
        self._get_stream: HttpChannel | None = None
        self._handshake = handshake_for(revision)
        self._between_calls = False
        self._closing = False
        self._launched = self._awaited = False
        self._first_events: list[Event] | None = None  # the handshake, up to the first call
        self._token = ""

    @property
    def stderr(self) -> str:
        return self.process.tail

    @property
    def offered(self) -> Revision | None:
        """The older revision that the client asked for instead of this one, if the kit speaks it."""
        return self._handshake.offered

    @property
    def get_stream(self) -> HttpChannel | None:
        """The stream that the client holds open for messages that belong to no call."""
        return self._get_stream if self._get_stream and not self._get_stream.outbox.closed else None

    async def open(self, capability_set: str) -> None:
        """Launches the client, asking it to declare one of CAPABILITY_SETS, and waits for its first call.

        If it has been launched already, this goes on from there.
        """
        handshake, seconds = self._handshake, self.launcher.target.launch_timeout
        if not self._launched:
            await self.launch(capability_set)
        if not self._awaited:
            await self.watch.until(lambda: self.calls or handshake.refusal, seconds)
            self._awaited = True
        if self.calls and not handshake.refusal:
            self.launcher.ever_connected = True
            return
        if self.process.status == UNSUPPORTED_STATUS:
            asked = f"{self.revision}, {self.transport} and `{capability_set}` capabilities"
            raise UnsupportedError(f"the client exited with 77 for {asked}", self.stderr)
        if proof := handshake.refusal or (handshake.refusal_if_it_leaves if self.watch.over else ""):
            raise UnsupportedError(proof, self.stderr, self.offered)
        did = "connected, but never called the tool `next`" if self.heard_from else "never connected"
        problem = (
            f"The client {did} ({self.revision}, {self.transport}): {self.ending or f'the kit waited {seconds:g} s'}."
        )
        if junk := self.latest_transcript.first(Junk):
            problem += f" It sent bytes that are {junk.text}"
        raise UnreachableError(problem, CONTRACT_HINT, self.stderr)

    async def launch(self, capability_set: str, on_output: Callable[[bytes], None] | None = None) -> None:
        """Starts the command under the contract of docs/clients.md."""
        listener = self.launcher.listener
        self._token = listener.add(self)
        base, relay = listener.url(self._token), listener.relay_command(self._token)
        context = {
            "name": "sampling",
            **({"url": base + MCP_PATH} if self.transport == "http" else {"command": relay}),
            "capabilities": CAPABILITY_SETS[capability_set],
            "model": base + ADAPTER_PATH,
            "maxCalls": MAX_CALLS,
        }
        contract = {
            "MCP_CONFORMANCE_SCENARIO": "sampling",
            "MCP_CONFORMANCE_PROTOCOL_VERSION": self.revision.name,
            "MCP_CONFORMANCE_CONTEXT": json.dumps(context),
        }
        argv = [
            word.replace("{url}", base + MCP_PATH)
            .replace("{server}", command_line.join(relay))
            .replace("{model}", base)
            for word in self.launcher.target.command
        ]
        self.process = Process(self._exited, on_output)
        await self.launcher.launch_client(self.process, argv, base, contract)
        self._launched = True

    def handshake_transcript(self) -> Transcript:
        """It has the call that is open. On a launch that has had cases it is a copy, so that it is judged alike."""
        call = self.calls[0].event
        if self._first_events is None:
            self._first_events = [each for each in self.latest_transcript.events if each is not call]
            return self.latest_transcript
        return Transcript(self.revision, self.transport, self.role, events=[*self._first_events, call])

    async def close(self) -> None:
        """Tells the client `done`, and lets it leave."""
        self._closing = True
        will_leave = bool(self.calls) and not self.watch.over
        self.latest_transcript = self.new_transcript()  # its farewell is no part of any case
        while self.calls:
            self.finish_call(self.calls[0], self.latest_transcript, "done")
        if self._get_stream:
            self._get_stream.outbox.close()
        await self.process.stop(grace=2 if will_leave else 0)
        self.watch.end()
        self.launcher.listener.remove(self._token)

    def answer_call(
        self, call: OpenCall, answer: Obj, transcript: Transcript, framing: str = "json", **details: Any
    ) -> None:
        self.calls.remove(call)
        message = response(call.event.body["id"], answer)
        self.record(message, transcript, **details)
        call.channel.answer(message, framing)

    def finish_call(
        self, call: OpenCall, transcript: Transcript, text: str = "more", members: Obj | None = None
    ) -> None:
        result: Obj = {"resultType": "complete"} if self.revision.has(Feature.STATELESS) else {}
        result |= {"content": [{"type": "text", "text": text}]} | (members or {})
        self.answer_call(call, {"result": result}, transcript)
        self._between_calls = True

    def on_line(self, line: bytes, channel: Channel) -> None:
        self._on_message(line, channel, None)

    def on_http(self, channel: HttpChannel) -> None:
        if channel.path != MCP_PATH:
            self._on_prompt(channel)
        elif channel.method == "POST":
            headers = {name: channel.headers[name] for name in MCP_HEADERS if name in channel.headers}
            self._on_message(channel.body, channel, HttpDetails(headers, self._handshake.session))
        elif channel.method == "GET" and self._handshake.session and not self._closing:
            self._on_get(channel)
        else:
            channel.respond(200 if channel.method == "DELETE" and self._handshake.session else 405)

    def _on_get(self, channel: HttpChannel) -> None:
        channel.open_stream(b": open\n\n")
        if (last := channel.headers.get("last-event-id")) in self.resumed_streams:
            self.resumed_streams[str(last)] = channel
        elif last is None:
            self._get_stream = channel
        self.watch.notify()

    def on_limit(self, reason: str) -> None:
        self.heard_from = True
        super().on_limit(reason)

    def _exited(self, status: int) -> None:
        orderly = status == 0 and self._between_calls
        self.end(Exit("client", f"the client {describe_exit(status)}", orderly))

    def _on_prompt(self, channel: HttpChannel) -> None:
        try:
            size = codec.weight(channel.body)
        except codec.LimitError as error:
            self.on_limit(str(error))
        if self.watch.over:
            channel.respond(400)
            return
        self.model.serve(channel, size)
        for transcript in self.open_transcripts:
            self.check_room(transcript)

    def _on_message(self, raw: bytes, channel: Channel, http: HttpDetails | None) -> None:
        self.heard_from = True
        if not (received := self.receive(raw, http)):
            channel.acknowledge(400)
        elif len(received) > 1:
            channel = BatchChannel(channel, [event.body for event, _ in received])
        for event, transcript in received:
            if event.body.keys() >= {"method", "id"}:
                self._on_request(event, transcript, channel)
            else:
                channel.acknowledge()
        self.watch.notify()

    def _on_request(self, event: Received, transcript: Transcript, channel: Channel) -> None:
        answer = self._handshake.answer(event)
        if answer is None:
            self._on_call(OpenCall(event, channel))
            return
        if event.body["method"] == "initialize" and "result" in answer.body:
            self.capabilities = as_object(dig(event.body, "params", "capabilities"))
            self.launcher.note_identity(dig(event.body, "params", "clientInfo"))
            self.requests.target_ids = {id_key(event.body["id"])}
        message = response(event.body["id"], answer.body)
        self.record(message, transcript, exempt=event.exempt)
        channel.answer(message, status=answer.status, headers=answer.headers)

    def _on_call(self, call: OpenCall) -> None:
        if self.revision.has(Feature.STATELESS):
            meta = dig(call.event.body, "params", "_meta")
            self.capabilities = as_object(dig(meta, META_CAPABILITIES))
            self.launcher.note_identity(dig(meta, META_CLIENT))
        self.calls.append(call)
        self.calls_made += not call.is_retry
        self._between_calls = False
        if self._closing:
            self.finish_call(call, self.latest_transcript, "done")
