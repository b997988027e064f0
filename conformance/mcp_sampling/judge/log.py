"""Judging recorded traffic, which may start anywhere and does not say who sent what."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from ..protocol.messages import (
    CANCELLED,
    META_VERSION,
    PROGRESS,
    ROLES,
    SAMPLE,
    Obj,
    Role,
    id_key,
    other,
    response,
    unbatched,
)
from ..protocol.requirements import IN_REVISION
from ..protocol.revisions import Feature, Revision, newest, older_among
from ..protocol.values import as_object, dig
from ..transcript.events import Junk, Received
from ..transcript.transcript import Mark
from . import sampling
from .finding import Finding
from .outcomes import Met, Outcome, Outcomes
from .wire.conversation import Conversation
from .wire.records import Exchange

_SERVER_METHODS = (SAMPLE, "elicitation/create", "roots/list")
_RESULT_MEMBERS = {"role", "model", "stopReason"}
_MOST_PINGS = 1000
_SESSIONS, _STATELESS, _NEWEST = newest(Feature.SESSIONS), newest(Feature.STATELESS), newest()

_Check = Callable[[Exchange], Iterable[Outcome]]


class UnknownMessageError(Exception):
    pass


class LogJudge:
    """Findings name events by the number that each message was fed with. Memory does not grow with the log."""

    def __init__(self, revision: Revision | None = None, transport: str = "stdio") -> None:
        self.judged_sampling = False  # whether there was any sampling request or result
        self._fixed = revision
        self._shown: Revision | None = None
        self.conversation = Conversation(revision or _NEWEST, transport, live=False)
        self._pings: dict[str, None] = {}

    @property
    def revision(self) -> Revision:
        return self.conversation.revision

    def feed(self, number: int, value: Any) -> list[Finding]:
        side = named if (named := dig(value, "from")) in ROLES else None
        message = value.get("message") if side else value
        if not isinstance(message, dict):
            raise UnknownMessageError("not a JSON object")
        self._shown = _revision_of(message) or self._shown
        # Where nothing has shown the revision, a JSON-RPC message is taken for part of a session, and a fragment is
        # read in the newest revision, which allows the most.
        enveloped = "jsonrpc" in message or "id" in message
        self.conversation.revision = self._fixed or self._shown or (_SESSIONS if enveloped else _NEWEST)
        outcomes: list[Outcome] = []
        if not enveloped:
            outcomes += self._check_fragment(number, message)
        elif side := side or self._sender(message):
            outcomes += self.conversation.feed(number, Received(side, message))
        outcomes += self._check_new_exchanges(sampling.request_findings, sampling.result_findings)
        return self._binding_findings(outcomes)

    def feed_event(self, number: int, event: Received | Junk) -> list[Outcome]:
        """For what is known to have been on the wire as it is, so that nothing need be guessed."""
        self._shown = _revision_of(as_object(event.data)) or self._shown
        self.conversation.revision = self._fixed or self._shown or _SESSIONS
        events = [event]
        if isinstance(event, Received) and self.revision.has(Feature.BATCHES):
            events = [replace(event, body=message) for message in unbatched(event.body)]
        outcomes = [outcome for each in events for outcome in self.conversation.feed(number, each)]
        outcomes += self._check_new_exchanges(sampling.check_request, sampling.check_result)
        return [*self._binding_findings(outcomes), *(each for each in outcomes if not isinstance(each, Finding))]

    def _binding_findings(self, outcomes: list[Outcome]) -> list[Finding]:
        self.judged_sampling = self.judged_sampling or any(map(_concerns_sampling, outcomes))
        return [
            replace(each, revision=self.revision)
            for each in outcomes
            if isinstance(each, Finding) and each.requirement in IN_REVISION[self.revision]
        ]

    def _check_new_exchanges(self, of_request: _Check, of_result: _Check) -> Outcomes:
        """Working out what a message has met takes long, so the caller chooses checks that do or do not."""
        exchanges = self.conversation.exchanges
        for exchange in exchanges.asked:
            self.judged_sampling = True
            yield from of_request(exchange)
        for exchange in exchanges.answered:
            yield from sampling.check_not_completed(exchange)
            yield from sampling.check_refusal_code(exchange)
            if exchange.completed and exchange.answered:
                yield from of_result(exchange)
        exchanges.asked.clear()
        exchanges.answered.clear()

    def _check_fragment(self, number: int, value: Obj) -> Outcomes:
        """Documentation often leaves the envelope out."""
        exchanges = self.conversation.exchanges
        if value.get("method") == SAMPLE:
            exchanges.ask(value.get("params"), Mark(number, ("params",)), self.revision, None, None)
        elif value.keys() & {"messages", "maxTokens"}:
            exchanges.ask(value, Mark(number), self.revision, None, None)
        elif value.keys() & _RESULT_MEMBERS:
            yield from sampling.check_lone_result(value, Mark(number), self.revision)
        elif value.keys() & {"resultType", "inputRequests"}:
            yield from self.conversation.feed(number, Received("server", response("", {"result": value})))
        elif value.keys() == {"result"} and isinstance(value["result"], dict):
            yield from self._check_fragment(number, value["result"])
        else:
            raise UnknownMessageError("not a JSON-RPC message, nor a sampling request or result")

    def _sender(self, message: Obj) -> Role | None:
        """None for a ping and its answer, which either side may send and no rule here concerns."""
        method, key, pending = message.get("method"), id_key(message.get("id")), self.conversation.pending
        if method == "ping":
            self._pings = dict.fromkeys([*list(self._pings)[-_MOST_PINGS:], key])
            return None
        if method is None and key in self._pings:
            is_empty = "result" in message and as_object(message["result"]).keys() <= {"_meta", "resultType"}
            if is_empty or not any(key in calls for calls in pending.values()):
                del self._pings[key]
                return None
        if method is None:
            return self._responder(message, key)
        if method in _SERVER_METHODS:
            return "server"
        if method == CANCELLED:
            return "server" if id_key(dig(message, "params", "requestId")) in pending["server"] else "client"
        if method == PROGRESS:
            token = dig(message, "params", "progressToken")
            return (
                "client"
                if any(dig(call.params, "_meta", "progressToken") == token for call in pending["server"].values())
                else "server"
            )
        about_task = str(method).startswith("tasks/") and self.conversation.tasks.knows(
            dig(message, "params", "taskId")
        )
        return "server" if about_task else "client"

    def _responder(self, message: Obj, key: str) -> Role:
        waiting = {side: calls[key] for side, calls in self.conversation.pending.items() if key in calls}
        result = as_object(message.get("result"))
        if len(waiting) == 1:
            return other(next(iter(waiting)))
        if result.keys() & _RESULT_MEMBERS:
            return "client"
        if not waiting or isinstance(result.get("content"), list):
            return "server"
        return other(max(waiting, key=lambda side: waiting[side].index))


def _concerns_sampling(outcome: Outcome) -> bool:
    shapes = ("req.shape", "result.shape")
    if isinstance(outcome, Met):
        return any(name in outcome.requirements for name in shapes)
    return isinstance(outcome, Finding) and outcome.requirement in shapes


def _revision_of(message: Obj) -> Revision | None:
    params, result = as_object(message.get("params")), as_object(message.get("result", message))
    if dig(params, "_meta", META_VERSION) or params.keys() & {"inputResponses", "requestState"}:
        return _STATELESS
    if result.keys() & {"resultType", "inputRequests"} and not result.keys() & _RESULT_MEMBERS:
        return _STATELESS
    if message.get("method") == "initialize":
        return _named_in(params)
    return _named_in(result) if result.keys() >= {"protocolVersion", "capabilities"} else None


def _named_in(handshake: Obj) -> Revision:
    """What `initialize` offers, and then what its result settles."""
    return older_among([handshake.get("protocolVersion")]) or _SESSIONS
