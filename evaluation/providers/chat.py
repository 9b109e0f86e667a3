"""From a request to the tokens that a local model reads, through its own chat template."""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any, Literal

from jinja2 import TemplateError

from evaluation.conversations.messages import SYSTEM_ROLES, Message, content_of
from evaluation.conversations.tool_calls import ToolCall
from evaluation.providers.interface import ModelUnavailable, Request

_TODAY = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")
_PROBE = "a-question-to-find-again"
_TURNS = {"system": "a system", "user": "a user", "assistant": "an assistant", "tool": "a tool"}
_OTHER_MODEL = "Use another model, or a bank that does not need this."


@dataclass(frozen=True)
class Prompt:
    tokens: list[int]
    system_role: Literal["kept", "prepended"] | None  # None: the request has no system text
    opens_reasoning: bool


def fix_date(tokenizer: Any, day: date) -> bool:
    """Write `day` where the template asks for today, which would change the prompt each week."""
    if not tokenizer.chat_template:
        return False

    def fixed(template: str) -> str:
        return _TODAY.sub(lambda call: json.dumps(day.strftime(call[2])), template)

    before = tokenizer.chat_template
    if isinstance(before, dict):  # one of them may be for tools
        tokenizer.chat_template = {name: fixed(each) for name, each in before.items()}
    else:
        tokenizer.chat_template = fixed(before)
    return bool(tokenizer.chat_template != before)


def refuse_unread(tokenizer: Any, arguments: Mapping[str, Any]) -> None:
    """A template ignores what it does not know, and the record would show it as applied."""
    template = tokenizer.get_chat_template() if tokenizer.chat_template else ""
    if unread := sorted(arguments.keys() - set(re.findall(r"\w+", template))):
        lack = f"Its chat template does not read {', '.join(unread)}"
        raise ModelUnavailable(
            f"{lack if template else 'It has no chat template'}. "
            "Correct or remove its template_arguments."
        )


def _render(tokenizer: Any, arguments: Mapping[str, Any], request: Request) -> str:
    def apply(messages: list[Any], **tools: Any) -> str:
        return tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, tokenize=False, **{**arguments, **tools}
        )

    if not tokenizer.chat_template:
        return request.prompt
    # Some multimodal templates read only a list of parts, and leave plain text out.
    for form in (list, _in_parts):
        if _PROBE in apply(form([{"role": "user", "content": _PROBE}])):
            tools = {"tools": list(request.tools)} if request.tools else {}
            return apply(form(_for_template(request.messages)), **tools)
    raise ModelUnavailable("Its chat template leaves out the user's message. Correct it.")


def to_prompt(tokenizer: Any, request: Request, arguments: Mapping[str, Any]) -> Prompt:
    render = partial(_render, tokenizer, arguments)
    role: Literal["kept", "prepended"] | None = None
    text = ""
    if request.history or request.tools:
        if not tokenizer.chat_template:
            raise ModelUnavailable(f"It has no chat template for a conversation. {_OTHER_MODEL}")
        _refuse_losses(render, request)
        text, role = render(request), "kept"
    elif request.system:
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
    if not any(each["role"] in SYSTEM_ROLES for each in request.messages):
        role = None
    return Prompt(tokens, role, bool(tokenizer.chat_template) and text.rstrip().endswith("<think>"))


def refuse_lost_system(tokenizer: Any, system: str, arguments: Mapping[str, Any]) -> None:
    """In the user's turn, a model's own system text would be another experiment."""
    request = Request(_PROBE, 0, 1, 1, 0, system)
    if system.strip() and to_prompt(tokenizer, request, arguments).system_role != "kept":
        raise ModelUnavailable(
            "It has no chat template that takes a system turn. Remove its `system`, or use "
            "a model whose template has one."
        )


def _refuse_losses(render: Callable[[Request], str], request: Request) -> None:
    """A template leaves out what it does not know, so each part is looked for by a stand-in."""
    turns, parts = [], {}
    for number, turn in enumerate(_for_template(request.messages)):
        turns.append(probe := dict(turn))
        if calls := turn.get("tool_calls"):  # the words beside a call may go, by design
            parts[name := f"probe_{number}_call"] = "an earlier tool call"
            probe["tool_calls"] = [c | {"function": c["function"] | {"name": name}} for c in calls]
        else:
            parts[content := f"probe_{number}_turn"] = f"{_TURNS[turn['role']]} turn"
            probe["content"] = content
    probed = replace(request, system="", history=turns)
    try:
        text = render(probed)
        lost = [part for stand_in, part in parts.items() if stand_in not in text]
        if request.tools and text == render(replace(probed, tools=())):
            lost.insert(0, "tools")
    except TemplateError as error:
        raise ModelUnavailable(
            f"Its chat template refuses the conversation that asks {request.prompt[:60]!r}: "
            f"{str(error).rstrip('.')}. Use another model, or change the conversation."
        ) from None
    if lost:
        raise ModelUnavailable(f"Its chat template has no place for {lost[0]}. {_OTHER_MODEL}")


def _for_template(messages: list[Message]) -> list[Message]:
    """Templates want text for content, objects for arguments, and one system turn at the top."""
    turns: list[Message] = []
    for message in messages:
        role = "system" if message["role"] in SYSTEM_ROLES else message["role"]
        turn: Message = message | {"role": role, "content": content_of(message)}
        if calls := turn.pop("tool_calls", None):
            turn["tool_calls"] = [
                call | {"function": ToolCall.of(call)._asdict()} for call in calls
            ]
        if role == "system" and [each["role"] for each in turns] == ["system"]:
            turns[0]["content"] += f"\n\n{turn['content']}"
        else:
            turns.append(turn)
    return turns


def _in_parts(messages: list[Any]) -> list[Any]:
    return [each | {"content": [{"type": "text", "text": each["content"]}]} for each in messages]
