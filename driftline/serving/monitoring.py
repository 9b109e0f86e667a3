"""What an operator watches: a health route, and a log line for each request."""

import logging
import time
from collections.abc import Callable

from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse

HEALTH_PATHS = ("/health/", "/health")
log = logging.getLogger("driftline.requests")


class Monitoring:
    """First in line, so that a probe needs no host name, HTTPS or session."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.path in HEALTH_PATHS:
            return _health()
        started = time.perf_counter()
        response = self.get_response(request)
        # The route's pattern, never the path: an invitation's path signs its holder in.
        route = f"/{request.resolver_match.route}" if request.resolver_match else "-"
        level = logging.WARNING if response.status_code >= 429 else logging.INFO
        milliseconds = 1000 * (time.perf_counter() - started)
        log.log(
            level, "%s %s %d %.0f ms", request.method, route, response.status_code, milliseconds
        )
        return response


def _health() -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM django_migrations LIMIT 1")
        status, code = "ok", 200
    except Error as error:
        log.error("The database does not answer: %s", error)
        status, code = "no database", 503
    return JsonResponse({"status": status}, status=code, headers={"Cache-Control": "no-store"})
