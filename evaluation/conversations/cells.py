"""Parsers of the cells that hold JSON. A ValueError finishes the sentence "COLUMN 'value' ..."."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from evaluation.conversations.messages import NO_TOOL, ROLES, Message, Tool, content_of
from evaluation.conversations.tool_calls import ToolCall

_A_TURN = '{"role": "user", "content": "Hello"}'
_A_TOOL = '{"type": "function", "function": {"name": "NAME", "parameters": {"type": "object"}}}'
_A_CALL = '{"id": "1", "type": "function", "function": {"name": "NAME", "arguments": "{}"}}'
_TOOL_NAME = re.compile(r"[\w.:-]{1,128}", re.ASCII)


def json_value(cell: str) -> Any:
    """JSON, or Python's spelling of it, which is what pandas writes for a list."""
    try:
        try:
            value = json.loads(cell)
        except json.JSONDecodeError as error:
            value = _python_value(cell, error)
        spelled = json.dumps(value, allow_nan=False, ensure_ascii=False)
    except RecursionError:
        raise ValueError("nests too deeply; flatten it") from None
    if re.search(r"[\ud800-\udfff]|(?<!\\)(?:\\\\)*+\\u0000", spelled):
        raise ValueError("holds a NUL or half a surrogate pair; remove that \\u escape")
    return value


def _python_value(cell: str, error: json.JSONDecodeError) -> Any:
    with suppress(SyntaxError, ValueError, TypeError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if isinstance(value := ast.literal_eval(cell.strip()), list | dict):
            return json.loads(json.dumps(value))
    raise ValueError(f"is not valid JSON: {error.msg} at character {error.pos + 1}; correct it")


def check_schema(schema: object) -> None:
    from jsonschema import Draft202012Validator, SchemaError
    from jsonschema.validators import validator_for

    if not isinstance(schema, dict) or not isinstance(schema.get("$schema", ""), str):
        raise ValueError('is not a JSON Schema; write an object such as {"type": "array"}')
    try:
        validator_for(schema, Draft202012Validator).check_schema(schema)
    except SchemaError as error:
        raise ValueError(f"is not a JSON Schema: at {error.json_path}, {error.message}") from None
    except RecursionError:
        raise ValueError("nests too deeply; flatten it") from None


def arguments(cell: str) -> dict[str, Any]:
    if not isinstance(value := json_value(cell), dict):
        raise ValueError('is not a JSON object; write one such as {"order_id": "A17"}')
    return value


def tools(cell: str) -> list[Tool]:
    offered = _objects(_listed(cell), "tools", _A_TOOL)
    names = set()
    for number, tool in enumerate(offered, 1):
        function = tool.get("function")
        if tool.get("type") != "function" or not isinstance(function, dict):
            raise ValueError(f"has a tool {number} in another format; write it as {_A_TOOL}")
        name = function.get("name")
        if not isinstance(name, str) or not _TOOL_NAME.fullmatch(name) or name == NO_TOOL:
            raise ValueError(
                f"has no usable name for tool {number}; use letters, digits, _ and -, and a "
                f"word other than {NO_TOOL!r}"
            )
        if name in names:
            raise ValueError(f"offers {name!r} twice; remove or rename one")
        names.add(name)
        try:
            check_schema(function.get("parameters", {}))
        except ValueError as error:
            raise ValueError(f"gives {name!r} a `parameters` that {error}; correct it") from None
    return offered


def tool_calls(cell: str) -> list[dict[str, Any]]:
    calls = _objects(_listed(cell), "tool calls", _A_CALL)
    if not all(ToolCall.of(call).name for call in calls):
        raise ValueError(f"has a call without a name; write it as {_A_CALL}")
    return calls


def messages(cell: str) -> list[Message]:
    return checked_history(_listed(cell))


def checked_history(value: object) -> list[Message]:
    """The history as it is sent. It may end with the assistant's turn, and its calls unanswered."""
    history = _objects(value, "messages", _A_TURN)
    waiting: list[str] = []  # the ids of calls that have no result yet
    for number, message in enumerate(history, 1):
        try:
            _check_turn(message, waiting, is_last=number == len(history))
        except ValueError as error:
            raise ValueError(f"has a fault in message {number}: {error}") from None
    if history and all(each["role"] != "user" for each in history):
        raise ValueError(f"has no user turn; add one, such as {_A_TURN}")
    if waiting and history[-1]["role"] == "tool":
        raise ValueError(f"has no result for the call {waiting[0]!r}; add a tool turn for it")
    return history


def _check_turn(message: Message, waiting: list[str], *, is_last: bool) -> None:
    role = message.get("role")
    role = message["role"] = role.strip().lower() if isinstance(role, str) else role
    if role not in ROLES:
        said = "it has no role" if role is None else f"the role {role!r:.40} is unknown"
        raise ValueError(f"{said}; use system, user, assistant or tool")
    message.pop("weight", None)  # it steers fine-tuning, and a service refuses it
    _check_content(message)
    if role == "tool":
        if message.get("tool_call_id") not in waiting:
            raise ValueError(
                "its tool_call_id is not that of an unanswered call in the assistant's turn before "
                "it; give it the id of the call that it answers"
            )
        waiting.remove(message["tool_call_id"])
    elif waiting:
        raise ValueError(f"the call {waiting[0]!r} before it has no result; add a tool turn for it")
    calls = message.get("tool_calls") or []
    if not (calls or content_of(message).strip() or (role == "tool" and "content" in message)):
        raise ValueError("it has no content; fill it in, or remove the message")
    if calls and (role != "assistant" or not isinstance(calls, list)):
        raise ValueError("tool_calls must be a list, in an assistant's turn; move or remove it")
    for call in calls:
        function = call.get("function") if isinstance(call, dict) else None
        named = isinstance(function, dict) and isinstance(function.get("name"), str)
        if not named or not (is_last or isinstance(call.get("id"), str)):
            raise ValueError(f"a tool call lacks its id or name; write it as {_A_CALL}")
        call.setdefault("type", "function")
        if not isinstance(given := call["function"].get("arguments"), str):
            call["function"]["arguments"] = json.dumps(given or {}, ensure_ascii=False)
        waiting.append(call.get("id"))


def _check_content(message: Message) -> None:
    content = message.get("content") or message.get("refusal")
    parts = content if isinstance(content, list) else [{"text": "" if content is None else content}]
    if not all(isinstance(part, dict) and isinstance(part.get("text"), str) for part in parts):
        raise ValueError(
            "its content is not text; put it in quotes, and leave out images, sound and files"
        )


def _listed(cell: str) -> object:
    """A JSON list of texts arrives as its lines, and its user wrote no invalid JSON."""
    return json_value(cell) if re.match(r'\s*[\[{("]', cell) else cell


def _objects(value: object, what: str, example: str) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        raise ValueError(f"is not a list of {what}; write one such as [{example}]")
    return value


def spelled(value: object) -> str:
    """The cell for a value: text as it is, and anything else as JSON."""
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False) if value else ""
