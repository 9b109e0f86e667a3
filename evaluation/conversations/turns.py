"""A history and its tools for reading. It is an allow-list: no id and no other key gets through."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evaluation.conversations.messages import SYSTEM_ROLES, Message, Tool, content_of
from evaluation.conversations.tool_calls import ToolCall, answer_text


class Turn(NamedTuple):
    role: str  # system, user, assistant or tool
    speaker: str
    text: str  # an assistant's has its tool calls as lines, like an answer's


class OfferedTool(NamedTuple):
    name: str
    description: str
    parameters: str  # the JSON Schema


class Transcript(NamedTuple):
    """What a model was asked. A plain prompt is one turn of the user."""

    turns: list[Turn]
    tools: list[OfferedTool]

    @classmethod
    def of(cls, text: str, messages: Sequence[Message], tools: Sequence[Tool]) -> "Transcript":
        turns = list(_turns(messages)) or [Turn("user", "User", text)]
        return cls(turns, [_offered(tool) for tool in tools])

    @property
    def is_plain(self) -> bool:
        return not self.tools and [turn.role for turn in self.turns] == ["user"]

    @property
    def text(self) -> str:
        if self.is_plain:
            return self.turns[0].text
        offers = [" ".join(filter(None, ("Tool on offer:", *tool))) for tool in self.tools]
        return "\n\n".join([*offers, *(f"{turn.speaker}: {turn.text}" for turn in self.turns)])


def _turns(messages: Sequence[Message]) -> Iterator[Turn]:
    called: dict[object, str] = {}
    for message in messages:
        role = "system" if message["role"] in SYSTEM_ROLES else message["role"]
        speaker, text = role.title(), content_of(message)
        if role == "assistant":
            calls = message.get("tool_calls") or ()
            called |= {call.get("id"): ToolCall.of(call).name for call in calls}
            text = answer_text(text, calls)
        elif role == "tool":
            speaker = f"Result of {called.get(message.get('tool_call_id')) or 'a tool'}"
        yield Turn(role, speaker, text)


def _offered(tool: Tool) -> OfferedTool:
    function = tool["function"]
    schema = function.get("parameters")
    parameters = json.dumps(schema, ensure_ascii=False) if schema else ""
    return OfferedTool(function["name"], str(function.get("description") or ""), parameters)
