"""The `http` provider: any endpoint that takes and returns JSON."""

from collections.abc import Iterator
from dataclasses import replace
from http.cookiejar import DefaultCookiePolicy
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

import httpx2
import jmespath

from evaluation.design import body_template
from evaluation.design.application_specs import HttpSpec
from evaluation.providers.bounded import BoundedClient
from evaluation.providers.faults import Fault, Kind
from evaluation.providers.interface import Attempts, Request
from evaluation.providers.remote import RemoteProvider
from evaluation.providers.replies import Reply, read_answer, read_json, read_reply, tool_calls_in
from evaluation.providers.web import CONNECT_SECONDS, no_reply, unanswered

FIRST_MISSES = 5  # after so many replies without one answer, the path is wrong
PATHS_SHOWN = 6


class EndpointProvider(RemoteProvider[HttpSpec]):
    def __init__(self, spec: HttpSpec) -> None:
        super().__init__(spec)
        self._path = jmespath.compile(spec.answer)
        self._has_matched, self._misses = False, 0
        self._client = BoundedClient(
            headers=self._keys.headers,
            timeout=httpx2.Timeout(spec.timeout_seconds, connect=CONNECT_SECONDS),
            follow_redirects=False,
            limits=httpx2.Limits(max_connections=None),
        )
        # A session cookie would make the calls one conversation.
        self._client.cookies.jar.set_policy(DefaultCookiePolicy(allowed_domains=[]))

    def close(self) -> None:
        self._client.close()

    def _parameters(self, request: Request) -> dict[str, Any]:
        sent = body_template.places(self._spec.body)
        return {name: getattr(request, name) for name in body_template.SETTINGS if name in sent}

    def _call(
        self, request: Request, parameters: dict[str, Any], attempts: Attempts
    ) -> Reply | Fault:
        asked = {"messages": request.messages, "tools": list(request.tools)}
        texts = {"prompt": request.prompt, "system": request.system}
        body = body_template.filled(self._spec.body, asked | texts | parameters)
        try:
            response = self._client.post(self._spec.url, json=body)
        except httpx2.HTTPError as error:
            return no_reply(error, str(urlsplit(self._spec.url).hostname), attempts)
        document = read_json(response.text, self._keys)
        fields = document if isinstance(document, dict) else {}
        if response.is_success and document is None:
            attempts.reply_lost()
            remedy = "The reply is not JSON. The endpoint must return one whole JSON document."
            return Fault(Kind.TRANSIENT, f"HTTP {response.status_code}: {remedy}")
        reply = self._answer_in(document) if response.is_success else None
        # An empty text beside an error is that error.
        if reply and (reply.content or reply.tool_calls or not fields.get("error")):
            self._has_matched = True
            return _with_details(reply, fields)
        if not response.is_success or fields.get("error"):
            return unanswered(response, fields, self._spec, parameters, attempts)
        attempts.reply_lost()
        return self._miss(document)

    def _answer_in(self, document: Any) -> Reply | None:
        try:
            reply = read_answer(self._path.search(document))
        except (ValueError, TypeError, RecursionError):  # a function met a value of another type
            return None
        if reply and not reply.tool_calls:
            text = reply.content.strip()
            if any(not text or text == said for said in _said_with_calls(document)):
                return None  # the path passes by a tool call, whose change would go unseen
        return reply

    def _miss(self, document: Any) -> Fault:
        self._misses += 1
        found = ", ".join(islice(_paths(document, ""), PATHS_SHOWN)) or "no text"
        detail = (
            f"answer = {self._spec.answer!r} matches no text or assistant message in the reply, "
            f"which has: {found}."
        )
        if list(_said_with_calls(document)):
            detail += " For a tool call, name the whole message."
        remedy = "Correct this model's answer in the study file."
        if self._has_matched or self._misses < FIRST_MISSES:
            return Fault(Kind.REJECTED, f"{detail} {remedy}")
        return Fault(Kind.FATAL, detail, remedy)


def _with_details(reply: Reply, fields: dict[str, Any]) -> Reply:
    """What a reply says of itself, where it does so in OpenAI's way."""
    if whole := read_reply(fields):
        ending = whole.finish_reason or reply.finish_reason
        reply = replace(
            reply, finish_reason=ending, model=whole.model, fingerprint=whole.fingerprint
        )
    return replace(reply, usage=usage) if isinstance(usage := fields.get("usage"), dict) else reply


def _said_with_calls(value: object) -> Iterator[str]:
    """The text, which may be empty, of each message that calls a tool."""
    if isinstance(value, dict):
        message = read_answer(value)
        if tool_calls_in(value) or (message and message.tool_calls):
            yield message.content.strip() if message else ""
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _said_with_calls(item)


def _paths(value: object, path: str) -> Iterator[str]:
    """Where the texts and messages are."""
    if read_answer(value):
        yield path or "@"
    elif isinstance(value, dict):
        for name, item in value.items():
            step = name if name.isidentifier() and name.isascii() else f'"{name}"'
            yield from _paths(item, f"{path}.{step}" if path else step)
    elif isinstance(value, list) and value:
        yield from _paths(value[0], f"{path}[0]")
