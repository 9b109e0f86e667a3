"""Where a response says that it is giving its answer."""

import json
import re
from typing import NamedTuple

from evaluation.scoring.json_text import is_json_structure, unfenced

MAX_MARKS = 20  # the last ones; more would make a response that repeats itself slow to read

_MARK = re.compile(
    r"""
      \\(?:boxed|fbox)\ ?(?=\{)(?P<box>)
    | <(?:final_?)?answer>(?P<tagged>[^<]*+)
    | (?P<label>
        (?<![a-z])answer["'*_]{0,2}(?:\ ?[:=]|\ ?$) | 答案[是为:]
      | ^\#{4}(?=\ ?-?[\d.,/]+\ ?$)
    )
    | \b(?:answer|(?:correct|best)\ (?:option|choice))\ (?:is|would\ be|should\ be)\b:?
    | \b(?:actually|wait|correction|sorry)[,:]\ (?:it['’]s|it\ is|it\ should\ be|i\ mean)\b
    | \bI\ (?:choose|pick|select)\b
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_RETRACTION = re.compile(
    r"\b(?:(?:wait|no|hmm|oops|sorry|actually)\W{1,3}(?:that|this)(?:['’]s| is| was) "
    r"(?:wrong|incorrect|not right)|I made (?:an error|a mistake)|correction:)",
    re.IGNORECASE,
)
_ANSWER_KEYS = ("finalanswer", "answer", "result", "label", "choice", "total", "value")
_REMARK_KEYS = ("confidence", "explanation", "reason", "reasoning", "steps", "unit", "units")
_SENTENCE_END = re.compile(r"\n|(?<=[.!?。])(?<!approx\.)(?<!i\.e\.) ")


class Statement(NamedTuple):
    text: str
    is_binding: bool  # "Answer: none" takes back what came before; "the answer is right" does not


def statements(text: str) -> list[Statement]:
    """What follows each mark of an answer, the last first."""
    found = []
    marks = list(_MARK.finditer(text))[-MAX_MARKS:]
    for mark in reversed([each for each in marks if not _is_supposed(text, each)] or marks):
        if mark["box"] is not None:
            found.append(Statement(_boxes(text, mark), True))
        elif stated := (mark["tagged"] or text[mark.end() :]).strip():
            found.append(Statement(stated, bool(mark["label"] or mark["tagged"])))
    return found


def after_retraction(text: str) -> str:
    """What follows the last "Wait, that is wrong"; empty where nothing is taken back."""
    _, *later = _RETRACTION.split(text)
    return later[-1].lstrip(" .,:!\n") if later else ""


def without_json(text: str) -> str:
    """A JSON object as the line `Answer: VALUE`, where one of its keys is plainly the answer."""
    prose, fence, block = text.rpartition("```json")
    if prose.strip() and is_json_structure(fence + block):
        return prose + without_json(fence + block)
    if not is_json_structure(text):
        return text
    document = json.loads(unfenced(text), parse_int=str, parse_float=str)
    if not isinstance(document, dict):
        return text
    fields = {re.sub(r"[\W_]", "", key.lower()): value for key, value in document.items()}
    keys = [key for key in _ANSWER_KEYS if key in fields][:1]
    keys = keys or [key for key in fields if key not in _REMARK_KEYS]
    if len(keys) != 1:
        return text
    value = fields[keys[0]]
    return without_json(json.dumps(value)) if isinstance(value, dict) else f"Answer: {value}"


def sentences(text: str) -> list[str]:
    return [each.strip() for each in _SENTENCE_END.split(text) if each.strip()]


def _is_supposed(text: str, mark: re.Match[str]) -> bool:
    """As in "If you meant 5 rows, the answer would be 35"."""
    before = _SENTENCE_END.split(text[max(0, mark.start() - 200) : mark.start()])[-1]
    return "would" in mark[0] and bool(re.search(r"(?i)\b(?:if|otherwise)\b", before))


def _boxes(text: str, mark: re.Match[str]) -> str:
    """The inside of a box, with that of a box just before it which is offered as well."""
    inside = _braced(text[mark.end() :])
    before = text[max(0, mark.start() - 200) : mark.start()]
    other = re.search(r"\\boxed(\{.*\})[ ,$\\]*(or|and)[ $\\]*$", before)
    return f"{_braced(other[1])} {other[2]} {inside}" if other else inside


def _braced(text: str) -> str:
    depth = 0
    for brace in re.finditer("[{}]", text):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return text[1 : brace.start()]
    return text[1:]
