"""A bare replay: the cases' messages go to a client, with no pytest, recording or judging.

Usage: replay.py LAUNCHES.json COMMAND...

It shares only the stdio relay with the kit, so that the kit's own wire code is part of what is measured against it.
"""

import asyncio
import itertools
import json
import os
import sys

INFO = {"name": "replay", "version": "1"}
FRESH = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
RESULTS = {
    "initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": INFO},
    "server/discover": FRESH | {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}},
    "tools/list": FRESH | {"tools": [{"name": "next", "inputSchema": {"type": "object"}}]},
}


def dumps(**members):
    return json.dumps({"jsonrpc": "2.0", **members}).encode()


class Replay:
    """A case is a list of rounds, and a round a list of (params, the model's answer)."""

    def __init__(self, launch):
        self.modern = launch["revision"] != "2025-11-25"
        self.cases = iter(launch["cases"])
        self.rounds, self.answers, self.due, self.call = [], [], 0, None
        self.ids = itertools.count(1000)

    def receive(self, message, send):
        """`send(data, last)` answers on the message's own stream."""
        if "method" not in message:
            self.due -= 1
            if not self.due:
                self.advance("more")
        elif message["method"] == "tools/call":
            self.call = message["id"], send
            if message["params"].keys() & {"inputResponses", "requestState"}:
                self.advance("more")
            else:
                self.rounds = next(self.cases, [])
                self.advance("done")
        elif "id" in message:
            send(dumps(id=message["id"], result=RESULTS.get(message["method"], {})), last=True)

    def advance(self, ending):
        call_id, send = self.call
        if not self.rounds:
            result = {"resultType": "complete", "content": [{"type": "text", "text": ending}]}
            return send(dumps(id=call_id, result=result), last=True)
        asks = self.rounds.pop(0)
        requests = [{"method": "sampling/createMessage"} | ({"params": params} if params else {}) for params, _ in asks]
        self.answers, self.due = [answer for _, answer in asks], len(asks)
        if self.modern:
            result = {"resultType": "input_required", "inputRequests": dict(enumerate(requests)), "requestState": "s"}
            return send(dumps(id=call_id, result=result), last=True)
        for request in requests:
            send(dumps(id=next(self.ids), **request), last=False)
        return None

    async def serve_stdio(self, reader, writer):
        await reader.readline()
        async for line in reader:
            self.receive(json.loads(line), lambda data, last: writer.write(data + b"\n"))

    async def serve_http(self, reader, writer):
        def respond(status, body=b""):
            head = f"HTTP/1.1 {status} -\r\ncontent-type: application/json\r\ncontent-length: {len(body)}\r\n\r\n"
            writer.write(head.encode() + body)

        def send(data, last):
            nonlocal streaming
            if last and not streaming:
                return respond(200, data)
            head = b"HTTP/1.1 200 -\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"
            event = b"data: " + data + b"\n\n"
            writer.write(head * (not streaming) + b"%x\r\n%s\r\n" % (len(event), event) + b"0\r\n\r\n" * last)
            streaming = True
            return None

        while start := await reader.readline():
            head, streaming = (await reader.readuntil(b"\r\n\r\n")).lower(), False
            body = await reader.readexactly(int((head.partition(b"content-length:")[2].split() or [0])[0]))
            if not start.startswith(b"POST"):
                respond(405)
            elif b"/model" in start:
                respond(200, json.dumps(self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]).encode())
            else:
                if not (message := json.loads(body)).keys() >= {"method", "id"}:
                    respond(202)
                self.receive(message, send)


async def play(launch, relay, command):
    replay = Replay(launch)
    servers = [
        await asyncio.start_server(each, "127.0.0.1", limit=2**24) for each in (replay.serve_http, replay.serve_stdio)
    ]
    http, stdio = (server.sockets[0].getsockname()[1] for server in servers)
    where = {"http": {"url": f"http://127.0.0.1:{http}/mcp"}, "stdio": {"command": [*relay, str(stdio), "-"]}}
    context = {"capabilities": launch["capabilities"], "model": f"http://127.0.0.1:{http}/model", "maxCalls": 1000}
    variables = {
        "MCP_CONFORMANCE_PROTOCOL_VERSION": launch["revision"],
        "MCP_CONFORMANCE_CONTEXT": json.dumps(context | where[launch["transport"]]),
    }
    client = await asyncio.create_subprocess_exec(
        *command, env=os.environ | variables, stderr=asyncio.subprocess.DEVNULL
    )
    if await client.wait() != 77 and next(replay.cases, None):
        raise SystemExit(f"The client left cases unplayed on {launch['revision']}")
    for server in servers:
        server.close()


async def main():
    with open(sys.argv[1]) as file:
        plan = json.load(file)
    for launch in plan["launches"]:
        await play(launch, plan["relay"], sys.argv[2:])


if __name__ == "__main__":
    asyncio.run(main())
