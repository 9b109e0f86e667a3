"""From a request to the tokens that a local model reads, through its own chat template."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Literal

from jinja2 import TemplateError

from evaluation.providers.interface import ModelUnavailable, Request

_TODAY = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")
_PROBE = "a-question-to-find-again"


@dataclass(frozen=True)
class Prompt:
    tokens: list[int]
    system_role: Literal["kept", "prepended"] | None  # None: the request has no system text
    opens_reasoning: bool


def fix_date(tokenizer: Any, day: date) -> bool:
    """Write `day` where the template asks for today, which would change the prompt each week."""
    if not tokenizer.chat_template:
        return False
    tokenizer.chat_template, places = _TODAY.subn(
        lambda call: json.dumps(day.strftime(call[2])), tokenizer.get_chat_template()
    )
    return places > 0


def refuse_unread(tokenizer: Any, arguments: Mapping[str, Any]) -> None:
    """A template ignores what it does not know, and the record would show it as applied."""
    template = tokenizer.get_chat_template() if tokenizer.chat_template else ""
    if unread := sorted(arguments.keys() - set(re.findall(r"\w+", template))):
        lack = f"Its chat template does not read {', '.join(unread)}"
        raise ModelUnavailable(
            f"{lack if template else 'It has no chat template'}. "
            "Correct or remove its template_arguments."
        )


def to_prompt(tokenizer: Any, request: Request, arguments: Mapping[str, Any]) -> Prompt:
    def apply(messages: list[Any]) -> str:
        return tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, tokenize=False, **arguments
        )

    def render(request: Request) -> str:
        if not tokenizer.chat_template:
            return request.prompt
        # Some multimodal templates read only a list of parts, and leave plain text out.
        for form in (list, _in_parts):
            if _PROBE in apply(form([{"role": "user", "content": _PROBE}])):
                return apply(form(request.messages))
        raise ModelUnavailable("Its chat template leaves out the user's message. Correct it.")

    role: Literal["kept", "prepended"] | None = None
    text = ""
    if request.system:
        # A template may reject the role with an error, or leave the message out without one.
        with suppress(TemplateError):
            text = render(request)
        system = request.system.strip()
        role = "kept" if text.count(system) > request.prompt.count(system) else "prepended"
    if role != "kept":
        joined = f"{request.system}\n\n{request.prompt}" if role else request.prompt
        text = render(replace(request, system="", prompt=joined))
    # A template writes its own special tokens; adding more would double the BOS.
    tokens = tokenizer.encode(text, add_special_tokens=not tokenizer.chat_template)
    return Prompt(tokens, role, bool(tokenizer.chat_template) and text.rstrip().endswith("<think>"))


def _in_parts(messages: list[Any]) -> list[Any]:
    return [each | {"content": [{"type": "text", "text": each["content"]}]} for each in messages]
