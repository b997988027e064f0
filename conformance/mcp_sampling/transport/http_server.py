"""An HTTP server on loopback, which hands each request to a function as a channel."""

import logging
import re
import socket
import sys
from collections.abc import Callable, Iterable
from typing import Any

import anyio
import uvicorn
from anyio.abc import TaskGroup

from ..protocol.codec import MAX_MESSAGE
from .channel import HttpChannel


def listen_on_loopback(port: int = 0) -> socket.socket:
    # asyncio turns Nagle's algorithm off only if the socket names its protocol.
    listening = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    if port and sys.platform != "win32":  # there it would let another process take the port
        listening.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listening.bind(("127.0.0.1", port))
    listening.listen()  # connections wait here while uvicorn starts
    return listening


def url_of(listening: socket.socket) -> str:
    return f"http://127.0.0.1:{listening.getsockname()[1]}"


async def serve_asgi(application: Any, listening: socket.socket) -> None:
    logging.getLogger("uvicorn.error").disabled = True
    config = uvicorn.Config(
        application,
        interface="asgi3",
        http="h11",  # httptools is quicker, but drops the body of a POST that offers to upgrade to HTTP/2, as Java's do
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        date_header=False,
        timeout_keep_alive=3600,
        timeout_graceful_shutdown=0,
    )
    server = uvicorn.Server(config)
    with listening:
        try:
            await server.serve([listening])
        finally:
            if server.started:
                for connection in list(server.server_state.connections):  # uvicorn leaves those with an open stream
                    connection.transport.abort()
                await server.shutdown()  # when cancelled, it closes all and returns without waiting


def joined_headers(raw: Iterable[tuple[bytes, bytes]]) -> dict[str, str]:
    """By their names in lower case."""
    headers: dict[str, str] = {}
    for name, value in ((name.decode().lower(), value.decode("latin-1")) for name, value in raw):
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers


def is_loopback(url: str) -> bool:
    return bool(re.fullmatch(r"(https?:)?//(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", url, re.IGNORECASE))


class HttpServer:
    def __init__(self, handle: Callable[[HttpChannel], None]) -> None:
        self._handle = handle

    def start(self, tasks: TaskGroup, port: int = 0) -> str:
        """Serves until `tasks` ends. Returns the server's URL."""
        return self.start_on(tasks, listen_on_loopback(port))

    def start_on(self, tasks: TaskGroup, listening: socket.socket) -> str:
        self._tasks = tasks
        tasks.start_soon(serve_asgi, self._serve, listening)
        return url_of(listening)

    async def _serve(self, scope: Any, receive: Any, send: Any) -> None:
        body, more = bytearray(), True
        while more and len(body) <= MAX_MESSAGE:
            event = await receive()
            if event["type"] != "http.request":
                return
            body += event["body"]
            more = event["more_body"]
        channel = HttpChannel(scope["method"], scope["path"], joined_headers(scope["headers"]), bytes(body))
        try:
            self._handle(channel)
        except Exception as error:  # uvicorn would hide it in a 500, and the client would get the blame
            self._tasks.start_soon(_raise, error)
            raise
        if channel.outbox.closed:
            await _write_response(channel, send)
            return
        async with anyio.create_task_group() as waiting:
            waiting.start_soon(_notice_abort, channel, receive)
            await _write_response(channel, send)
            waiting.cancel()


async def _raise(error: Exception) -> None:
    raise error


async def _write_response(channel: HttpChannel, send: Any) -> None:
    started = False

    async def write(piece: bytes) -> None:
        nonlocal started
        if not started and channel.head:
            started, (status, head) = True, channel.head
            await send({"type": "http.response.start", "status": status, "headers": list(head.items())})
        await send({"type": "http.response.body", "body": piece, "more_body": True})

    await channel.outbox.pump(write)
    if started:
        await send({"type": "http.response.body"})


async def _notice_abort(channel: HttpChannel, receive: Any) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    channel.on_abort()
    channel.outbox.close()
