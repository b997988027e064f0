"""Reads the events of one connection in order, pairs requests with their answers, and applies the wire rules."""

from typing import Any

from ...protocol.messages import (
    CANCELLED,
    INITIALIZED,
    META_TASK,
    PROGRESS,
    SAMPLE,
    TASK_OPERATIONS,
    Obj,
    Role,
    answered_key,
    id_key,
    other,
)
from ...protocol.revisions import Feature, Revision
from ...protocol.values import as_object, dig, show
from ...transcript.events import Event, HttpAnswer, HttpDetails, Junk, Message, Received, Sent
from ...transcript.transcript import Mark
from .. import sampling
from ..finding import Finding
from ..outcomes import Checker, Met, Outcome, Outcomes
from . import declarations, errors, http, notifications, tasks
from .exchange_log import ExchangeLog
from .records import Call
from .rounds import RoundRules

_MAX_PENDING = 10_000
_NOT_HTTP = HttpDetails()


class Conversation:
    """`live` events were recorded by the kit, so nothing before them is unknown. A log may start anywhere."""

    def __init__(
        self, revision: Revision, transport: str, capabilities: Obj | None = None, *, live: bool = True
    ) -> None:
        self.revision, self._transport, self._capabilities, self._live = revision, transport, capabilities, live
        self.calls: list[Call] = []  # a log keeps none, so that memory does not grow with it
        self.pending: dict[Role, dict[str, Call]] = {"client": {}, "server": {}}  # by sender and id
        self.exchanges = ExchangeLog()
        self.exempt_findings: list[Finding] = []  # they count against nobody here
        self.tasks = tasks.TaskRules(self.exchanges)
        self._rounds = RoundRules(self.exchanges, live=live)
        self._progress = notifications.ProgressRules()
        self._latest: dict[tuple[Role, str], Call] = {}  # by sender and id, answered or not; a log keeps none
        self._seen_start = live
        self._initializing = False
        self._server_task: Any = None  # the id of the task in which the server runs the client's call
        self._client_made_task = False

    def feed(self, index: int, event: Event) -> list[Outcome]:
        if event.source == "model":
            return []
        checker = Checker(event.source, Mark(index))
        if isinstance(event, Junk):
            return [checker.broken(self._framing_rule(event.source), event.text)]
        if isinstance(event, HttpAnswer):
            return list(http.check_acknowledgement(checker, event, self.revision))
        if not isinstance(event, Message):
            return []
        outcomes = list(self._check_message(checker, event))
        if event.exempt:  # it was read only to follow the conversation
            self.exempt_findings += (each for each in outcomes if isinstance(each, Finding))
            return [each for each in outcomes if isinstance(each, Met | Finding) and each.side != event.source]
        return outcomes

    def after_gap(self) -> "Conversation":
        """The same connection, from a point where some of its messages were missed."""
        return Conversation(self.revision, self._transport, self._capabilities, live=False)

    def withdraw(self, request_id: Any) -> None:
        """Forgets a request of the client that the transport turned away."""
        self.pending["client"].pop(id_key(request_id), None)

    def _framing_rule(self, side: Role) -> str:
        if self._transport == "stdio":
            return "stdio.framing"
        return "http.post" if side == "client" and self.revision.has(Feature.STREAMABLE_HTTP) else "rpc.response"

    def _check_message(self, checker: Checker, event: Message) -> Outcomes:
        message, details = event.body, _http_of(event)
        if not isinstance(message, dict) or not message.keys() & {"method", "result", "error", "id"}:
            what = "a batch" if isinstance(message, list) else "no JSON-RPC message"
            yield checker.broken(self._framing_rule(event.source), f"{what}: {show(message)}")
            return
        yield checker.met(self._framing_rule(event.source))
        if details.headers is not None:
            yield from http.check_post(checker, message, details.headers, details.session, self.revision)
        if "method" not in message:
            yield from self._check_response(checker, event)
        elif "id" not in message:
            yield from self._check_notification(checker, event)
        elif self._came_on_another_stream(event):
            yield checker.broken("http.one-stream", "the same request came on two streams")
        else:
            yield from self._check_request(checker, event)

    def _came_on_another_stream(self, event: Message) -> bool:
        twin, stream = self._latest.get((event.source, id_key(event.body["id"]))), _http_of(event).stream
        return twin is not None and stream not in (None, twin.stream) and twin.message == event.body

    def _check_request(self, checker: Checker, event: Message) -> Outcomes:
        side, message = event.source, event.body
        if side == "client" and declarations.must_declare(message, self.revision):
            self._note_declaration(message)
            yield from declarations.check_declaration(checker, message, self.revision)
        yield from checker.check_schema("rpc.id", message, self.revision, "jsonrpc.Request")
        if self._reuses_id(event):
            yield checker.broken("rpc.id", f"id: {show(message['id'])} was used before", path=("id",))
        call = self._open_call(checker.got.event, event)
        if side == "client":
            if self.revision.has(Feature.ROUND_TRIPS):
                yield from self._rounds.check_request(checker, call, self.revision)
            return
        if call.stream:
            yield checker.met("http.one-stream")
        if self.revision.has(Feature.ROUND_TRIPS):
            yield checker.broken("mrtr.only-channel", f"sent the JSON-RPC request {show(call.method)}")
        if call.method == SAMPLE:
            yield from self._check_sampling_moment(checker, call)
            ask = event.asks.get("") if isinstance(event, Sent) else None
            at = checker.got.inside(("params",))
            call.exchange = self.exchanges.ask(call.params, at, self.revision, self._capabilities, ask)
            yield from self.exchanges.check_loop(call.exchange)

    def _note_declaration(self, request: Obj) -> None:
        if self.revision.has(Feature.SESSIONS):
            self._initializing = self._seen_start = True
            for calls in self.pending.values():
                calls.clear()
        declared = declarations.declared_in(request, self.revision)
        if declared is not None or not self._live:  # the kit goes by the last declaration, so its lack is one fault
            self._capabilities = as_object(declared)

    def _reuses_id(self, event: Message) -> bool:
        still_pending = self._seen_start and id_key(event.body["id"]) in self.pending[event.source]
        in_session = self.revision.has(Feature.SESSIONS) and isinstance(event, Received) and event.reuses_id
        return still_pending or in_session

    def _open_call(self, index: int, event: Message) -> Call:
        call = Call(event.source, event.body, index, self._capabilities, stream=_http_of(event).stream)
        if isinstance(event, Sent):
            call.step, call.will_cancel = event.step, event.will_cancel
        key, pending = id_key(event.body["id"]), self.pending[event.source]
        pending[key] = call
        if len(pending) > _MAX_PENDING:
            del pending[next(iter(pending))]
        self._progress.remember(call)
        if self._live:
            self.calls.append(call)
            self._latest[event.source, key] = call
        return call

    def _check_sampling_moment(self, checker: Checker, call: Call) -> Outcomes:
        """When a server sent a sampling request, and on which stream."""
        yield checker.require(not self._initializing, "cap.after-init", "sampled before notifications/initialized")
        if self._server_task is not None:
            named = dig(call.params, "_meta", META_TASK, "taskId") == self._server_task
            yield checker.require(
                named, "task.related", f"_meta[{show(META_TASK)}].taskId: must be {show(self._server_task)}"
            )
            return
        client_calls = self.pending["client"].values()
        if self._seen_start and not self._initializing:
            yield checker.require(client_calls, "assoc.nested", "sampled while no request of the client was pending")
        # A task may begin to sample before the answer that announces it has arrived.
        if call.stream and not any(tasks.asks_for_task(each, self.revision) for each in client_calls):
            yield checker.require(call.stream != "get", "http.related", "the request came on the GET stream")

    def _check_response(self, checker: Checker, event: Message) -> Outcomes:
        side, message = event.source, event.body
        if side == "client" and self.revision.has(Feature.ROUND_TRIPS):
            yield checker.broken("mrtr.no-responses", "sent a JSON-RPC response")
        if "result" in message and "error" in message:
            yield checker.broken("rpc.response", "has both a result and an error")
        schema = "jsonrpc.ErrorResponse" if "error" in message else "jsonrpc.ResultResponse"
        yield from checker.check_schema("rpc.response", message, self.revision, schema)
        if "error" in message:
            yield errors.check_code(checker, message)
        got, pending = message.get("id"), self.pending[other(side)]
        key = answered_key(got, pending) if self._live or got is not None else None
        if key is None:
            yield from self._check_unpaired_response(checker, event)
            return
        call = pending.pop(key)
        request_was_unreadable = got is None and not isinstance(call.params, dict | None)
        if key != id_key(got) and not request_was_unreadable:
            problem = f"id: must be {show(call.message['id'])}, not {show(got)}"
            yield checker.provoked_by(call.index).broken("rpc.response", problem, path=("id",))
        yield from self._check_answer(checker, call, event)

    def _check_unpaired_response(self, checker: Checker, event: Message) -> Outcomes:
        side, message = event.source, event.body
        if self._seen_start and message.get("id") is not None:
            yield checker.broken("rpc.response", f"id: {show(message['id'])} names no pending request", path=("id",))
        elif side == "client" and "result" in message:  # a log that starts with a sampling result
            yield from sampling.check_lone_result(message["result"], checker.got.inside(("result",)), self.revision)
        elif not self._seen_start:
            unseen = Call(other(side), {"method": None}, checker.got.event, self._capabilities)
            yield from self._check_answer(checker, unseen, event)

    def _check_answer(self, checker: Checker, call: Call, event: Message) -> Outcomes:
        call.response, call.responded = event.body, checker.got.event
        if not self._live:
            self._progress.forget(call)
        if event.source == "server" and call.method == "tasks/result":
            self._server_task = None
        if event.source == "client":
            yield from self._check_client_answer(checker, call, event.body)
        elif "error" not in event.body:
            yield from self._check_server_result(checker, call, event)
        elif self.revision.has(Feature.RESERVED_CODES):
            yield from errors.check_defined_code(checker, call, self.revision, _http_of(event).status)

    def _check_client_answer(self, checker: Checker, call: Call, message: Obj) -> Outcomes:
        if call.exchange is None:
            if call.method in TASK_OPERATIONS and self.revision.has(Feature.TASKS):
                yield from self.tasks.check_operation(checker, call, self.revision)
            return
        if tasks.asks_for_task(call, self.revision) and call.result is not None:
            yield from self.tasks.check_creation(checker, call, call.exchange, self.revision)
            if tasks.made_task(call):
                self._client_made_task = True
                return
        answer = {"error": message["error"]} if "error" in message else {"result": message.get("result")}
        self.exchanges.answer(call.exchange, answer, checker.got.inside(("result",)))

    def _check_server_result(self, checker: Checker, call: Call, event: Message) -> Outcomes:
        result = as_object(call.result)
        if self.revision.has(Feature.ROUND_TRIPS):
            yield checker.met("mrtr.only-channel")
            yield from self._rounds.check_result(
                checker, call, self.revision, event.asks if isinstance(event, Sent) else {}
            )
        if call.method == "tools/call":
            if dig(call.params, "task") is not None and "task" in result:
                self._server_task = dig(result, "task", "taskId") if self._live else None
            elif result.get("resultType") in (None, "complete") and "inputRequests" not in result:
                yield from checker.check_schema(
                    "rpc.response", event.body, self.revision, "session.CallResult", "result"
                )

    def _check_notification(self, checker: Checker, event: Message) -> Outcomes:
        side, message, params = event.source, event.body, as_object(event.body.get("params"))
        yield from checker.check_schema(self._framing_rule(side), message, self.revision, "jsonrpc.Notification")
        if message["method"] == INITIALIZED:
            self._initializing = False
        elif message["method"] == CANCELLED:
            yield from checker.check_schema("cancel.valid", message, self.revision, "jsonrpc.CancelledParams", "params")
            key = id_key(params.get("requestId"))
            call = self.pending[side].get(key, self._latest.get((side, key)))
            never_made = isinstance(event, Received) and event.cancels_unknown_id
            yield from notifications.check_cancellation(checker, params, call, never_made=never_made)
        elif message["method"] == PROGRESS:
            yield from checker.check_schema(
                "progress.valid", message, self.revision, "jsonrpc.ProgressParams", "params"
            )
            # On an HTTP connection of its own, progress that was sent in time may arrive after the response.
            apart = self._transport == "http" and _http_of(event).stream != "post"
            in_task = self._client_made_task or self._server_task is not None  # a task keeps its request's token
            yield from self._progress.check(
                checker, params, may_be_late=apart, may_be_unknown=in_task or not self._seen_start
            )


def _http_of(event: Message) -> HttpDetails:
    return event.http if isinstance(event, Received) and event.http else _NOT_HTTP
