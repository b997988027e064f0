"""A client's connection to a Streamable HTTP server."""

import asyncio
import base64
import contextlib
import ipaddress
from collections.abc import AsyncIterator, Coroutine, Mapping
from typing import Any

import httpx

from ..spec import codec
from ..spec.codec import MAX_MESSAGE, LimitError
from ..spec.protocol import META_VERSION, V25, Obj, id_key
from ..spec.values import dig
from .framing import ServerSentEvents
from .link import Receiver

_RESUMPTIONS = 100
_BRIEFLY = 0.25  # some servers send a stream's headers only with its first event


def new_client(url: str) -> httpx.AsyncClient:
    """Proxy variables apply to remote servers only. Certificates take long to load, and plain HTTP needs none."""
    parsed = httpx.URL(url)
    try:
        local = ipaddress.ip_address(parsed.host).is_loopback or parsed.host == "0.0.0.0"
    except ValueError:
        local = parsed.host == "localhost" or parsed.host.endswith(".localhost")
    transport = (
        None if not local or parsed.scheme == "https" else httpx.AsyncHTTPTransport(verify=False, limits=httpx.Limits())
    )
    return httpx.AsyncClient(timeout=None, transport=transport, trust_env=not local, limits=httpx.Limits())


class HttpLink:
    def __init__(self, receiver: Receiver, url: str, revision: str, headers: Mapping[str, str] = {}) -> None:
        self._receiver, self._url, self._revision = receiver, httpx.URL(url), revision
        self._client = new_client(url)
        self._headers = {"accept": "application/json, text/event-stream", "accept-encoding": "identity", **headers}
        self._tasks: dict[asyncio.Task[None], str | None] = {}
        self._awaited: set[str] = set()

    def send(self, message: Obj) -> "asyncio.Task[None]":
        key = id_key(message["id"]) if "method" in message and "id" in message else None
        if key:
            self._awaited.add(key)
        return self._spawn(self._post(message, key), key)

    def answered(self, request_id: Any) -> None:
        self._awaited.discard(id_key(request_id))

    def hang_up(self, request_id: Any) -> None:
        for task in [task for task, key in self._tasks.items() if key == id_key(request_id)]:
            task.cancel()

    async def listen(self) -> None:
        opened = asyncio.get_running_loop().create_future()
        await asyncio.wait(
            [opened, self._spawn(self._get(opened), None)], timeout=_BRIEFLY, return_when="FIRST_COMPLETED"
        )

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        with contextlib.suppress(httpx.HTTPError, TimeoutError):
            if "mcp-session-id" in self._headers:
                async with asyncio.timeout(1), self._request("DELETE", self._headers):
                    pass
        await self._client.aclose()

    def headers_for(self, message: Obj) -> dict[str, str]:
        headers = self._headers | {"content-type": "application/json"}
        if self._revision != V25 and "method" in message:
            version = dig(message, "params", "_meta", META_VERSION) or self._revision
            headers |= {"mcp-protocol-version": version, "mcp-method": message["method"]}
            if message["method"] == "tools/call":
                headers["mcp-name"] = header_value(message["params"]["name"])
        return headers

    def _spawn(self, work: Coroutine[Any, Any, None], key: str | None) -> "asyncio.Task[None]":
        task = asyncio.create_task(work)
        self._tasks[task] = key
        task.add_done_callback(self._tasks.pop)
        return task

    @contextlib.asynccontextmanager
    async def _request(
        self, method: str, headers: dict[str, str], body: bytes | None = None
    ) -> AsyncIterator[httpx.Response]:
        """Follows one redirect, within the origin only: the user's headers go nowhere else."""
        async with self._client.stream(method, self._url, headers=headers, content=body) as response:
            moved = response.next_request.url if response.next_request and response.status_code in (307, 308) else None
            if moved is None or (moved.scheme, moved.netloc) != (self._url.scheme, self._url.netloc):
                yield response
                return
        self._url = moved
        async with self._client.stream(method, moved, headers=headers, content=body) as response:
            yield response

    async def _post(self, message: Obj, key: str | None) -> None:
        events = ServerSentEvents()
        try:
            async with self._request("POST", self.headers_for(message), codec.encode(message)) as response:
                if message.get("method") == "initialize" and response.is_success:
                    self._headers["mcp-protocol-version"] = self._revision
                    if (session := response.headers.get("mcp-session-id", "")).isascii() and session:
                        self._headers["mcp-session-id"] = session
                body = await self._read(response, events, message if key else None)
            # In 2025-11-25 a server may close a stream early, and go on with it when the client asks.
            for _ in range(_RESUMPTIONS):
                if key not in self._awaited or events.last_id is None or self._revision != V25:
                    break
                await asyncio.sleep(events.retry_ms / 1000)
                async with self._request("GET", self._headers | {"last-event-id": events.last_id}) as resumed:
                    if not resumed.is_success:
                        break
                    await self._read(resumed, events, message)
            self._receiver.on_posted(message, response.status_code, body)
        except LimitError as error:
            self._receiver.on_limit(str(error))
        except httpx.ConnectError as error:
            self._receiver.on_lost(f"took no connection ({error})")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            self._receiver.on_posted(message, 0, f"the connection failed ({type(error).__name__}: {error})")

    async def _get(self, opened: "asyncio.Future[None]") -> None:
        try:
            async with self._request("GET", self._headers) as response:
                opened.set_result(None)
                if response.is_success and _is_stream(response):
                    await self._read_events(response, ServerSentEvents(), "get")
        except LimitError as error:
            self._receiver.on_limit(str(error))
        except (httpx.HTTPError, httpx.InvalidURL):
            pass  # a server need not offer this stream

    async def _read(self, response: httpx.Response, events: ServerSentEvents, request: Obj | None) -> str:
        if request and response.is_success and _is_stream(response):
            await self._read_events(response, events, "post")
            return "the stream ended"
        body = bytearray()
        async for chunk in response.aiter_raw():
            body += chunk
            if len(body) > MAX_MESSAGE:
                raise LimitError(codec.TOO_LARGE)
        if request and body and (_answers(bytes(body), request) if not response.is_success else _is_json(response)):
            self._receiver.on_message(bytes(body), status=response.status_code)
        if response.has_redirect_location:
            return f"a redirect to {response.headers['location']}, which is not followed"
        return body[:500].decode(errors="replace")

    async def _read_events(self, response: httpx.Response, events: ServerSentEvents, stream: str) -> None:
        async for chunk in response.aiter_raw():
            for data in events.feed(chunk):
                self._receiver.on_message(data, stream=stream, status=response.status_code)


def header_value(text: str) -> str:
    """Text as 2026-07-28 mirrors it in a header."""
    plain = text.isascii() and text.isprintable() and text == text.strip() and not text.startswith("=?base64?")
    return text if plain else f"=?base64?{base64.b64encode(text.encode(errors='replace')).decode()}?="


def _is_stream(response: httpx.Response) -> bool:
    return bool(response.headers.get("content-type", "").lower().startswith("text/event-stream"))


def _is_json(response: httpx.Response) -> bool:
    return bool(response.headers.get("content-type", "").lower().startswith("application/json"))


def _answers(body: bytes, request: Obj) -> bool:
    """Whether the body of an HTTP error is the request's JSON-RPC response, not the transport's own complaint."""
    try:
        return bool(dig(codec.decode(body), "id") == request["id"])
    except codec.JunkError:
        return False
