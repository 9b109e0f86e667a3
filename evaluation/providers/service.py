"""The `openai` provider: any service that speaks OpenAI's chat completions."""

import random
import textwrap
import time
from collections.abc import Sequence
from datetime import UTC, date, datetime
from threading import Event
from typing import Any
from urllib.parse import quote

import httpx2
import openai

from evaluation.design.model_specs import OpenAISpec
from evaluation.providers.bounded import BoundedClient, ReplyTooLarge
from evaluation.providers.faults import Fault, Kind, read_fault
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
from evaluation.providers.replies import CUT_OFF, FILTERED, Reply, read_body, read_reply
from evaluation.providers.text import split_reasoning, storable, with_tool_calls

FIRST_BACKOFF_SECONDS = 0.25
LONGEST_BACKOFF_SECONDS = 60
LONGEST_RETRY_AFTER_SECONDS = 900
CONNECT_SECONDS = 10
LOOK_UP_SECONDS = 5
_EMPTY_RESPONSES = {Kind.FILTERED: FILTERED, Kind.CUT_OFF: CUT_OFF}


class ServiceProvider:
    def __init__(self, spec: OpenAISpec) -> None:
        self.pinned: Pins = {}  # a service promises nothing: its changes are what a study measures
        self.concurrency = spec.concurrency
        self._spec = spec
        self._keys = Keys(spec)
        self._client = openai.OpenAI(
            api_key="sent as a header",  # without one the SDK would read OPENAI_API_KEY
            base_url=spec.base_url,
            timeout=httpx2.Timeout(spec.timeout_seconds, connect=CONNECT_SECONDS),
            max_retries=0,  # the SDK retries an empty quota, and gives up on a long Retry-After
            default_query=spec.extra_query,
            # A redirect would carry the prompt, and any key in a header of its own, elsewhere.
            http_client=BoundedClient(
                follow_redirects=False, limits=openai.DEFAULT_CONNECTION_LIMITS
            ),
        )
        self._headers = self._own_headers()

    def batches(self, requests: Sequence[Request]) -> list[list[int]]:
        return [[index] for index in range(len(requests))]

    def complete(
        self, batch: Sequence[Request], stop: Event, attempts: Attempts = UNWATCHED
    ) -> list[Completion | Failure]:
        return [self._persist(request, stop, attempts) for request in batch]

    def close(self) -> None:
        self._client.close()

    def shutdown_date(self) -> date | None:
        """The day announced for the model's end, if any. Raises LookupError where unknown."""
        try:
            response = self._client.get(
                f"/models/{quote(self._spec.model, safe='')}",
                cast_to=httpx2.Response,
                options={"headers": self._headers, "timeout": LOOK_UP_SECONDS},
            )
            announced = read_body(response.text, self._keys)["shutdown_date"]
            return None if announced is None else datetime.fromisoformat(announced).date()
        except (openai.OpenAIError, httpx2.HTTPError, TypeError, ValueError):
            raise LookupError(self._spec.model) from None

    def _own_headers(self) -> dict[str, Any]:
        """The SDK fills headers from OPENAI_* variables, which are not for other hosts to see."""
        kept = {"accept", "content-type", "user-agent"}
        if self._spec.is_openai_itself:
            kept |= {"openai-organization", "openai-project"}
        kept |= set(map(str.lower, self._keys.headers))
        filled = ["Authorization", *self._client.default_headers]
        dropped = {name: openai.omit for name in filled if name.lower() not in kept}
        return {**dropped, **self._keys.headers}

    def _parameters(self, request: Request) -> dict[str, Any]:
        # OpenAI's newer models take only the new name; some other servers silently ignore it.
        usual = "max_completion_tokens" if self._spec.is_openai_itself else "max_tokens"
        parameters = {
            "temperature": request.temperature,
            "top_p": request.top_p,
            self._spec.max_tokens_parameter or usual: request.max_tokens,
            "seed": request.seed,
            "store": False,
        }
        if request.top_logprobs and "logprobs" not in self._spec.omit:
            parameters |= {"logprobs": True, "top_logprobs": request.top_logprobs}
        kept = {name: value for name, value in parameters.items() if name not in self._spec.omit}
        return kept | self._spec.extra_body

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

    def _call(
        self, request: Request, parameters: dict[str, Any], attempts: Attempts
    ) -> Reply | Fault:
        body = {"model": self._spec.model, "messages": request.messages, **parameters}
        if request.tools:
            body["tools"] = list(request.tools)
        try:
            # The raw response: the SDK's parser lets through bodies that are no completion.
            response = self._client.post(
                "/chat/completions",
                cast_to=httpx2.Response,
                body=body,
                options={"headers": self._headers},
            )
        except openai.APIStatusError as error:
            response = error.response
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            if not isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                attempts.reply_lost()
            cause = error.__cause__ or error
            if isinstance(cause, ReplyTooLarge):
                return Fault(Kind.REJECTED, str(cause))
            said = str(cause) or "timed out"
            return Fault(Kind.TRANSIENT, f"No reply from {self._spec.base_url}: {said}")
        document = read_body(response.text, self._keys)
        if response.is_success and (reply := read_reply(document)):
            return reply
        if response.is_success and not document.get("error"):
            attempts.reply_lost()
        fault = read_fault(response.status_code, document, response.headers, self._spec, parameters)
        ending = _EMPTY_RESPONSES.get(fault.kind)
        return Reply(finish_reason=ending) if ending else fault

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
