"""Targets that notice a second copy of themselves, or a second call, and may fail for it."""

import asyncio
import fcntl
import os
import sys
from pathlib import Path

from mcp_sampling.reference import tools

from . import client, has, server


def _is_second_copy():
    try:
        fcntl.flock(os.open("lock", os.O_CREAT | os.O_WRONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)  # held until the exit
    except OSError:
        Path("met").touch()
        return True
    return False


class Client(client.Client):
    async def connect(self):
        self.is_second = _is_second_copy()
        if self.is_second and has("never-starts"):
            os._exit(1)
        await asyncio.sleep(0.3)  # so that two launches that start together do meet
        await super().connect()

    async def sample(self, params):
        if self.is_second and has("crashes"):
            os._exit(1)
        is_dropped = has("hangs") or (has("drops") and "temperature" in params)
        return await (asyncio.Future() if self.is_second and is_dropped else super().sample(params))


class Counted(client.Client):
    """It adds a line to `launches` when it starts."""

    async def connect(self):
        with Path("launches").open("a") as launches:
            print(os.getpid(), file=launches)
        await super().connect()

    def send(self, message):
        if has("dies-of-input") and message.get("method") == "tools/call" and sys.stdin.read():
            os._exit(1)
        super().send(message)


class Unheeding(Counted):
    """It always declares the same, and has a fault in its handshake."""

    async def connect(self):
        self.capabilities = {"sampling": {}}
        await super().connect()

    def send(self, message):
        super().send(message | ({"jsonrpc": "1.0"} if message.get("method") == "initialize" else {}))


class Server(server.OneTool):
    """Its tool takes a while, so the kit has reason to overlap its calls."""

    calls = 0  # that are open in this process
    lock = asyncio.Lock()

    @classmethod
    def main(cls):
        cls.is_second = _is_second_copy()
        if cls.is_second and has("never-starts"):
            os._exit(1)
        return super().main()

    async def tool(self, sample, arguments):
        Server.calls += 1
        try:
            await asyncio.sleep(0.3)
            if has("hangs-with-a-lock"):
                async with self.lock:
                    return await tools.complete(sample, arguments)
            if Server.calls > 1:
                Path("met").touch()
            if self.is_second or Server.calls > 1:
                await self.fail(sample)
            return await tools.complete(sample, arguments)
        finally:
            Server.calls -= 1

    async def fail(self, sample):
        if has("crashes"):
            os._exit(1)
        if has("hangs"):
            await asyncio.Future()
        if has("samples-wrongly"):
            await sample(server.asking(maxTokens="many"))

    async def request(self, method, params, channel):
        answer = await super().request(method, params, channel)
        if "error" in answer and (has("hangs-on-errors") or has("hangs-with-a-lock")):
            await asyncio.Future()
        return answer
