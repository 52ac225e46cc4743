"""A stand-in for an OpenAI-compatible endpoint on loopback, which says, or fails to say, what a test tells it to."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "an-invented-key"
STALL, TRICKLE, HANG_UP = object(), object(), object()


def completion(text, finish_reason="stop"):
    return json.dumps({"choices": [{"message": {"content": text}, "finish_reason": finish_reason}]}).encode()


class Model(ThreadingHTTPServer):
    """`reply` is the model's words, a raw body, a status, or one of the ways to fail above."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.requests, self.keys, self.released = "NONE", [], [], threading.Event()
        url = f"http://127.0.0.1:{self.server_port}/v1"
        self.settings = {"llm_url": url, "llm_model": "stand-in", "llm_key": KEY}

    @property
    def seen(self):
        return json.dumps(self.requests, ensure_ascii=False)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model, reply = self.server, self.server.reply
        model.keys.append(self.headers["Authorization"])
        model.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if reply is STALL:
            model.released.wait()
        if reply in (STALL, HANG_UP):
            return
        self.send_response(404 if self.path != "/v1/chat/completions" else reply if isinstance(reply, int) else 200)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        with suppress(ConnectionError):
            while reply is TRICKLE and not model.released.wait(0.02):
                self.wfile.write(b" ")
            refusal = f"Wrong key: {KEY}".encode()  # as some providers do
            self.wfile.write(
                completion(reply) if isinstance(reply, str) else reply if isinstance(reply, bytes) else refusal
            )

    def log_message(self, *_):
        pass


@contextmanager
def running_model():
    with Model() as model:
        threading.Thread(target=model.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield model
        finally:
            model.released.set()
            model.shutdown()
