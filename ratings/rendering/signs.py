"""Telling Markdown's markers from signs that look the same: "> 50000", "- 5", "2*3*4", a diff.

In doubt it is a sign, since a marker shown as typed misleads nobody.
"""

import re
from collections.abc import Callable
from unicodedata import category, east_asian_width

from markdown_it import rules_block
from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline, emphasis

_LETTER = r"[^\W\d_]"
_NOT_CODE = r"(?!.*(?:[=<{]|\w\())"
# A longer number is a year or a result, and would not fit in the margin.
_NUMBERED = r"(?:0|[1-9]\d{0,2})[.)][ \t]+\S"
_ITEM = re.compile(rf"{_NUMBERED}|[-*][ \t]+\S")
_FIRST_ITEM = re.compile(
    rf"""{_NUMBERED} | [-*][ \t]+(?=\S)(?:
        .*?(?:{_LETTER}{{2}} | [\u2600-\U0010ffff:`\\] | \$.*\$)  # words, label, code, formula
      | (?=.*?(?:=|{_LETTER})) .*\n\s*[-*][ ]                     # or one of several
    )""",
    re.VERBOSE,
)
_QUOTE = re.compile(rf"> +{_NOT_CODE}(?:[*\"'“„«「\[]+\w|{_LETTER}{{2}}|[AI] \w)")
# One hash also opens a comment in unfenced code, and stands for "number".
_HEADING = re.compile(
    r"(?:#{2,6} +|# +(?![a-z]|\d+(?![\d.])|.*\n(?:[ \t]*[a-z]|# |.*(?:=|\w\())))"
    r"(?=.*\w)(?!.*[ \t]#+[ \t]*$)",
    re.MULTILINE,
)
_PRODUCT = re.compile(r"[\d)] \*[\d(]")

_ALIGNED_LINES = 100  # how far to look for what follows
_ALIGNED = re.compile(
    r"""^(?: [ ]*>>> | @@[ ] | \+\+\+[ ] | \d+(?:,\d+)?[acd]\d+(?:,\d+)?\n[<>]  # session or diff
      | -.*\n\+ | \+.*\n- | <[ ].*\n(?:---\n)?>[ ]
      | [ ]*[-+*x\u00d7\u2212][ ]*[$(]?\d[\d.,) ]*\n[ ]*[-_=]{2}                # column sum
      | [ ]*[\d.,]+[ ]*\n[ ]*[-+*x\u00d7\u2212][ ]*\d[\d., ]*$
      | [ ]*[-+](?!.*[A-Za-z]{3}).*\n[ ]*[-_=]{3,}[ ]*\n.
    )""",
    re.MULTILINE | re.VERBOSE,
)
_OWN_BLOCK = ("```", "~~~", "$$", "\\[", "\\(", "##", "|")


def has_aligned_lines(text: str) -> bool:
    """One look at the whole text, which spares most answers a look at each block."""
    return bool(_ALIGNED.search(re.sub(r"\n[ \t]+", "\n", text)))


def aligned_rule(state: StateBlock, first: int, end: int, _silent: bool) -> bool:
    """Take a column sum, a diff or a ">>>" session whole, as if it were fenced."""
    if not state.env["has_aligned_lines"]:
        return False
    last = _end_of_run(state, first, min(end, first + _ALIGNED_LINES))
    if not _ALIGNED.search(state.getLines(first, last, state.blkIndent, False)):
        return False
    state.line = _end_of_run(state, last, end)
    state.push("aligned", "pre", 0).content = state.getLines(
        first, state.line, state.blkIndent, True
    )
    return True


def _end_of_run(state: StateBlock, first: int, end: int) -> int:
    for line in range(first, end):
        is_outside = state.isEmpty(line) or state.sCount[line] < state.blkIndent
        if is_outside or state.src.startswith(_OWN_BLOCK, _start(state, line)):
            return line
    return end


def ends_list(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    """Markdown asks before each further item. A lone "42." or "-" is none."""
    return silent and not _ITEM.match(state.src, _start(state, line))


def _is_item(state: StateBlock, line: int) -> bool:
    follows_item = state.listIndent >= 0 and state.sCount[line] < state.blkIndent
    return bool((_ITEM if follows_item else _FIRST_ITEM).match(state.src, _start(state, line)))


def _is_quote(state: StateBlock, line: int) -> bool:
    return bool(_QUOTE.match(state.src, _start(state, line)))


def _is_heading(state: StateBlock, line: int) -> bool:
    return bool(_HEADING.match(state.src, _start(state, line)))


def _is_rule(state: StateBlock, line: int) -> bool:
    """A rule stands between two things. Stars or underscores under a line belong to that line."""
    marker = state.src[_start(state, line) : _start(state, line) + 1]
    is_apart = marker == "-" or (marker in "*_" and state.isEmpty(line - 1))
    return (
        is_apart
        and bool(state.tokens or state.parentType == "paragraph")
        and (state.skipEmptyLines(line + 1) < state.lineMax)
    )


def _start(state: StateBlock, line: int) -> int:
    return state.bMarks[line] + state.tShift[line]


def _only_if(
    is_marker: Callable[[StateBlock, int], bool], rule: RuleFuncBlockType
) -> RuleFuncBlockType:
    return lambda state, line, end, silent: (
        is_marker(state, line) and rule(state, line, end, silent)
    )


# Markdown's own rules, each with the blocks that it may interrupt.
BLOCK_RULES = {
    "blockquote": (_only_if(_is_quote, rules_block.blockquote), ["paragraph", "blockquote"]),
    "hr": (_only_if(_is_rule, rules_block.hr), ["paragraph", "blockquote", "list"]),
    "list": (_only_if(_is_item, rules_block.list_block), ["paragraph", "blockquote"]),
    "heading": (_only_if(_is_heading, rules_block.heading), ["paragraph", "blockquote"]),
}


def emphasis_rule(state: StateInline, silent: bool) -> bool:
    """Stars emphasise only from outside a phrase, so products, patterns and pointers keep them."""
    start, known = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    stars = state.delimiters[known:]
    opens = before.isspace() or before in "\"'-/" or category(before) in ("Ps", "Pi", "Pd")
    closes = after.isspace() or (category(after)[0] == "P" and category(after) != "Ps")
    if len(stars) == 1:
        opens &= before != "/" and (after.isalnum() or after in "\"'“„«([$`\\")
        opens &= not _PRODUCT.fullmatch(state.src, max(start - 2, 0), state.pos + 1)
        closes &= category(before) != "Ps" and before != "/"
    elif _needs_no_space(before) or _needs_no_space(after):
        for star in stars:
            star.open, star.close = not after.isspace(), not before.isspace()
        return True
    for star in stars:
        star.open &= opens and len(stars) <= 3
        star.close &= closes and len(stars) <= 3
    return True


def _needs_no_space(character: str) -> bool:
    """Chinese, Japanese and Thai put none between words, and Korean and Arabic join small ones."""
    return category(character) == "Lo" or east_asian_width(character) in ("W", "F")
