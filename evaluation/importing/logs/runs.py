"""A run of another tool, in the terms that all of them share."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from evaluation.conversations.cells import checked_history
from evaluation.conversations.messages import Message, plain_text


class Prompt(NamedTuple):
    key: str
    text: str = ""  # or, for a conversation:
    messages: Sequence[Message] = ()
    domain: str = ""
    reference: str = ""


@dataclass(frozen=True)
class Attempt:
    """One call of one model. A repeat is another attempt at the same prompt."""

    model: str
    prompt: Prompt
    error: str = ""  # with one, there is neither an answer nor a score
    content: str = ""
    tool_calls: Sequence[Mapping[str, Any]] = ()
    scores: Mapping[str, float | None] = field(default_factory=dict)  # None: there is no number


@dataclass(frozen=True)
class Run:
    tool: str
    source: str
    started: datetime
    attempts: Sequence[Attempt]  # a prompt's repeats are in their order
    identity: str = ""  # the same in a copy of the run, and in a second try at it
    notes: Sequence[str] = ()


def stable_key(words: str, *identity: object) -> str:
    """An id that people can read, and that stays the same when the tests change places."""
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:10]
    return "-".join([*(word[:16] for word in re.findall(r"\w+", words.lower())[:5]), digest])


def conversation(key: str, turns: Sequence[Message]) -> Prompt:
    """A history that Driftline could not send itself is kept as text."""
    history = [turn | {"content": text_of(turn.get("content"))} for turn in turns]
    with suppress(ValueError):
        if checked_history(history)[-1]["role"] != "assistant":
            return Prompt(key, messages=history)
    return Prompt(key, plain_text(history))


def text_of(content: Any) -> str:
    """Of a message's content. An image or a file leaves its kind in brackets."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else "" if content is None else spelled(content)
    return "\n".join(
        part if isinstance(part, str) else part.get("text", f"[{part.get('type', 'file')}]")
        for part in content
    )


def spelled(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
