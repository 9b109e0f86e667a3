"""An HTTP client that no service can hold up, or fill the memory of."""

import os
import ssl
import time
from functools import cache
from queue import Empty, SimpleQueue
from typing import Any

import httpx2

from evaluation.common.threads import DaemonThreads

LARGEST_REPLY_MB = 16  # room for a few thousand tokens, each with 20 probabilities


class ReplyTooLarge(httpx2.RequestError):
    pass


@cache
def _trusting(*_places: str | None) -> ssl.SSLContext:
    """Reading the certificates costs as much as twenty calls, so all clients share them."""
    return httpx2.create_ssl_context()


class BoundedClient(httpx2.Client):
    """The read timeout covers the whole exchange: httpx starts it anew with each byte."""

    def __init__(self, **options: Any) -> None:
        places = map(os.environ.get, ("SSL_CERT_FILE", "SSL_CERT_DIR"))
        super().__init__(verify=_trusting(*places), **options)
        self._threads = DaemonThreads()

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
        self._threads.start(exchange)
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
