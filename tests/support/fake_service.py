"""A real OpenAI-compatible server on loopback, which answers and fails as a test tells it to.

    with FakeService() as service:
        service.script = [error(500), "An answer."]  # the next replies, in order
        service.answer = lambda call: call.prompt.upper()  # every other reply
        study_file += service.toml("service-a")

A reply is a text, or a `Reply` from one of the functions below.
"""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


@dataclass
class Call:
    path: str
    headers: Message
    body: dict
    received_at: float = field(default_factory=time.monotonic)

    @property
    def model(self):
        return self.body["model"]

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]


@dataclass
class Reply:
    body: dict | str | bytes
    status: int = 200
    headers: dict = field(default_factory=dict)
    drip: str = ""  # "headers" or "body": from there on, a byte every 20 ms


HTML_PAGE = Reply("<html><body>Bad gateway</body></html>", headers={"Content-Type": "text/html"})
CUT_OFF_JSON = Reply('{"choices": [{"message": {"content": "An ans')
HANG_UP = Reply("", status=0)


def completion(content, *, finish_reason="stop", model="fake-model-2026-01-01", **message):
    message = {"role": "assistant", "content": content, **message}
    return Reply(
        {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "model": model,
            "system_fingerprint": "fp_fake",
            "choices": [{"index": 0, "finish_reason": finish_reason, "message": message}],
            "usage": {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18},
        }
    )


def with_logprobs(*positions):
    """A completion from one {token: logprob} per position, whose first token is the chosen one."""
    tops = [[{"token": t, "logprob": p} for t, p in top.items()] for top in positions]
    reply = completion("".join(top[0]["token"] for top in tops))
    content = [{**top[0], "top_logprobs": top} for top in tops]
    reply.body["choices"][0]["logprobs"] = {"content": content}
    return reply


def error(status, message="Something went wrong.", *, headers=None, **fields):
    return Reply({"error": {"message": message, **fields}}, status, headers or {})


def _toml(value):
    if not isinstance(value, dict):
        return json.dumps(value)
    return "{" + ", ".join(f'"{key}" = {_toml(item)}' for key, item in value.items()) + "}"


class FakeService:
    def __init__(self, answer=None, latency=0.0):
        self.answer = answer or (lambda call: f"An answer to: {call.prompt}")
        self.latency = latency
        self.script = []
        self.calls = []
        self.models = {}  # what GET /v1/models/ID answers; any other id gets a 404
        self.route = "/v1/chat/completions"
        self.most_at_once = 0
        self._at_once = 0
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.service = self
        self.base_url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def spec(self, name, **keys):
        """A `[[models]]` entry for this service, as a dict."""
        entry = {"provider": "openai", "model": f"{name}-id", "base_url": self.base_url}
        return {"name": name, **entry, **keys}

    def toml(self, name, **keys):
        lines = [f"{key} = {_toml(value)}" for key, value in self.spec(name, **keys).items()]
        return "\n".join(["", "[[models]]", *lines, ""])

    def reply_to(self, call):
        with self._lock:
            self.calls.append(call)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
            reply = self.script.pop(0) if self.script else None
        try:
            time.sleep(self.latency)
            reply = self.answer(call) if reply is None else reply
        finally:
            with self._lock:
                self._at_once -= 1
        if isinstance(reply, str):
            return completion(reply, model=f"{call.model}-2026-01-01")
        return reply

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        with suppress(ConnectionError, json.JSONDecodeError):  # the client may have been killed
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if urlsplit(self.path).path == self.server.service.route:
                self._send(self.server.service.reply_to(Call(self.path, self.headers, body)))
            else:
                self._send(error(404, "No such route."))

    def do_GET(self):
        model = unquote(urlsplit(self.path).path.removeprefix("/v1/models/"))
        self._send(self.server.service.models.get(model, error(404, "No such model.")))

    def _send(self, reply):
        if reply is HANG_UP:
            return
        data = reply.body if isinstance(reply.body, str | bytes) else json.dumps(reply.body)
        data = data.encode() if isinstance(data, str) else data
        if reply.drip:
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + (b"\r\n" if reply.drip == "body" else b"X: "))
            for byte in data:
                self.wfile.write(bytes([byte]))
                time.sleep(0.02)
            return
        self.send_response(reply.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(data), **reply.headers}
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
