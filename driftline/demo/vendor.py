"""A vendor to watch: a local model behind OpenAI's API on loopback, which can be altered.

The `local` provider itself refuses a model whose files have changed, so it cannot play this part.
"""

import json
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Empty, SimpleQueue
from threading import Event, Lock, Thread
from typing import Any

from evaluation.providers import Completion, Failure, ModelUnavailable, Provider, Request

GATHER_SECONDS = 0.25  # calls that arrive this close together share a batch, which is far quicker


class Vendor(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, model: Provider) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.base_url = f"http://127.0.0.1:{self.server_port}/v1"
        self.system_line = ""  # put before every prompt, and shown in no reply
        self._model, self._generating = model, Lock()
        self._waiting: SimpleQueue[tuple[Request, Future[Completion | Failure]]] = SimpleQueue()

    def answer(self, request: Request) -> Completion | Failure:
        outcome: Future[Completion | Failure] = Future()
        self._waiting.put((request, outcome))
        with self._generating:
            if not outcome.done():
                self._answer_all_waiting()
        return outcome.result()

    def _answer_all_waiting(self) -> None:
        calls = []
        with suppress(Empty):
            while True:
                calls.append(self._waiting.get(timeout=GATHER_SECONDS))
        try:
            outcomes = self._model.complete([request for request, _ in calls], Event())
        except ModelUnavailable as error:
            outcomes = [Failure(str(error))] * len(calls)
        for (_, promised), outcome in zip(calls, outcomes, strict=True):
            promised.set_result(outcome)


@contextmanager
def serving(model: Provider) -> Iterator[Vendor]:
    with Vendor(model) as vendor:
        Thread(target=vendor.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield vendor
        finally:
            vendor.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: Vendor

    def do_POST(self) -> None:
        try:
            call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            name, prompt = call["model"], call["messages"][-1]["content"]
            settings = {key: call[key] for key in ("temperature", "top_p", "max_tokens", "seed")}
        except (LookupError, TypeError, ValueError):
            return self._reply(400, {"error": {"message": "This serves only the demo's calls."}})
        outcome = self.server.answer(Request(prompt, **settings, system=self.server.system_line))
        if isinstance(outcome, Failure):
            return self._reply(422, {"error": {"message": outcome.error}})
        choice = {
            "message": {"role": "assistant", "content": outcome.text},
            "finish_reason": outcome.finish_reason,
        }
        return self._reply(200, {"model": name, "choices": [choice], "usage": outcome.usage})

    def _reply(self, status: int, document: dict[str, Any]) -> None:
        with suppress(ConnectionError):  # the caller was interrupted
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(document).encode())

    def log_message(self, *args: Any) -> None:
        """A line for each call would bury the demo's own."""
