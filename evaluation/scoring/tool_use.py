"""Scores of the tools that an answer calls."""

from collections.abc import Callable, Mapping, Sequence
from json import dumps
from typing import Any

from evaluation.conversations.tool_calls import ToolCall
from evaluation.scoring.score import NOT_APPLICABLE, Score


def right_tool(calls: Sequence[ToolCall], expected: str) -> Score:
    """Another tool beside the right one is a failure, since the application would run both."""
    if not calls:
        return Score(0, "calls no tool")
    return no_tool([call for call in calls if call.name != expected])


def no_tool(calls: Sequence[ToolCall]) -> Score:
    return Score(0, f"calls {calls[0].name}") if calls else Score(1)


def valid_arguments(
    calls: Sequence[ToolCall], schemas: Mapping[str, object], check: Callable[[str, str], Score]
) -> Score:
    """`check` takes a document and a schema. One call that fails decides, whatever the others."""
    if not calls:
        return Score(None, NOT_APPLICABLE + "calls no tool")
    scores = []
    for call in calls:
        if call.name not in schemas:
            return Score(0, f"calls {call.name}, which is not offered")
        if isinstance(call.arguments, str):
            return Score(0, f"the arguments of {call.name} are no JSON object")
        scores.append(check(call.arguments_json, dumps(schemas[call.name])))
    return min(scores, key=lambda score: (score.value != 0, score.value == 1, not score.note))


def right_arguments(calls: Sequence[ToolCall], tool: str, expected: Mapping[str, Any]) -> Score:
    """Whether a call of the tool has each expected argument. It may have others too."""
    note = f"does not call {tool}"
    for name, arguments in calls:
        if name == tool:
            given = arguments if isinstance(arguments, dict) else {}
            wrong = [k for k in expected if k not in given or not _same(given[k], expected[k])]
            if not wrong:
                return Score(1)
            note = f"{min(wrong)} is not as expected"
    return Score(0, note)


def _same(one: object, other: object) -> bool:
    """As JSON values: 2 is 2.0, but true is not 1."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    return one == other and isinstance(one, bool) == isinstance(other, bool)
