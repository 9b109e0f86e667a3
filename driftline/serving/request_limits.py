"""The limits on a request's size, on how often one may be sent, and on how long it waits."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from rest_framework.throttling import UserRateThrottle

from evaluation.storage.giving_way import waiting_as_site
from evaluation.storage.waiting import is_busy


class Throttle(UserRateThrottle):
    """By person where one is signed in, since an office shares its address."""

    def get_rate(self) -> str:
        return f"{settings.REQUESTS_PER_MINUTE}/minute"


class OpenLinkThrottle(Throttle):
    """By address, and tighter: anyone can have that link, and each agreement makes a rater."""

    def get_rate(self) -> str:
        return f"{max(1, settings.REQUESTS_PER_MINUTE // 5)}/minute"

    def get_cache_key(self, request: Any, view: object) -> str:
        return f"throttle_open_link_{self.get_ident(request)}"


class RequestLimits:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        length, most = request.META.get("CONTENT_LENGTH") or "0", settings.MAX_REQUEST_BYTES
        if length.isdecimal() and int(length) > most:
            return _refusal(request, 413, f"A request may hold {most // 2**10:,} KB at most.")
        with waiting_as_site():
            return self.get_response(request)

    def process_view(self, request: Any, view: object, *_: object) -> HttpResponse | None:
        # The API applies the throttle itself, once it has read the caller's token.
        is_open = request.resolver_match.view_name == "ratings:take_part"
        throttle = OpenLinkThrottle() if is_open else Throttle()
        if hasattr(view, "cls") or throttle.allow_request(request, None):  # type: ignore[arg-type]
            return None
        refusal = _refusal(request, 429, "Too many requests. Wait a minute, then try again.")
        refusal["Retry-After"] = 1 + int(throttle.wait() or 0)
        return refusal

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not is_busy(error):
            return None
        refusal = _refusal(request, 503, "The site is busy storing data. Try again in a moment.")
        refusal["Retry-After"] = 5
        return refusal


def _refusal(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=status)
    return HttpResponse(message, status=status, content_type="text/plain; charset=utf-8")
