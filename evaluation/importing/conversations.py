"""The conversations and tool calls in a table of responses."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from evaluation.conversations import cells as json_cells
from evaluation.conversations.asked import is_pasted_history, read_asked
from evaluation.conversations.messages import Message, content_of
from evaluation.conversations.tool_calls import ToolCall, answer_text, split_answer
from evaluation.importing.prompts import same_text
from evaluation.importing.response_row import ResponseRow
from evaluation.models import Prompt, Response, Study
from evaluation.tables import Problems, Table, cells
from evaluation.tables.problems import quoted


def spelled_out(study: Study, table: Table[ResponseRow]) -> Table[ResponseRow]:
    """With each conversation as its `prompt`, and each tool call in its `response`."""
    keys = dict(study.prompts.values_list("text", "key"))
    # Without these columns, the answer can only be the history's last turn.
    must_reply = bool(table.columns) and not {"response", "tool_calls"} & table.columns.keys()
    problems, rows = table.problems(), []
    for row in table.rows:
        try:
            asked, reply = _with_prompt(row, keys)
            if must_reply and not reply:
                raise ValueError(
                    "there is no answer; add a response column, or end messages with the "
                    "assistant's turn"
                )
            rows.append(_with_answer(asked, reply))
        except ValueError as error:
            problems.add(row.line, str(error))
    if len(rows) < len(table.rows):
        problems.check()
    return replace(table, rows=rows)


def _with_prompt(row: ResponseRow, keys: Mapping[str, str]) -> tuple[ResponseRow, Message | None]:
    # Release 0.1.0 stored a pasted history as text, and such a prompt stays what it is.
    if not row.messages and (row.prompt in keys or not is_pasted_history(row.prompt)):
        return row, None
    asked = read_asked(row.prompt, row.messages)
    unnamed = row.prompt_id in ("", cells.name(row.prompt))
    key = keys.get(asked.text, asked.key) if unnamed else row.prompt_id
    return row._replace(prompt_id=key, prompt=asked.text, messages=asked.messages), asked.reply


def _with_answer(row: ResponseRow, reply: Message | None) -> ResponseRow:
    text, calls = row.response, row.tool_calls
    if pasted := _pasted_reply(text):
        text, calls = content_of(pasted), calls or pasted["tool_calls"]
    if reply:
        if text.strip() and not same_text(split_answer(text).content, content_of(reply)):
            raise ValueError(
                "messages ends with an assistant's turn that is not the response; remove that "
                "turn, or leave response empty"
            )
        text = text if text.strip() else content_of(reply)
        calls = calls or reply.get("tool_calls") or ()
    content, written = split_answer(text)
    if written and calls and written != list(map(ToolCall.of, calls)):
        raise ValueError("response and tool_calls show different calls; keep one of them")
    if calls := calls or [call.as_entry() for call in written]:
        text = answer_text(content, calls)
    return row._replace(response=text, tool_calls=calls)


def _pasted_reply(text: str) -> dict[str, Any] | None:
    """An assistant's message with tool calls, as a log holds it."""
    if text.lstrip().startswith("{") and "tool_calls" in text:
        with suppress(ValueError):
            turns = [{"role": "user", "content": "?"}, json_cells.json_value(text)]
            reply = json_cells.checked_history(turns)[-1]
            return reply if reply.get("tool_calls") else None
    return None


def store_conversations(
    study: Study, answered: Sequence[tuple[int, ResponseRow]], problems: Problems
) -> None:
    """For rows that are matched to their responses, whose texts are thus known to agree."""
    rows = {pk: row for pk, row in answered if row.messages or row.tools or row.tool_calls}
    if not rows:
        return
    prompts = study.prompts.in_bulk()
    stored = Response.objects.filter(wave__study=study).values_list("pk", "prompt", "tool_calls")
    filled, called = set(), []
    for pk, prompt_id, calls in stored.iterator():
        if not (row := rows.get(pk)):
            continue
        if row.tool_calls and not calls:
            called.append(Response(pk=pk, tool_calls=list(row.tool_calls)))
        prompt = prompts[prompt_id]
        for field in ("messages", "tools"):
            given, held = list(getattr(row, field)), getattr(prompt, field)
            if given and not held and not study.design.models:
                setattr(prompt, field, given)
                filled.add(prompt)
            elif field == "tools" and given and given != held:
                problems.add(
                    row.line,
                    f"prompt {quoted(prompt.key)} already offers other tools; make them agree, "
                    "or give this one its own prompt_id",
                )
    Prompt.objects.bulk_update(filled, ["messages", "tools"], batch_size=100)
    Response.objects.bulk_update(called, ["tool_calls"], batch_size=100)
