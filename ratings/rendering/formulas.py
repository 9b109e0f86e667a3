"""Finding LaTeX formulas in Markdown."""

import re
from functools import lru_cache
from html import escape

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from ratings.rendering.mathml import as_mathml

_DISPLAY = r"\\\[(.{1,2000}?)\\\]|\$\$(.{1,2000}?)\$\$"
_INLINE = r"\\\((.{1,2000}?)\\\)"
# A lone $ opens a formula only where it hugs one, so "$5 and $10" and "$5-$10" stay prices.
# In "${a}${b}" and "$(a)$(b)" the second one opens a variable.
_DOLLARS = r"(?<![A-Za-z0-9$])\$(?!\s)([^$`\n]{1,500})(?<![\s\\])\$(?![A-Za-z0-9{(_])"
_FORMULA = re.compile(f"{_DISPLAY}|{_INLINE}|{_DOLLARS}", re.DOTALL)
_MAX_LINES = 60
_PROSE = re.compile(r"(?<![\\\w])[a-z]{2,} [a-z]{2,}|^\d[\d.,]* [a-z]{2,} ")
# Regular expressions, escaped brackets ("see \[1\]") and price bands ("$$ or $$$").
_LOOKALIKE = re.compile(
    r"\.[*+]|\[\^|0-9\]|a-z\]|A-Z\]|^\$[|)/,]|^\\\[\w[\w ,.-]*\\\]$|^\$\$(?:\$|[,/]| [a-z]{2,} \$)"
)
_TEXT_GROUP = re.compile(r"\\(?:text|mathrm|mbox)[a-z]*\{[^{}]*\}")


def inline_rule(state: StateInline, silent: bool) -> bool:
    match = _FORMULA.match(state.src, state.pos, state.posMax)
    if not match or (match[4] and _PROSE.search(_TEXT_GROUP.sub("", match[4]))):
        return False
    if state.src.endswith("^", 0, state.pos) or _LOOKALIKE.search(match[0]):
        return False
    if not silent:
        state.push("formula", "math", 0).content = match[0]
    state.pos = match.end()
    return True


def block_rule(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Take a displayed formula whole, before a line such as "- x" in it can start a list."""
    start = state.bMarks[first] + state.tShift[first]
    if state.is_code_block(first) or not state.src.startswith(("\\[", "$$"), start):
        return False
    lines = state.getLines(first, min(end, first + _MAX_LINES), state.blkIndent, False).lstrip()
    match = _FORMULA.match(lines)
    if not match or "\n\n" in match[0] or lines[match.end() :].partition("\n")[0].strip():
        return False
    if not silent:
        state.push("formula", "math", 0).content = match[0]
        state.line = first + match[0].count("\n") + 1
    return True


# Models repeat their steps, and setting a formula is most of the work.
@lru_cache(maxsize=4096)
def formula(source: str) -> str:
    """MathML for a formula with its delimiters, or its source where that would lose something."""
    delimiter = 2 if source.startswith(("\\", "$$")) else 1
    display = "block" if source.startswith(("\\[", "$$")) else "inline"
    return as_mathml(source[delimiter:-delimiter], display) or f"<code>{escape(source)}</code>"
