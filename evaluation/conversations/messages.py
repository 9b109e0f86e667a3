"""A checked history, and the plain text that stands for it."""

from collections.abc import Sequence
from typing import Any

from evaluation.conversations.tool_calls import answer_text

Message = dict[str, Any]
Tool = dict[str, Any]

SYSTEM_ROLES = ("system", "developer")
ROLES = (*SYSTEM_ROLES, "user", "assistant", "tool")
NO_TOOL = "none"  # as an expected_tool: the right answer calls none


def content_of(message: Message) -> str:
    content = message.get("content") or message.get("refusal") or ""
    return content if isinstance(content, str) else "\n".join(part["text"] for part in content)


def last_user_turn(messages: Sequence[Message]) -> str:
    return next((content_of(each) for each in reversed(messages) if each["role"] == "user"), "")


def plain_text(messages: Sequence[Message]) -> str:
    """A prompt's `text`. It is in the prompt's hash, so this layout must not change."""
    return "\n\n".join(
        f"{each['role'].title()}: {answer_text(content_of(each), each.get('tool_calls') or ())}"
        for each in messages
    )


def tool_schemas(tools: Sequence[Tool]) -> dict[str, dict[str, Any]]:
    """By name, the JSON Schema of each tool's arguments."""
    return {each["function"]["name"]: each["function"].get("parameters") or {} for each in tools}
