"""Reading a chat completion, trusting nothing about its shape."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from evaluation.conversations.tool_calls import ToolCall
from evaluation.providers.keys import Keys
from evaluation.providers.text import storable

ABSENT_LOGPROB = -9999  # stands for "not among the likeliest", and is no probability
FILTERED, CUT_OFF = "content_filter", "length"
# Each service's words for a filter that stepped in. Gemini adds a cause: "content_filter: OTHER".
_BLOCKED = re.compile(
    r"content_filter|(image_)?(safety|prohibited_content|recitation)|blocklist|spii|model_armor"
    r"|guardrail_intervened|sensitive",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Reply:
    content: str = ""
    reasoning: str = ""
    finish_reason: str = ""
    model: str = ""
    fingerprint: str = ""
    usage: dict[str, Any] = field(default_factory=dict)
    logprobs: list[dict[str, Any]] = field(default_factory=list)
    tool_calls: list[dict[str, Any]] = field(default_factory=list)


def read_json(body: str, keys: Keys) -> Any:
    """The JSON value in a body, safe to store; None where there is none."""
    try:
        return _cleaned(json.loads(body), keys)
    except (ValueError, RecursionError):
        return None


def read_body(body: str, keys: Keys) -> dict[str, Any]:
    """The JSON object in a body, safe to store; empty where there is none."""
    document = read_json(body, keys)
    if isinstance(document, list) and document:  # how some services wrap an error
        document = document[0]
    return _object(document)


def read_reply(document: dict[str, Any]) -> Reply | None:
    """None where the document holds no finished reply."""
    choices = document.get("choices")
    choice = _object(choices[0]) if isinstance(choices, list) and choices else {}
    message = _object(choice.get("message"))
    finish_reason = _finish_reason(choice)
    content = _text(message.get("content")) or _text(message.get("refusal"))
    calls = tool_calls_in(message)
    if finish_reason == "error" or choice.get("error") or not (content or calls or finish_reason):
        return None
    if finish_reason in ("tool_calls", "function_call") and not (content or calls):
        return None
    if not message and finish_reason.lower() not in (FILTERED, CUT_OFF, "max_tokens", "refusal"):
        return None
    return Reply(
        content=content,
        reasoning=_reasoning(message),
        finish_reason=finish_reason,
        model=_text(document.get("model")),
        fingerprint=_text(document.get("system_fingerprint")),
        usage=_object(document.get("usage")),
        logprobs=[_position(at) for at in _objects(_object(choice.get("logprobs")).get("content"))],
        tool_calls=calls,
    )


def read_answer(answer: object) -> Reply | None:
    """An application's answer: a text, or an assistant message. None for anything else."""
    message = {"content": answer} if isinstance(answer, str) else _object(answer)
    content = message.get("content")
    parts = _objects(content)
    calls = tool_calls_in(message) or [part for part in parts if part.get("type") == "tool_use"]
    text = _text(content) or _text(message.get("refusal"))
    readable = isinstance(content, str) or text or (calls and isinstance(content, list | None))
    if not readable or message.get("role") not in ("assistant", None):
        return None
    if (message.get("tool_calls") and not calls) or not all(ToolCall.of(c).name for c in calls):
        return None
    return Reply(
        content=text,
        reasoning=_reasoning(message),
        finish_reason="tool_calls" if calls else "stop",
        usage=_object(message.get("usage")),
        tool_calls=calls,
    )


def _reasoning(message: dict[str, Any]) -> str:
    reasoning = _text(message.get("reasoning_content")) or _text(message.get("reasoning"))
    return reasoning or _text(message.get("content"), part="thinking")


def tool_calls_in(message: dict[str, Any]) -> list[dict[str, Any]]:
    """An assistant message's calls, or its one call in the older format."""
    older = _object(message.get("function_call"))
    calls = list(filter(None, _objects(message.get("tool_calls"))))
    return calls or ([{"type": "function", "function": older}] if older else [])


def _finish_reason(choice: dict[str, Any]) -> str:
    """A router passes on its provider's own reason beside its reading of it."""
    given, native = _text(choice.get("finish_reason")), _text(choice.get("native_finish_reason"))
    return FILTERED if _BLOCKED.match(given) or _BLOCKED.match(native) else given


def _position(chosen: dict[str, Any]) -> dict[str, Any]:
    """One generated token, and the likeliest ones in its place."""
    top: dict[str, float] = {}
    for token, logprob in _measured(_objects(chosen.get("top_logprobs"))):
        if token in top:  # two tokens of the vocabulary that read the same
            low, high = sorted((top[token], logprob))
            logprob = high + math.log1p(math.exp(low - high))
        top[token] = logprob
    # A server that reports only the chosen token offers no distribution.
    if top:
        top = dict(_measured([chosen])) | top
    return {"token": _text(chosen.get("token")), "top": top}


def _measured(entries: list[dict[str, Any]]) -> Iterator[tuple[str, float]]:
    for entry in entries:
        token, logprob = entry.get("token"), entry.get("logprob")
        is_number = isinstance(logprob, int | float) and not isinstance(logprob, bool)
        if isinstance(token, str) and is_number and ABSENT_LOGPROB < entry["logprob"] < 1:
            yield token, float(entry["logprob"])


def _objects(value: object) -> list[dict[str, Any]]:
    return [_object(item) for item in value] if isinstance(value, list) else []


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: object, part: str = "text") -> str:
    """A string, or the parts of one type in a list of typed parts."""
    if isinstance(value, list):
        return "".join(_text(_object(item).get(part)) for item in value)
    return value if isinstance(value, str) and part == "text" else ""


def _cleaned(value: Any, keys: Keys) -> Any:
    if isinstance(value, str):
        return keys.hide_in_reply(storable(value))
    if isinstance(value, list):
        return [_cleaned(item, keys) for item in value]
    if isinstance(value, dict):
        return {_cleaned(name, keys): _cleaned(item, keys) for name, item in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value
