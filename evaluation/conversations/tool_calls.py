"""Tool calls as part of an answer's text.

An answer's text is its content, then a line for each call, without the call's random id. So all
that compares, masks, searches or exports text covers the calls, and `split_answer` undoes it.
"""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

MARK = "[tool call]"
_LINE = re.compile(re.escape(MARK) + r" (\S*) ([{\"].*)")
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")


class ToolCall(NamedTuple):
    name: str
    arguments: dict[str, Any] | str  # a string where the model wrote no JSON object

    @classmethod
    def of(cls, call: Mapping[str, Any]) -> "ToolCall":
        """From an entry of `tool_calls`, trusting nothing about its shape."""
        inner = call.get("function") or call.get("custom")
        inner = inner if isinstance(inner, dict) else call
        given = inner.get("arguments", inner.get("parameters", inner.get("input")))
        return cls(str(inner.get("name") or ""), _arguments(given))

    @property
    def arguments_json(self) -> str:
        spelled = json.dumps(self.arguments, sort_keys=True, ensure_ascii=False)
        return _HALF_A_PAIR.sub("\ufffd", spelled)

    @property
    def line(self) -> str:
        name = re.sub(r"\s", lambda space: quote(space[0]), self.name)
        return f"{MARK} {name} {self.arguments_json}"

    def as_entry(self) -> dict[str, Any]:
        """As in OpenAI's `tool_calls`, without an id."""
        arguments = self.arguments if isinstance(self.arguments, str) else self.arguments_json
        return {"type": "function", "function": {"name": self.name, "arguments": arguments}}


class Answer(NamedTuple):
    content: str
    calls: list[ToolCall]


def answer_text(content: str, tool_calls: Sequence[Mapping[str, Any]]) -> str:
    """Content that only looks like a call gets a backslash, so that it is never scored as one."""
    before, newline, last = content.rpartition("\n")
    if _call_on(last):
        content = f"{before}{newline}\\{last}"
    lines = "\n".join(ToolCall.of(call).line for call in tool_calls)
    return f"{content}\n\n{lines}" if content.strip() and lines else lines or content


def split_answer(text: str) -> Answer:
    """What the model said, and the tools that it called."""
    if MARK not in text:
        return Answer(text, [])
    lines, calls = text.split("\n"), []
    while lines and (call := _call_on(lines[-1])):
        calls.append(call)
        lines.pop()
    content = "\n".join(lines)
    return Answer(re.sub(r"\r?\n\r?\Z", "", content) if calls else text, calls[::-1])


def _call_on(line: str) -> ToolCall | None:
    if not (found := _LINE.fullmatch(line)):
        return None
    try:
        return ToolCall(found[1], json.loads(found[2]))
    except (ValueError, RecursionError):
        return None


def _arguments(given: object) -> dict[str, Any] | str:
    text = given if isinstance(given, str) else "" if given is None else json.dumps(given)
    try:
        value = json.loads(text.strip() or "{}")
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        return text
    return value if isinstance(value, dict) else text
