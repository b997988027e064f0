"""Servers that get JSON-RPC, a transport, cancellation or tasks wrong."""

import asyncio
import os

from mcp_sampling.protocol import codec
from mcp_sampling.protocol.messages import (
    CANCELLED,
    INTERNAL_ERROR,
    INVALID_PARAMS,
    META_VERSION,
    SAMPLE,
    failure,
    notification,
    request,
)
from mcp_sampling.protocol.values import dig

from .registry import V25, V26, fault
from .server import OneTool, Server, TaskTool, asking, sent

CASE = "content/conversation"  # a legal request, which takes one launch

# JSON-RPC


@fault("rpc.finish", V25, "results/denied", silent=True, hidden=True)
class HangsOnDenial(Server):
    async def request(self, method, params, channel):
        answer = await super().request(method, params, channel)
        return await asyncio.Future() if dig(answer, "error", "code") == -1 else answer


@fault("rpc.finish", V26, "params/no-messages", hidden=True)
class CrashesWithoutMessages(Server):
    def check_request(self, params, revision, capabilities):
        return super().check_request(params, revision, capabilities) if "messages" in params else os._exit(1)


@fault("rpc.finish", V25, "tools/choice-auto", silent=True, hidden=True, kind="deadlock")
class ReadsNothingOnceItSetsToolChoice(Server):
    deaf = False

    def on_ask(self, params):
        self.deaf = "toolChoice" in params

    def receive(self, message, channel):
        if not self.deaf:
            super().receive(message, channel)


@fault("cancel.race", V25, "cancel/while-sampling", silent=True, kind="head-of-line")
class KeepsItsLockWhenCancelled(Server):
    lock = asyncio.Lock()

    async def respond(self, message, channel):
        await self.lock.acquire()
        await super().respond(message, channel)
        self.lock.release()


@fault("rpc.finish", V25, "control/sampling:*", transport="http", silent=True, kind="waits-for-ever")
class AnswersInJsonOnly(OneTool):
    async def request(self, method, params, channel):
        return await asyncio.Future()


@fault("rpc.id", V25, CASE)
class UsesOneId(Server):
    async def request(self, method, params, channel):
        self._ids = iter((1, 2))
        return await super().request(method, params, channel)


@fault("rpc.response", V26, CASE, kind="bent-ids")
@sent
def writes_ids_as_strings(message):
    if dig(message, "result", "content"):
        message["id"] = str(message["id"])


@fault("rpc.codes", V26, "results/no-model")
@sent
def fails_with_retired_code(message):
    if dig(message, "error", "code") == INVALID_PARAMS:
        message["error"]["code"] = -32002


@fault("rpc.version", V26, "rounds/unknown-version", transport="http")
class RefusesVersionsWithHttp200(Server):
    async def respond(self, message, channel):
        answer = channel.answer
        channel.answer = lambda response, **how: answer(response, **how | {"status": 200})
        await super().respond(message, channel)


@fault("rpc.version", V26, "rounds/unknown-version")
class TakesAnyVersion(Server):
    async def serve_stateless(self, method, params):
        params["_meta"][META_VERSION] = V26
        return await super().serve_stateless(method, params)


@fault("progress.valid", V26, CASE)
class RepeatsProgress(Server):
    async def respond(self, message, channel):
        if (token := dig(message, "params", "_meta", "progressToken")) is not None:
            channel.send([notification("notifications/progress", {"progressToken": token, "progress": 1})] * 2)
        await super().respond(message, channel)


@fault("cap.after-init", V25, "control/sampling")
class SamplesDuringHandshake(Server):
    async def respond(self, message, channel):
        if dig(message, "params", "capabilities", "sampling") is not None:
            channel.send([request("early", SAMPLE, asking())])
        await super().respond(message, channel)


@fault("assoc.nested", V25, "control/sampling")
class SamplesAfterItsAnswer(Server):
    async def serve_in_session(self, method, params, channel):
        answer = await super().serve_in_session(method, params, channel)
        if method == "tools/call" and "sampling" in self.capabilities:
            # In one write, so that the client's next request cannot come between.
            after = request(f"after-{next(self._ids)}", SAMPLE, asking())
            channel.answer = lambda message, **_: channel.send([message, after])
        return answer


# Transports


@fault("stdio.framing", V25, CASE)
class LogsToTheWire(Server):
    def check_request(self, params, revision, capabilities):
        print("sampling...", flush=True)
        super().check_request(params, revision, capabilities)


@fault("rpc.finish", V25, "framing/result-over-64-kib", silent=True, hidden=True, kind="framing")
class DropsLinesOver64KiB(Server):
    def receive(self, message, channel):
        if len(codec.encode(message)) <= 65536:
            super().receive(message, channel)


@fault("http.accepted", V25, CASE, transport="http")
class AcknowledgesWith200(Server):
    def receive(self, message, channel):
        if "method" not in message:
            channel.acknowledge = lambda: channel.respond(200, b"{}")
        super().receive(message, channel)


@fault("http.related", V25, CASE, transport="http", kind="wrong-stream")
class SamplesOnGetStream(Server):
    def __init__(self):
        super().__init__()
        self.stream = asyncio.Future()

    def listen(self, channel):
        channel.send([])
        self.stream.set_result(channel)

    async def request(self, method, params, channel):
        return await super().request(method, params, await asyncio.shield(self.stream))


@fault("http.one-stream", V25, CASE, transport="http", also=("http.related",))
class SamplesOnBothStreams(SamplesOnGetStream):
    async def request(self, method, params, channel):
        self._ids = iter([number := next(self._ids), *range(number + 1, number + 9)])
        answer = await super().request(method, params, channel)
        channel.send([request(number, method, params)])
        return answer


# Cancellation and tasks


@fault("cancel.valid", V25, CASE)
class CancelsTheClientsCall(Server):
    async def request(self, method, params, channel):
        answer = await super().request(method, params, channel)
        channel.send([notification(CANCELLED, {"requestId": "the call"})])
        return answer


@fault("cancel.race", V25, "cancel/while-sampling", hidden=True)
class CrashesOnLateResponse(Server):
    def receive(self, message, channel):
        if "method" not in message and not self._serving:
            os._exit(1)
        super().receive(message, channel)


@fault("cancel.race", V25, "cancel/finished")
class FailsTheCallAfterACancellation(Server):
    was_cancelled = False

    def receive(self, message, channel):
        self.was_cancelled |= message.get("method") == CANCELLED
        super().receive(message, channel)

    async def serve(self, method, params, sample, cache):
        if method == "tools/call" and self.was_cancelled:
            self.was_cancelled = False
            return failure(INTERNAL_ERROR, "Cancelled")
        return await super().serve(method, params, sample, cache)


@fault("cancel.race", V26, "cancel/finished")
class CrashesOnLateCancellation(Server):
    def receive(self, message, channel):
        if message.get("method") == CANCELLED and not self._serving:
            os._exit(1)
        super().receive(message, channel)


@fault("task.cancel", V25, "cancel/while-sampling:*")
class CancelsTaskByNotification(OneTool):
    def on_send(self, message):
        if dig(message, "params", "task") is not None:
            self.creating = message["id"]
        elif message.get("method") == "tasks/cancel":
            message.clear()
            message |= notification(CANCELLED, {"requestId": self.creating})


@fault("task.related", V25, "control/sampling:*")
class SamplesForTaskWithoutNamingIt(TaskTool):
    def on_ask(self, params):
        pass
