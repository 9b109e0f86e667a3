"""What a provider is asked, and the three ways in which it can reply."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from threading import Event
from typing import Any, Protocol

from evaluation.common.errors import UserError
from evaluation.conversations.messages import Message, Tool

Pins = dict[str, Any]


@dataclass(frozen=True)
class Request:
    prompt: str  # with a history, its last user turn
    temperature: float
    top_p: float
    max_tokens: int
    seed: int
    system: str = ""
    top_logprobs: int = 0  # how many of the likeliest tokens to report at each position
    # Given the answer so far, without reasoning: can more text no longer matter? A local model
    # then ends with the finish reason "settled". A service always answers in full.
    settled: Callable[[str], bool] | None = None
    history: Sequence[Message] = ()  # a conversation, sent in place of `prompt`
    tools: Sequence[Tool] = ()

    @property
    def messages(self) -> list[Message]:
        system = [{"role": "system", "content": self.system}] if self.system else []
        return [*system, *(self.history or [{"role": "user", "content": self.prompt}])]

    @property
    def sent_text(self) -> str:
        """All that the model reads, for judging its size."""
        parts = (json.dumps(each, ensure_ascii=False) for each in (*self.history, *self.tools))
        return "".join([self.system, "" if self.history else self.prompt, *parts])

    def with_system(self, text: str) -> "Request":
        """With a model's own system text before all else."""
        return replace(self, system="\n\n".join(filter(None, [text, self.system])))


@dataclass(frozen=True, kw_only=True)
class Completion:
    """The model's reply, be it a refusal. The fields are those of `evaluation.models.Call`."""

    text: str
    reasoning: str
    raw_text: str
    requested_model: str
    returned_model: str
    parameters: dict[str, Any]
    called_at: datetime
    finish_reason: str
    usage: dict[str, Any]
    latency_seconds: float
    fingerprint: str = ""
    logprobs: list[dict[str, Any]] = field(default_factory=list)
    attempts: int = 1
    tool_calls: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Failure:
    """No reply to this request. Others may still get one."""

    error: str
    attempts: int = 1
    transient: bool = False  # the service's fault, not this request's


class ModelUnavailable(UserError):
    """No request to this model can succeed until the user acts."""


class Attempts:
    """Follows a call's attempts, so that the caller can limit and count them. This one does not."""

    def reply_lost(self) -> None:
        """The latest attempt brought no answer, and may be billed all the same."""

    def may_retry(self) -> bool:
        """Blocks until another attempt may begin. False: none may."""
        return True


UNWATCHED = Attempts()


class Provider(Protocol):
    pinned: Pins  # what later runs must repeat, to be comparable with this one
    concurrency: int  # batches at a time

    def batches(self, requests: Sequence[Request]) -> list[list[int]]:
        """The indices of the requests, grouped and ordered as they are to be completed."""

    def complete(
        self, batch: Sequence[Request], stop: Event, attempts: Attempts = UNWATCHED
    ) -> list[Completion | Failure]:
        """One outcome per request. Begins no new attempt once `stop` is set."""

    def close(self) -> None:
        """Give back connections or memory."""
