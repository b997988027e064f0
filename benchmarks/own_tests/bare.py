"""The requests of with_fixture.py, but for its GET stream, on httpx alone."""

import json
import os

import httpx
import pytest

URL, VERSION = os.environ["URL"], "2025-11-25"
GREETING = {
    "protocolVersion": VERSION,
    "capabilities": {"sampling": {}},
    "clientInfo": {"name": "bare", "version": "1"},
}
CALL = {"name": "test_sampling", "arguments": {"prompt": "Hello."}}


def message(**members):
    return {"jsonrpc": "2.0", **members}


@pytest.mark.parametrize("number", range(int(os.environ["TESTS"])))
def test_sampling(number):
    result = {"role": "assistant", "content": {"type": "text", "text": f"Answer {number}."}, "model": "m"}
    with httpx.Client(headers={"accept": "application/json, text/event-stream"}, verify=False) as http:
        opened = http.post(URL, json=message(id=1, method="initialize", params=GREETING))
        http.headers.update({"mcp-session-id": opened.headers["mcp-session-id"], "mcp-protocol-version": VERSION})
        http.post(URL, json=message(method="notifications/initialized"))
        http.post(URL, json=message(id=2, method="tools/list"))
        with http.stream("POST", URL, json=message(id=3, method="tools/call", params=CALL)) as stream:
            events = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data: {"))
            http.post(URL, json=message(id=next(events)["id"], result=result))
            [answer] = events
        http.post(URL, json=message(id=4, method="tools/list"))
        http.delete(URL)
    assert f"Answer {number}." in answer["result"]["content"][0]["text"]
