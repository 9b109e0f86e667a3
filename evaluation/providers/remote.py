"""Attempts, pauses and outcomes, for every model that runs outside Driftline's process."""

import random
import textwrap
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import UTC, datetime
from threading import Event
from typing import Any, Generic, TypeVar

from evaluation.design.remote_specs import RemoteSpec
from evaluation.providers.faults import Fault, Kind
from evaluation.providers.interface import (
    UNWATCHED,
    Attempts,
    Completion,
    Failure,
    ModelUnavailable,
    Pins,
    Request,
)
from evaluation.providers.keys import Keys
from evaluation.providers.replies import Reply
from evaluation.providers.text import split_reasoning, storable, with_tool_calls

FIRST_BACKOFF_SECONDS = 0.25
LONGEST_BACKOFF_SECONDS = 60
LONGEST_RETRY_AFTER_SECONDS = 900

Spec = TypeVar("Spec", bound=RemoteSpec)


class RemoteProvider(ABC, Generic[Spec]):
    def __init__(self, spec: Spec) -> None:
        self.pinned: Pins = {}  # a service promises nothing: its changes are what a study measures
        self.concurrency = spec.concurrency
        self._spec = spec
        self._keys = Keys(spec)

    @abstractmethod
    def _parameters(self, request: Request) -> dict[str, Any]:
        """What is sent beside the messages and tools. It is recorded with the answer."""

    @abstractmethod
    def _call(
        self, request: Request, parameters: dict[str, Any], attempts: Attempts
    ) -> Reply | Fault:
        """One attempt."""

    def batches(self, requests: Sequence[Request]) -> list[list[int]]:
        return [[index] for index in range(len(requests))]

    def complete(
        self, batch: Sequence[Request], stop: Event, attempts: Attempts = UNWATCHED
    ) -> list[Completion | Failure]:
        return [self._persist(request, stop, attempts) for request in batch]

    def _persist(self, request: Request, stop: Event, attempts: Attempts) -> Completion | Failure:
        parameters = self._parameters(request)
        for attempt in range(1, self._spec.max_attempts + 1):
            called_at, started = datetime.now(UTC), time.perf_counter()
            reply = self._call(request, parameters, attempts)
            if isinstance(reply, Reply):
                texts = split_reasoning(reply.content, reply.reasoning)
                return Completion(
                    **with_tool_calls(texts, reply.tool_calls),
                    requested_model=self._spec.model,
                    returned_model=reply.model,
                    parameters=parameters,
                    called_at=called_at,
                    finish_reason=reply.finish_reason,
                    usage=reply.usage,
                    latency_seconds=time.perf_counter() - started,
                    fingerprint=reply.fingerprint,
                    logprobs=reply.logprobs,
                    attempts=attempt,
                )
            error = self._described(reply)
            if reply.kind is Kind.REJECTED:
                return Failure(error, attempt)
            if attempt == self._spec.max_attempts or stop.wait(_pause(attempt, reply)):
                break
            if not attempts.may_retry():
                break
        return Failure(error, attempt, transient=True)

    def _described(self, fault: Fault) -> str:
        """The fault as it may be stored and shown. Raises where no retry can help any prompt."""
        detail = textwrap.shorten(self._keys.hide_in_error(storable(fault.detail[:5000])), 400)
        if fault.kind is Kind.FATAL:
            raise ModelUnavailable(f"{fault.remedy} ({detail})")
        if fault.retry_after > LONGEST_RETRY_AFTER_SECONDS:
            raise ModelUnavailable(
                f"The service asks for a pause of {fault.retry_after / 60:,.0f} minutes. "
                f"Run again after that. ({detail})"
            )
        return detail


def _pause(attempt: int, fault: Fault) -> float:
    backoff = min(FIRST_BACKOFF_SECONDS * 2 ** (attempt - 1), LONGEST_BACKOFF_SECONDS)
    return fault.retry_after + backoff * random.uniform(0.5, 1)
