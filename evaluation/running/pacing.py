"""Requests and tokens a minute. Calls are spaced evenly, since services also limit bursts."""

import hashlib
import time
from collections.abc import Iterable

from django.db.models import Q

from evaluation.design.model_specs import ModelSpec
from evaluation.design.remote_specs import RemoteSpec
from evaluation.models import ServicePace
from evaluation.providers import Request
from evaluation.running.costs import likely_input

MINUTE = 60.0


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
        row, now = ServicePace.objects.filter(service=self.service), time.time()
        # No turn lasts over a minute, so one that ends much later means a clock was set back.
        free = Q(free_at__lte=now) | Q(free_at__gt=now + 2 * MINUTE)
        if row.filter(free).update(free_at=now + MINUTE / min(rates)):
            return 0
        return max(row.get().free_at - now, 0.001)


def _service_of(spec: RemoteSpec) -> str:
    return hashlib.sha256(" ".join([spec.address, *spec.variables]).encode()).hexdigest()
