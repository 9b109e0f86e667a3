"""Conversations and tool calls as safe HTML. `static/ratings/transcript.css` lays them out."""

import json
from collections.abc import Callable, Iterator, Sequence

from evaluation.common.text import counted
from evaluation.conversations.tool_calls import ToolCall, split_answer
from evaluation.conversations.turns import OfferedTool, Transcript, Turn
from ratings.rendering.plain import as_typed, plain

Format = Callable[[str], str]  # from a text to safe HTML
LONGEST_OPEN = 600  # characters. A longer system turn is folded, so that the question is in view.


def prompt_html(asked: Transcript, formatted: Format = plain) -> str:
    if asked.is_plain:
        return formatted(asked.text)
    turns = "".join(
        _turn(turn, f"{place} of {len(asked.turns)}", formatted)
        for place, turn in enumerate(asked.turns, 1)
    )
    return f'<div class="transcript">{_offers(asked.tools)}{turns}</div>'


def answer_html(text: str, formatted: Format = plain) -> str:
    content, calls = split_answer(text)
    return (formatted(content) if content.strip() or not calls else "") + calls_html(calls)


def calls_html(
    calls: Sequence[ToolCall], others: Sequence[ToolCall] | None = None, tag: str = "ins"
) -> str:
    """Given another answer's calls, a name or an argument that those lack is set in `tag`."""
    lines = {call.line for call in calls}
    unmatched = [other for other in others or () if other.line not in lines]
    laid_out = []
    for call in calls:
        same = others is None or call.line in (other.line for other in others)
        like = call if same else next((each for each in unmatched if each.name == call.name), None)
        if like and not same:
            unmatched.remove(like)
        laid_out.append(_call(call, like, tag))
    return "".join(laid_out)


def _call(call: ToolCall, like: ToolCall | None, tag: str) -> str:
    def marked(text: str, same: bool) -> str:
        return as_typed(text) if same else f"<{tag}>{as_typed(text)}</{tag}>"

    shared = dict(_arguments(like)) if like else {}
    rows = "".join(
        f"<div><dt>{marked(key, key in shared)}</dt>"
        f'<dd dir="auto">{marked(value, shared.get(key) == value)}</dd></div>'
        for key, value in _arguments(call)
    )
    note = "" if rows else " with no arguments"
    if isinstance(call.arguments, str):
        note = " with arguments that are no JSON object"
    name = f"<code>{marked(call.name, like is not None)}</code>"
    return f'<div class="call"><div>Calls {name}{note}</div>{rows and f"<dl>{rows}</dl>"}</div>'


def _arguments(call: ToolCall) -> Iterator[tuple[str, str]]:
    if isinstance(call.arguments, str):
        yield "as written", call.arguments
        return
    for key, value in call.arguments.items():
        # A text keeps its quotation marks, which tell "17" from 17.
        yield key, f'"{value}"' if isinstance(value, str) else _json(value)


def _json(value: object) -> str:
    line = json.dumps(value, ensure_ascii=False)
    return line if len(line) <= 60 else json.dumps(value, ensure_ascii=False, indent=2)


def _turn(turn: Turn, place: str, formatted: Format) -> str:
    speaker = as_typed(turn.speaker)
    if turn.role == "assistant":
        said = answer_html(turn.text, formatted)
    else:
        said = plain(turn.text) if turn.role == "tool" else formatted(turn.text)
    if turn.role == "system" and len(turn.text) > LONGEST_OPEN:
        return _folded(f"{speaker}: {counted(len(turn.text), 'character')}", said)
    heading = f'<div class="speaker">{speaker} <span class="place">{place}</span></div>'
    return f'<div class="turn {turn.role}">{heading}{said}</div>'


def _offers(tools: Sequence[OfferedTool]) -> str:
    if not tools:
        return ""
    names = ", ".join(f"<code>{as_typed(tool.name)}</code>" for tool in tools)
    described = "".join(
        f'<div class="offer"><code>{as_typed(tool.name)}</code> {as_typed(tool.description)}'
        f'<pre dir="ltr">{as_typed(_json(json.loads(tool.parameters or "{}")))}</pre></div>'
        for tool in tools
    )
    return _folded(f"Tools on offer: {names}", described)


def _folded(summary: str, body: str) -> str:
    return f'<details class="turn"><summary class="speaker">{summary}</summary>{body}</details>'
