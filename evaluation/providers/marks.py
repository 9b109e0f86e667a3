"""The marks with which models set off their reasoning, and how to tell a use from a mention."""

import re
from typing import NamedTuple


class Mark(NamedTuple):
    opens: re.Pattern[str]
    closes: re.Pattern[str]
    on_any_line: bool  # else only ahead of the answer, which may be XML with such an element


def _mark(opens: str, closes: str, *, on_any_line: bool = True) -> Mark:
    return Mark(re.compile(opens), re.compile(closes), on_any_line)


def _tag(name: str, *, on_any_line: bool = True) -> Mark:
    return _mark(rf"<(?i:{name})(?: [^<>\n]{{1,80}})?>", f"</(?i:{name})>", on_any_line=on_any_line)


def _channel(name: str) -> str:
    return (
        rf"(?:<\|start\|>assistant)?<\|channel\|>(?:{name})[^<\n]{{0,80}}"
        r"(?:<\|constrain\|>\w{1,20})?<\|message\|>"
    )


MARKS = (
    _tag(r"(?:\w{1,8}:)?think(?:ing)?"),
    _tag("reasoning", on_any_line=False),
    _tag("thoughts?", on_any_line=False),
    _mark(r"\[THINK\]", r"\[/THINK\]"),
    _mark("◁think▷", "◁/think▷"),
    _mark(r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>(?:\s*<\|begin_of_solution\|>)?"),
    _mark(r"<\|START_THINKING\|>", r"<\|END_THINKING\|>(?:\s*<\|START_RESPONSE\|>)?"),
    _mark(r"<\|channel>thought", r"<channel\|>"),
    _mark(_channel("analysis|commentary"), rf"(?:<\|end\|>\s*)?{_channel('final')}"),
    # The same channels, from a decoder that leaves out special tokens.
    _mark(r"analysis(?=(?:We|The|User|I|Need|Let)\b)", "assistantfinal", on_any_line=False),
)
ANY_END = re.compile("|".join(mark.closes.pattern for mark in MARKS))
ANY_MARK = re.compile("|".join([ANY_END.pattern, *(mark.opens.pattern for mark in MARKS)]))
# Every mark holds one of these. Looking for them takes a hundredth of the time of ANY_MARK.
HINTS = ("<", "THINK]", "◁", "analysis", "assistantfinal")
END_OF_ANSWER = re.compile(r"<\|(?:return|end|end_of_solution|END_RESPONSE)\|>\s*\Z")

_NEAR = 40  # characters that decide whether a mark is a word of its sentence
_NAMED_AFTER = re.compile(
    r" (?:tags?|tokens?|blocks?|elements?|markers?|marks|opens|starts|closes|ends|is|and|or)\b"
)
_NAMED_BEFORE = re.compile(
    r"(?:\b(?:tag|token|marker):?|\b(?:the|a|is|with|by|and|or)) \Z|[\s(\[=,][rbf]?[\"'`“]\Z"
)
_MID_SENTENCE = re.compile(r"[\w,:] \Z")
_SENTENCE_GOES_ON = re.compile(r"[.,;:?!)]| [a-z]+(?:,? \w|\.)|\s*\Z")
_END_OF_STRING = re.compile(r"[\"'][),\]]")


def is_mentioned(match: re.Match[str]) -> bool:
    """Whether the text talks about this mark: it is quoted, or a word of a sentence."""
    before = match.string[max(0, match.start() - _NEAR) : match.start()]
    after = match.string[match.end() : match.end() + _NEAR]
    return bool(
        _NAMED_AFTER.match(after)
        or _NAMED_BEFORE.search(before)
        or _END_OF_STRING.match(after)
        or (_MID_SENTENCE.search(before) and _SENTENCE_GOES_ON.match(after))
    )
