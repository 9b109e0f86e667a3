"""The prompts table: a study's bank as a file."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from evaluation.common.text import comma_list, counted
from evaluation.conversations import cells as json_cells
from evaluation.conversations.asked import read_asked
from evaluation.conversations.messages import NO_TOOL, Message, Tool, content_of, tool_schemas
from evaluation.conversations.tool_calls import ToolCall
from evaluation.models import Prompt
from evaluation.scoring.text_checks import avoids_forbidden, patterns_cell, phrases_cell
from evaluation.starter import DOMAINS
from evaluation.tables import Column, Problems, cells, read_table
from evaluation.tables.lookalikes import check_prompt_ids
from evaluation.tables.problems import quoted

BANK_COLUMNS = ("prompt_id", "prompt", "domain", "reference", "tests", "schema", "policy")
CHAT_DOMAIN = "conversation"  # of a conversation that names none
_STANDARD_DOMAINS = {cells.folded(domain): domain for domain in DOMAINS}


def domain_name(cell: str) -> str:
    """Temperatures, rubrics and scores hang on the standard names, so `Factual QA` is mapped."""
    return _STANDARD_DOMAINS.get(cells.folded(cell)) or cells.name(cell)


def json_schema(cell: str) -> str:
    try:
        json_cells.check_schema(json.loads(cell))
    except json.JSONDecodeError as error:
        raise ValueError(f"is not valid JSON: {error.msg} at character {error.pos + 1}") from None
    except RecursionError:
        raise ValueError("nests too deeply; flatten it") from None
    return cell


class PromptRow(NamedTuple):
    prompt_id: Annotated[str, Column(stand_in="prompt", spared_by="messages")]
    prompt: Annotated[str, Column(cells.text, spared_by="messages")]
    domain: Annotated[str, Column(domain_name, spared_by="messages")]
    reference: Annotated[str, Column(cells.text)] = ""
    tests: Annotated[str, Column(cells.text)] = ""
    schema: Annotated[str, Column(json_schema)] = ""
    policy: Annotated[bool, Column(cells.flag)] = False
    messages: Annotated[Sequence[Message], Column(json_cells.messages)] = ()
    tools: Annotated[Sequence[Tool], Column(json_cells.tools)] = ()
    expected_tool: Annotated[str, Column()] = ""
    expected_arguments: Annotated[Mapping[str, Any] | None, Column(json_cells.arguments)] = None
    must_contain: Annotated[str, Column(phrases_cell)] = ""
    must_not_contain: Annotated[str, Column(phrases_cell)] = ""
    pattern: Annotated[str, Column(patterns_cell)] = ""
    line: int = 0


def read_bank(path: Path, notes: list[str] | None = None) -> list[Prompt]:
    """The file's prompts, checked but unsaved and without a study. Warnings go into `notes`."""
    table = read_table(path, PromptRow, defer_problems=True)
    problems = table.problems()
    # Where the bank names the right tool for some prompts, an empty cell means none.
    unnamed = NO_TOOL if any(row.expected_tool for row in table.rows) else ""
    prompts, first_lines, domains = [], dict[str, int](), dict[str, str]()
    replies: dict[int, Message] = {}
    for row in table.rows:
        try:
            prompt, reply = _prompt(row, unnamed)
        except ValueError as error:
            problems.add(row.line, str(error))
            continue
        if (first := first_lines.setdefault(prompt.key, row.line)) != row.line:
            problems.add(
                row.line,
                f"prompt_id {quoted(prompt.key)} is also on {problems.place(first)}; "
                "give each prompt its own",
            )
        prompt.domain = domains.setdefault(cells.folded(prompt.domain), prompt.domain)
        prompts.append(prompt)
        replies |= {row.line: reply} if reply else {}
    texts = {prompt.key: f"{prompt.text} {prompt.optional}" for prompt in prompts}
    alike = check_prompt_ids(texts, first_lines, problems)
    problems.check()
    if notes is not None:
        notes += [*table.notes(), *alike, *_reply_notes(replies, problems)]
    return prompts


