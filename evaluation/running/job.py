"""What a caller hands to the runner."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from evaluation.design.model_specs import ModelSpec
from evaluation.models import Call
from evaluation.providers import Pins, Request
from evaluation.running.spending import Budget

UNFINISHED = (Call.Status.PENDING, Call.Status.FAILED)


@dataclass
class Job:
    """One model's share of the work."""

    spec: ModelSpec
    units: QuerySet[Any]  # of a subclass of Call; finished ones are left alone
    request_for: Callable[[Any], Request]
    pinned: Pins
    save_pins: Callable[[Pins], object]  # called with the first answers that rest on new pins
    budget: Budget | None = None
    batch_of: Callable[[Any], str] = lambda _: ""  # units that differ in it never share a batch
    neighbours: Sequence[ModelSpec] = ()  # models whose rate limits apply if they share a service

    def request(self, unit: Any) -> Request:
        """As it is sent, with the model's own system text."""
        return self.request_for(unit).with_system(self.spec.system)
