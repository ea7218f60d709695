"""OpenAI's Responses API and the Gemini API on the loopback address, answering "ok" to everything."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_MESSAGE = {
    "type": "message",
    "role": "assistant",
    "id": "m1",
    "content": [{"type": "output_text", "text": "ok"}],
}
_RESPONSES = [
    {"type": "response.created", "response": {"id": "r1"}},
    {"type": "response.output_item.done", "item": _MESSAGE},
    {"type": "response.completed", "response": {"id": "r1"}},
]
_GEMINI = {"candidates": [{"content": {"role": "model", "parts": [{"text": "ok"}]}, "finishReason": "STOP"}]}


class VendorApi(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        events = _RESPONSES if self.path.endswith("/responses") else [_GEMINI]
        stream = "".join(f"data: {json.dumps(event)}\n\n" for event in events).encode()
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("content-length", str(len(stream)))
        self.end_headers()
        self.wfile.write(stream)
