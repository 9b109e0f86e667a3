"""From what a model sent to what is stored and shown."""

import re
from collections.abc import Sequence
from typing import Any, TypedDict

from evaluation.conversations.tool_calls import answer_text
from evaluation.providers.marks import (
    ANY_END,
    ANY_MARK,
    END_OF_ANSWER,
    HINTS,
    MARKS,
    Mark,
    is_mentioned,
)

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# Code is matched too, so that a mark inside it stays part of the answer.
_CODE = (
    r"(?P<fence>`{3,9}|^~{3,9})(?s:.*?)(?:(?P=fence)|\Z)|(?P<ticks>``?)[^`\n]+(?P=ticks)"
    r"|(?<=\n)(?: {4}|\t)[ \t]*+</?\w+>"
)
_MARK_OF_GROUP = {f"mark{n}": mark for n, mark in enumerate(MARKS)}
_GROUPS = [
    f"(?P<{name}>{m.opens.pattern}|{m.closes.pattern})" for name, m in _MARK_OF_GROUP.items()
]
_CODE_OR_MARK = re.compile("|".join([_CODE, *_GROUPS]), re.MULTILINE)
_GAP = re.compile(r"(?:[ \t]*\r?\n)+| (?! )|")  # an answer's indentation is not part of it
_SPACE = re.compile(r"\s*")


class Texts(TypedDict):
    text: str
    reasoning: str
    raw_text: str


class AnswerFields(Texts):
    tool_calls: list[dict[str, Any]]


def with_tool_calls(texts: Texts, calls: Sequence[dict[str, Any]]) -> AnswerFields:
    """The answer's fields of a `Completion`: its text ends with a line for each call."""
    text = answer_text(texts["text"], calls)
    raw_text = texts["raw_text"] or ("" if text.startswith(texts["text"]) else texts["text"])
    return AnswerFields(
        text=text, reasoning=texts["reasoning"], raw_text=raw_text, tool_calls=list(calls)
    )


def storable(text: str) -> str:
    """Replace NUL and lone surrogates, which databases refuse, with U+FFFD."""
    return _UNSTORABLE.sub("\ufffd", text)


def split_reasoning(raw: str, reasoning_field: str = "", *, in_block: bool = False) -> Texts:
    """Part the answer from the reasoning. `in_block`: the prompt ended with an open block."""
    if not in_block and not (any(hint in raw for hint in HINTS) and ANY_MARK.search(raw)):
        return Texts(text=raw, reasoning=reasoning_field.strip(), raw_text="")
    reader = _Reader(raw, reasoning_field)
    if in_block:
        reader.read_block(0, ANY_END)
    text = reader.read_answer()
    reasoning = "\n\n".join(filter(None, map(str.strip, [reasoning_field, *reader.thoughts])))
    return Texts(text=text, reasoning=reasoning, raw_text="" if text == raw else raw)


class _Reader:
    """One pass from left to right, so that a model that repeats a mark costs no more time."""

    def __init__(self, raw: str, reasoning_field: str) -> None:
        self.thoughts: list[str] = []
        self._raw, self._field = raw, reasoning_field.strip()
        self._answer: list[str] = []
        self._at = 0  # all before this is in the thoughts or the answer
        self._next_word = self._past(_SPACE, 0)
        self._left_open: set[Mark] = set()  # in the answer, so that their ends belong there too

    def read_answer(self) -> str:
        position = self._at
        while match := _CODE_OR_MARK.search(self._raw, position):
            if mark := _MARK_OF_GROUP.get(match.lastgroup or ""):
                if mark.opens.match(self._raw, match.start()):
                    self._opening(mark, match)
                else:
                    self._lone_end(mark, match)
            position = max(match.end(), self._at)
        text = "".join([*self._answer, self._raw[self._at :]])
        return END_OF_ANSWER.sub("", text).lstrip("\r\n") if self._at else text

    def read_block(self, start: int, closes: re.Pattern[str]) -> None:
        end = self._end_of_block(start, closes)
        self.thoughts.append(self._raw[start : end.start() if end else None])
        self._go_on_from(end.end() if end else len(self._raw))

    def _end_of_block(self, start: int, closes: re.Pattern[str]) -> re.Match[str] | None:
        for end in closes.finditer(self._raw, start):
            around = self._raw[end.start() - 1 : end.start()] + self._raw[end.end() : end.end() + 1]
            if around != "``" or self._raw.startswith("```", end.end()):
                return end
        return None

    def _opening(self, mark: Mark, match: re.Match[str]) -> None:
        start = match.start()
        follows_block = self._next_word == start
        is_first = follows_block and not self._answer
        starts_line = self._raw[max(0, start - 4) : start].rstrip(" ").endswith("\n")
        in_place = is_first or (mark.on_any_line and (follows_block or starts_line))
        if not in_place or is_mentioned(match):
            self._left_open.add(mark)
            return
        if not follows_block:
            self._answer.append(self._raw[self._at : start].rstrip(" "))
        if is_first and self._is_stray(mark, match.end()):
            self._go_on_from(match.end())
        else:
            self.read_block(match.end(), mark.closes)

    def _is_stray(self, mark: Mark, start: int) -> bool:
        """A service that moves the reasoning to its own field may leave the opening mark behind."""
        if not self._field or self._at or self._end_of_block(start, mark.closes):
            return False
        return not self._raw[start:].lstrip().startswith(self._field)

    def _lone_end(self, mark: Mark, match: re.Match[str]) -> None:
        """Some chat templates open the block themselves, and the reply holds only its end."""
        if mark in self._left_open or is_mentioned(match):
            return
        self._answer.append(self._raw[self._at : match.start()])
        repeated_at_end = self._at and self._past(_SPACE, match.end()) == len(self._raw)
        if not repeated_at_end:
            self.thoughts.append("".join(self._answer))
            self._answer.clear()
            self._left_open.clear()
        self._go_on_from(match.end())

    def _go_on_from(self, position: int) -> None:
        self._at = self._past(_GAP, position)
        self._next_word = self._past(_SPACE, position)

    def _past(self, pattern: re.Pattern[str], position: int) -> int:
        match = pattern.match(self._raw, position)
        return match.end() if match else position
