"""What a table's row asks: a plain prompt, or a conversation."""

import hashlib
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from evaluation.conversations import cells
from evaluation.conversations.messages import Message, content_of, last_user_turn, plain_text

_STARTS_AS_HISTORY = re.compile(r"""\s*(?:\[\s*\{|\{\s*["'](?:messages|role)["']\s*:)""")
_A_ROLE = re.compile(r"""["']role["']\s*:\s*["'](?:system|user|assistant|human)["']""", re.I)
_A_CONTENT = re.compile(r"""["'](?:content|parts)["']\s*:""")


class Asked(NamedTuple):
    text: str
    messages: list[Message]  # empty for one user turn, which is a plain prompt
    reply: Message | None = None  # the assistant's turn with which the given history ended
    is_chat: bool = False  # whether it was given as messages

    @property
    def key(self) -> str:
        """For a row without a prompt_id. It stays the same when rows are moved."""
        return f"chat-{hashlib.sha256(self.text.encode()).hexdigest()[:10]}"


def read_asked(prompt: str, messages: Sequence[Message]) -> Asked:
    """From the cells of both columns. A ValueError is a whole message about the row."""
    if not messages and is_pasted_history(prompt):
        prompt, messages = "", _pasted(prompt)
    if not messages:
        if not prompt.strip():
            raise ValueError("prompt is empty; fill it in")
        return Asked(prompt, [])
    history = list(messages)
    reply = history.pop() if history[-1]["role"] == "assistant" else None
    if history[-1]["role"] == "assistant":
        raise ValueError("messages ends with two turns of the assistant; join them, or remove one")
    question = last_user_turn(history)
    if history == [{"role": "user", "content": question}] and not is_pasted_history(question):
        asked = Asked(question, [], reply, is_chat=True)
    else:
        asked = Asked(plain_text(history), history, reply, is_chat=True)
    repeats = ("", asked.text, *(content_of(each) for each in history if each["role"] == "user"))
    if prompt.split() not in [each.split() for each in repeats]:
        raise ValueError(
            "prompt and messages say different things, and only one can be sent; add the prompt "
            "to messages as a user turn, and leave its own cell empty"
        )
    return asked


def is_pasted_history(text: str) -> bool:
    """A list of messages with words after it is a prompt about that list."""
    if not (_STARTS_AS_HISTORY.match(text) and _A_ROLE.search(text) and _A_CONTENT.search(text)):
        return False
    with suppress(ValueError, RecursionError):
        return json.JSONDecoder().raw_decode(text.strip())[1] == len(text.strip())
    return True


def _pasted(prompt: str) -> list[Message]:
    try:
        value = cells.json_value(prompt)
        if isinstance(value, dict) and "messages" in value:
            if others := sorted(value.keys() - {"messages"}):
                raise ValueError(f"also holds {others[0]!r}; keep only the list of messages here")
            value = value["messages"]
        return cells.checked_history([value] if isinstance(value, dict) else value)
    except ValueError as error:
        raise ValueError(f"prompt looks like a list of messages, but it {error}") from None
