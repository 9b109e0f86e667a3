"""Serving the site with waitress."""

import logging
import os
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings

from driftline.config.address import SERVED_AT
from evaluation.common.errors import UserError


def listen(host: str, port: int) -> socket.socket:
    """Claim the address first, so that links are printed only for a port that is ours."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise UserError(
            f"Cannot listen on {host}:{port}: {error}. Choose another --port."
        ) from None


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def links_leading_to(listener: socket.socket) -> Iterator[None]:
    """Meanwhile the links of this process and of other commands use the listener's port."""
    if os.environ.get("DRIFTLINE_URL"):
        yield
        return
    host = "[::1]" if listener.family == socket.AF_INET6 else "127.0.0.1"  # no other is allowed
    before, record = settings.SITE_URL, settings.DATA_FOLDER / SERVED_AT
    settings.SITE_URL = f"http://{host}:{listener.getsockname()[1]}"
    record.write_text(settings.SITE_URL)
    try:
        yield
    finally:
        settings.SITE_URL = before
        record.unlink(missing_ok=True)


def serve(listener: socket.socket) -> None:
    """Serve until Ctrl-C or SIGTERM."""
    import waitress

    from driftline.wsgi import application

    # waitress finishes the requests in hand on SystemExit.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    proxy: dict[str, Any] = {}
    if settings.BEHIND_PROXY:
        proxy = {
            "trusted_proxy": os.environ.get("DRIFTLINE_PROXY") or "127.0.0.1",
            "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto",
        }
    waitress.serve(
        application,
        sockets=[listener],
        ident="Driftline",
        connection_limit=500,
        # Above the site's limit, whose refusal is clearer. Past this one, nothing is even read.
        max_request_body_size=8 * settings.MAX_REQUEST_BYTES,
        **proxy,
    )
