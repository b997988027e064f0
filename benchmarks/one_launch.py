"""Launches a client, greets it over stdio, and tells it `done`. Usage: one_launch.py CLIENT...

With no arguments it is the server that the client spawns.
"""

import json
import os
import sys

VERSION = "2025-11-25"
RESULTS = {
    "initialize": {
        "protocolVersion": VERSION,
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "a", "version": "1"},
    },
    "tools/list": {"tools": [{"name": "next", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": "done"}]},
}

if client := sys.argv[1:]:
    context = {"command": [sys.executable, "-I", "-S", __file__], "capabilities": {"sampling": {}}, "maxCalls": 1}
    contract = {"MCP_CONFORMANCE_PROTOCOL_VERSION": VERSION, "MCP_CONFORMANCE_CONTEXT": json.dumps(context)}
    os.execvpe(client[0], client, os.environ | contract)
for request in map(json.loads, sys.stdin):
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": RESULTS[request["method"]]}), flush=True)
