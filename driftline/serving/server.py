"""Serving the site with waitress."""

import logging
import os
import signal
import socket
import sys
from typing import Any

from django.conf import settings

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
