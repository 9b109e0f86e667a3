"""Requests and tokens a minute. Calls are spaced evenly, since services also limit bursts."""

import hashlib
import time
from collections.abc import Iterable

from evaluation.design.model_specs import ModelSpec
from evaluation.design.remote_specs import RemoteSpec
from evaluation.models import ServicePace
from evaluation.providers import Request
from evaluation.running.costs import likely_input
from evaluation.running.statements import changed, value_of

MINUTE = 60.0

_TAKE = (
    "UPDATE evaluation_servicepace SET free_at = %s "
    "WHERE service = %s AND (free_at <= %s OR free_at > %s)"
)
_FREE_AT = "SELECT free_at FROM evaluation_servicepace WHERE service = %s"


class Pace:
    """The lowest limits that any model states for one address and key."""

    def __init__(self, spec: RemoteSpec, neighbours: Iterable[ModelSpec]) -> None:
        self.service = _service_of(spec)
        services = [other for other in (spec, *neighbours) if isinstance(other, RemoteSpec)]
        sharing = [other for other in services if _service_of(other) == self.service]
        self._requests = min(filter(None, (s.requests_per_minute for s in sharing)), default=0)
        self._tokens = min(filter(None, (s.tokens_per_minute for s in sharing)), default=0)
        if self._requests or self._tokens:
            ServicePace.objects.get_or_create(service=self.service)

    def take_turn(self, request: Request) -> float:
        """0 if the call may begin now, and counts it. Otherwise, the seconds until it may."""
        rates = [self._requests] if self._requests else []
        if self._tokens:  # services count max_tokens against the limit, used or not
            rates.append(max(1, self._tokens // (likely_input(request) + request.max_tokens)))
        if not rates:
            return 0
        now = time.time()
        # No turn lasts over a minute, so one that ends much later means a clock was set back.
        if changed(_TAKE, now + MINUTE / min(rates), self.service, now, now + 2 * MINUTE):
            return 0
        return max(value_of(_FREE_AT, self.service) - now, 0.001)


def _service_of(spec: RemoteSpec) -> str:
    return hashlib.sha256(" ".join([spec.address, *spec.variables]).encode()).hexdigest()
