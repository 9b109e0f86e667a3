"""The `openai` provider: any service that speaks OpenAI's chat completions.

OpenAI's SDK is of no use here: it retries an empty quota, and its parser lets through bodies that
are no completion.
"""

import os
from datetime import date, datetime
from typing import Any
from urllib.parse import quote

import httpx2

from evaluation.design.model_specs import OpenAISpec
from evaluation.providers.bounded import BoundedClient
from evaluation.providers.faults import Fault
from evaluation.providers.interface import Attempts, Request
from evaluation.providers.remote import RemoteProvider
from evaluation.providers.replies import Reply, read_body, read_reply
from evaluation.providers.web import CONNECT_SECONDS, no_reply, unanswered

LOOK_UP_SECONDS = 5
_ACCOUNT_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


class ServiceProvider(RemoteProvider[OpenAISpec]):
    def __init__(self, spec: OpenAISpec) -> None:
        super().__init__(spec)
        self._client = BoundedClient(
            base_url=spec.base_url,
            params=spec.extra_query,
            headers=self._headers(),
            timeout=httpx2.Timeout(spec.timeout_seconds, connect=CONNECT_SECONDS),
            # A redirect would carry the prompt, and any key in a header of its own, elsewhere.
            follow_redirects=False,
            limits=httpx2.Limits(max_connections=None),
        )
        self._url = self._client.build_request("POST", "/chat/completions").url  # parsed once

    def close(self) -> None:
        self._client.close()

    def shutdown_date(self) -> date | None:
        """The day announced for the model's end, if any. Raises LookupError where unknown."""
        try:
            path = f"/models/{quote(self._spec.model, safe='')}"
            response = self._client.get(path, timeout=LOOK_UP_SECONDS).raise_for_status()
            announced = read_body(response.text, self._keys)["shutdown_date"]
            return None if announced is None else datetime.fromisoformat(announced).date()
        except (httpx2.HTTPError, TypeError, ValueError):
            raise LookupError(self._spec.model) from None

    def _headers(self) -> httpx2.Headers:
        headers = httpx2.Headers({"Accept": "application/json", "User-Agent": "driftline"})
        if self._spec.is_openai_itself:  # the account is not for other hosts to see
            for name, variable in _ACCOUNT_HEADERS.items():
                if value := os.environ.get(variable):
                    headers[name] = value
        headers.update(self._keys.headers)
        return headers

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
            response = self._client.post(self._url, json=body)
        except httpx2.HTTPError as error:
            return no_reply(error, self._spec.base_url, attempts)
        document = read_body(response.text, self._keys)
        if response.is_success and (reply := read_reply(document)):
            return reply
        return unanswered(response, document, self._spec, parameters, attempts)
