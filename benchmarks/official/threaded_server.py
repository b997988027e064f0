"""The official suite's two sampling fixtures, on the standard library alone. Usage: threaded_server.py PORT

It has a thread for each connection, and closes the connection after each response.
"""

import json
import queue
import sys
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

V25, V26 = "2025-11-25", "2026-07-28"
META = "io.modelcontextprotocol/"
INFO = {"name": "threaded-fixtures", "version": "1"}
UNCACHED = {"ttlMs": 0, "cacheScope": "private"}

sessions = {}  # the capabilities of each
answers = {}  # a queue for each sampling request that is pending


def asking(text):
    params = {"messages": [{"role": "user", "content": {"type": "text", "text": text}}], "maxTokens": 100}
    return {"method": "sampling/createMessage", "params": params}


def saying(text, **members):
    return {"result": {"content": [{"type": "text", "text": text}], **members}}


def quoting(result):
    if not isinstance(result, dict) or "content" not in result:
        return saying("Sampling failed.", isError=True)
    return saying(f"LLM response: {json.dumps(result['content'])}")


def error(code, message, **data):
    return {"error": {"code": code, "message": message, **({"data": data} if data else {})}}


def listing(name):
    return {"tools": [{"name": name, "description": "Samples.", "inputSchema": {"type": "object"}}]}


def serve_stateless(method, params):
    if (version := params["_meta"][META + "protocolVersion"]) != V26:
        return error(-32022, "Unsupported version", supported=[V26, V25], requested=version)
    if method == "server/discover":
        return {"result": {"supportedVersions": [V26, V25], "capabilities": {"tools": {}}, **UNCACHED}}
    if method == "tools/list":
        return {"result": listing("test_input_required_result_sampling") | UNCACHED}
    if "sampling" not in params["_meta"].get(META + "clientCapabilities", {}):
        return error(-32021, "The client cannot sample", requiredCapabilities={"sampling": {}})
    if not isinstance(responses := params.get("inputResponses", {}), dict):
        return error(-32602, "inputResponses must be an object")
    if "capital" in responses:
        return quoting(responses["capital"])
    return {"result": {"resultType": "input_required", "inputRequests": {"capital": asking("The capital of France?")}}}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.begin(405)

    def do_DELETE(self):
        sessions.pop(self.headers["mcp-session-id"], None)
        self.begin(200)

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["content-length"])))
        method, params = message.get("method"), message.get("params", {})
        if method is None or "id" not in message:
            answers.pop(message.get("id"), queue.Queue()).put(message)
            self.begin(202)
        elif META + "protocolVersion" in params.get("_meta", {}):
            answer = serve_stateless(method, params)
            if "result" in answer:
                answer = {"result": {"resultType": "complete", "_meta": {META + "serverInfo": INFO}} | answer["result"]}
            self.answer(message, answer, 400 if "error" in answer else 200)
        elif method == "initialize":
            sessions[session := uuid.uuid4().hex] = params["capabilities"]
            result = {"protocolVersion": V25, "capabilities": {"tools": {}}, "serverInfo": INFO}
            self.answer(message, {"result": result}, headers={"mcp-session-id": session})
        elif method != "tools/call":
            self.answer(message, {"result": listing("test_sampling") if method == "tools/list" else {}})
        elif "sampling" not in sessions[self.headers["mcp-session-id"]]:
            self.answer(message, saying("The client cannot sample.", isError=True))
        else:
            self.sample(message)

    def sample(self, call):
        answer = answers[request_id := uuid.uuid4().hex] = queue.Queue()
        self.begin(200, {"content-type": "text/event-stream"})
        self.send_event({"id": request_id} | asking(call["params"]["arguments"]["prompt"]))
        self.send_event({"id": call["id"]} | quoting(answer.get().get("result")))

    def begin(self, status, headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()

    def answer(self, request, answer, status=200, headers=None):
        self.begin(status, {"content-type": "application/json"} | (headers or {}))
        self.wfile.write(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | answer).encode())

    def send_event(self, message):
        self.wfile.write(f"data: {json.dumps({'jsonrpc': '2.0'} | message)}\n\n".encode())

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
print("listening", flush=True)
server.serve_forever()
