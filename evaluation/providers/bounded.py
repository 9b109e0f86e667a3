"""An HTTP client that no service can hold up, or fill the memory of."""

import ssl
import time
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

import httpx2

LARGEST_REPLY_MB = 16  # room for a few thousand tokens, each with 20 probabilities


class ReplyTooLarge(httpx2.RequestError):
    pass


class BoundedClient(httpx2.Client):
    """The read timeout covers the whole exchange: httpx starts it anew with each byte."""

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        seconds = request.extensions["timeout"]["read"]
        deadline = time.monotonic() + seconds
        outcomes: SimpleQueue[httpx2.Response | Exception] = SimpleQueue()

        def exchange() -> None:
            try:
                outcomes.put(self._receive(request, options, deadline))
            except Exception as error:  # raised below, in the caller's thread
                outcomes.put(error)

        # A blocked read cannot be interrupted, so it is left to end by itself in a thread.
        Thread(target=exchange, daemon=True).start()
        try:
            outcome = outcomes.get(timeout=seconds)
        except Empty:
            raise httpx2.ReadTimeout("timed out", request=request) from None
        if isinstance(outcome, ssl.SSLError):  # httpx lets some through as they are
            raise httpx2.ReadError(str(outcome), request=request)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _receive(
        self, request: httpx2.Request, options: dict[str, Any], deadline: float
    ) -> httpx2.Response:
        options["stream"] = True
        response = super().send(request, **options)
        body = bytearray()
        try:
            for chunk in response.iter_bytes():  # unpacked, so that gzip hides no size
                body += chunk
                if len(body) > LARGEST_REPLY_MB * 10**6:
                    raise ReplyTooLarge(f"The reply is over the limit of {LARGEST_REPLY_MB} MB.")
                if time.monotonic() > deadline:
                    raise httpx2.ReadTimeout("timed out", request=request)
        finally:
            response.close()
        headers = response.headers.copy()
        headers.pop("content-encoding", None)
        return httpx2.Response(
            response.status_code, headers=headers, content=bytes(body), request=request
        )