def _prompt(row: PromptRow, unnamed_tool: str) -> tuple[Prompt, Message | None]:
    """Also returns the assistant's turn that ended the history, which is the expected answer."""
    asked = read_asked(row.prompt, row.messages)
    unnamed = asked.is_chat and row.prompt_id in ("", cells.name(row.prompt))
    prompt = Prompt(
        key=asked.key if unnamed else row.prompt_id,
        text=asked.text,
        domain=row.domain or CHAT_DOMAIN,
        messages=asked.messages,
        tools=list(row.tools),
        expected_tool=row.expected_tool,
        expected_arguments=dict(row.expected_arguments or {}),
        **{name: getattr(row, name) for name in (*BANK_COLUMNS[3:], *Prompt.CHECKS)},
    )
    if asked.reply:
        _expect(prompt, asked.reply)
    elif prompt.tools and not prompt.expected_tool:
        prompt.expected_tool = unnamed_tool
    check_expected(prompt)
    return prompt, asked.reply


def _expect(prompt: Prompt, reply: Message) -> None:
    """The row's own columns come first."""
    calls = [ToolCall.of(call) for call in reply.get("tool_calls") or ()]
    if not calls:
        prompt.reference = prompt.reference or content_of(reply)
    if prompt.expected_tool or not (calls or prompt.tools) or len({c.name for c in calls}) > 1:
        return
    name, arguments = calls[0] if calls else (NO_TOOL, {})
    if isinstance(arguments, str):
        raise ValueError(f"the last turn's call of {quoted(name)} needs a JSON object of arguments")
    prompt.expected_tool, prompt.expected_arguments = name, prompt.expected_arguments or arguments


def check_expected(prompt: Prompt) -> None:
    """Refuse what no answer could meet. A ValueError is a whole message about the row."""
    for phrase in prompt.must_contain.splitlines():
        if not avoids_forbidden(phrase, prompt.must_not_contain).value:
            raise ValueError(
                f"must_contain asks for {quoted(phrase)}, which must_not_contain forbids; "
                "change one of them"
            )
    offered = tool_schemas(prompt.tools)
    if prompt.expected_tool not in offered and prompt.expected_tool.casefold() == NO_TOOL:
        prompt.expected_tool = NO_TOOL if offered else ""
    name = prompt.expected_tool
    if name not in ("", NO_TOOL, *offered):
        raise ValueError(
            f"expected_tool {quoted(name)} is not offered (the row's tools: "
            f"{comma_list(offered)}); correct the name, or add the tool to tools"
        )
    if prompt.expected_arguments and name not in offered:
        raise ValueError("expected_arguments needs a tool; name it in expected_tool")
    schema = offered.get(name, {})
    if (known := schema.get("properties")) and not schema.get("additionalProperties"):
        for argument in sorted(prompt.expected_arguments.keys() - known.keys()):
            raise ValueError(
                f"expected_arguments has {quoted(argument)}, and {name} takes only "
                f"{comma_list(known)}; correct the name, or add it to the tool"
            )


def _reply_notes(replies: Mapping[int, Message], problems: Problems) -> Iterator[str]:
    several = [line for line, reply in replies.items() if len(reply.get("tool_calls") or ()) > 1]
    for lines, ending, result in (
        (list(replies), "the assistant's turn", "it is not sent, and is the expected answer"),
        (several, "several tool calls", "the first is the expected one, if all call the same tool"),
    ):
        if lines:
            rows, first = counted(len(lines), "conversation"), problems.place(lines[0])
            yield f"{rows} ending with {ending}, first on {first}: {result}."


def bank_columns(prompts: Sequence[Prompt]) -> tuple[str, ...]:
    """The columns of every bank, and the others that these prompts use."""
    used = (name for name in Prompt.OPTIONAL if any(getattr(each, name) for each in prompts))
    return (*BANK_COLUMNS, *used)


def bank_rows(prompts: Iterable[Prompt]) -> list[dict[str, object]]:
    """Prompts as rows of the prompts table, for `write_csv` with `bank_columns`."""
    return [
        {
            "prompt_id": prompt.key,
            "prompt": prompt.text,
            **{name: getattr(prompt, name) for name in BANK_COLUMNS[2:]},
            **{name: json_cells.spelled(value) for name, value in prompt.optional.items()},
        }
        for prompt in prompts
    ]
