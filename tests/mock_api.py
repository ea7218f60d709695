"""A Messages API on the loopback address, good enough for memrato and for the real Claude Code."""

import json
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockApi:
    """`reply` is a step, or a function from a request's body to one.

    A step has `data` (the structured answer), `text`, `tool` (name and input) or `status`, and may add
    `delay`, `stop_reason` and `headers`.
    """

    def __init__(self):
        self.requests = []
        self.credentials = []  # For each request, its key or else its token.
        self.reply = {"data": {"proposals": []}}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.api = self
        self._server.handle_error = lambda *_: None  # A client that gave up waiting is expected.
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, data, **step):
        self.reply = {"data": data, **step}

    @property
    def sent(self):
        """All the text of all requests."""
        return "\n".join(map(all_text, self.requests))

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def all_text(value):
    if isinstance(value, dict):
        value = list(value.values())
    return "\n".join(map(all_text, value)) if isinstance(value, list) else str(value)


def wants_structure(body):
    """Whether a request is one of memrato's, by either backend."""
    return _has_output_tool(body) or "format" in body.get("output_config", {})


def _has_output_tool(body):
    return any(tool.get("name") == "StructuredOutput" for tool in body.get("tools", []))


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if "count_tokens" in self.path:
            return self._send(200, json.dumps({"input_tokens": 1}))
        api = self.server.api
        token = self.headers.get("authorization", "").removeprefix("Bearer ")
        api.credentials.append(self.headers.get("x-api-key") or token)
        api.requests.append(body)
        step = api.reply(body) if callable(api.reply) else api.reply
        time.sleep(step.get("delay", 0))
        if "status" in step:
            error = {
                "type": "error",
                "error": {"type": "api_error", "message": step.get("text", "mock error")},
            }
            return self._send(step["status"], json.dumps(error), step.get("headers", {}))
        message = _message(body, step)
        if not body.get("stream"):
            return self._send(200, json.dumps(message))
        stream = "".join(
            f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in _events(message)
        )
        return self._send(200, stream, {"content-type": "text/event-stream"})

    def _send(self, status, text, headers=()):
        self.send_response(status)
        data = text.encode()
        for name, value in {
            "content-type": "application/json",
            "content-length": len(data),
            **dict(headers),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)


def _message(body, step):
    tool = step.get("tool")
    if "data" in step and _has_output_tool(body):
        tool = {"name": "StructuredOutput", "input": step["data"]}
    if tool:
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", **tool}
    elif "data" in step and wants_structure(body):
        block = {"type": "text", "text": json.dumps(step["data"])}
    else:
        block = {"type": "text", "text": step.get("text", "ok")}
    return {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": [block],
        "stop_reason": step.get("stop_reason", "tool_use" if tool else "end_turn"),
        "usage": {"input_tokens": 20000, "output_tokens": 400},
    }


def _events(message):
    [block] = message["content"]
    if block["type"] == "tool_use":
        empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    else:
        empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
    return [
        {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": {**block, **empty}},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": message["stop_reason"]},
            "usage": message["usage"],
        },
        {"type": "message_stop"},
    ]
