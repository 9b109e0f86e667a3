"""Finding the tool calls in what a local model wrote, which a service would have parsed."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from evaluation.conversations.messages import Tool, tool_schemas
from evaluation.conversations.tool_calls import ToolCall
from evaluation.providers.text import AnswerFields, Texts, with_tool_calls

Schemas = Mapping[str, Mapping[str, Any]]

# Marks that are special tokens have gone by now, so a call is known by its own shape.
_MARKS = r"(?:\s|;|</?tool_calls?>|<\|(?:tool_call|python_tag)\|>|\[TOOL_CALLS\])*+"
_BETWEEN = re.compile(_MARKS)
_START = re.compile(r"\A|^(?=\S)|<tool_calls?>|<\|(?:tool_call|python_tag)\|>|\[TOOL_CALLS\]", re.M)
_NAME = re.compile(r"([\w.:-]{1,128})(\[ARGS\])?(?=\{)")
_FUNCTION = re.compile(r"<function=([^>\s]+)>(.*?)</function>", re.S)
_PARAMETER = re.compile(r"<parameter=([^>\s]+)>\n?(.*?)\n?</parameter>", re.S)


def with_written_calls(texts: Texts, tools: Sequence[Tool]) -> AnswerFields:
    """What cannot be read as a call stays text, as does all of it where no tool was offered."""
    text, schemas = texts["text"], tool_schemas(tools)
    calls: list[ToolCall] = []
    content, done = [], 0
    for start in _START.finditer(text) if tools else ():
        if start.start() < done or text.count("```", 0, start.start()) % 2:
            continue
        at = start.start()
        while found := _calls_at(text, _past_marks(text, at), schemas):
            calls += found[0]
            at = found[1]
        if at > start.start():
            content.append(text[done : start.start()].strip())
            done = _past_marks(text, at)
    if calls:
        said = "\n\n".join(filter(None, [*content, text[done:].strip()]))
        texts = Texts(text=said, reasoning=texts["reasoning"], raw_text=texts["raw_text"] or text)
    return with_tool_calls(texts, [call.as_entry() for call in calls])


def _past_marks(text: str, at: int) -> int:
    marks = _BETWEEN.match(text, at)
    return marks.end() if marks else at


def _calls_at(text: str, at: int, schemas: Schemas) -> tuple[list[ToolCall], int] | None:
    """The calls that begin here, and where they end."""
    if function := _FUNCTION.match(text, at):  # Qwen3-Coder and Llama 3.1
        name, body = function.groups()
        known = schemas.get(name, {}).get("properties", {})
        given = {key: _typed(value, known.get(key)) for key, value in _PARAMETER.findall(body)}
        return [ToolCall.of({"name": name, "arguments": given or body})], function.end()
    named = _NAME.match(text, at)  # Mistral
    try:
        value, end = json.JSONDecoder().raw_decode(text, named.end() if named else at)
    except (ValueError, RecursionError):
        return None
    if named:
        is_call = named[2] or named[1] in schemas
        return ([ToolCall.of({"name": named[1], "arguments": value})], end) if is_call else None
    entries = value if isinstance(value, list) else [value]
    if entries and all(_is_call(entry, schemas) for entry in entries):
        return list(map(ToolCall.of, entries)), end
    return None


def _is_call(entry: object, schemas: Schemas) -> bool:
    if not isinstance(entry, dict) or not isinstance(entry.get("name"), str):
        return False
    others = entry.keys() - {"name", "type", "id"}
    return others in ({"arguments"}, {"parameters"}) or (not others and entry["name"] in schemas)


def _typed(value: str, schema: object) -> object:
    """This format writes text without quotes, so only the schema tells 17 from "17"."""
    kind = schema.get("type", "") if isinstance(schema, dict) else ""
    if "string" not in kind:
        with suppress(ValueError, RecursionError):
            return json.loads(value.lower() if kind == "boolean" else value)
    return value
