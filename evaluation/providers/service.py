"""The `openai` provider: any service that speaks OpenAI's chat completions."""

from datetime import date, datetime
from typing import Any
from urllib.parse import quote

import httpx2
import openai

from evaluation.design.model_specs import OpenAISpec
from evaluation.providers.bounded import BoundedClient
from evaluation.providers.faults import Fault
from evaluation.providers.interface import Attempts, Request
from evaluation.providers.remote import RemoteProvider
from evaluation.providers.replies import Reply, read_body, read_reply
from evaluation.providers.web import CONNECT_SECONDS, no_reply, unanswered

LOOK_UP_SECONDS = 5


class ServiceProvider(RemoteProvider[OpenAISpec]):
    def __init__(self, spec: OpenAISpec) -> None:
        super().__init__(spec)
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
            return no_reply(error.__cause__ or error, self._spec.base_url, attempts)
        document = read_body(response.text, self._keys)
        if response.is_success and (reply := read_reply(document)):
            return reply
        return unanswered(response, document, self._spec, parameters, attempts)
