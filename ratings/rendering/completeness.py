"""The check behind every rendering step: a character is shown, or became visible formatting."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence

from markdown_it.token import Token

_QUOTE_MARK = re.compile(r"[^>]*>(?!\S)")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
# Their `markup` is drawn as a heading, a marker, a rule, slant or weight.
_DRAWN = frozenset((
    "heading_open", "list_item_open", "hr", "em_open", "em_close", "strong_open", "strong_close",
))  # fmt: skip

# What LaTeX turns into a symbol or a layout. Groups hold what must still be shown.
_LATEX_SYNTAX = re.compile(
    r"""
      \\begin\{array\}\{[lcr ]*\} | \\(?:begin|end)\{[A-Za-z*]+\} | \\\\ | &
    | \\(?:left|right)\. | \\[,;:!|\s] | (?<=[\w}])~ | \\([{}%\#$&_])
    | \\sqrt\[(\w*)\]\{?
    | \\(?:(?:not)?in|c[au]p|su[bp]set(?:eq)?|setminus)\b  # braces after these are a set's
    | (?:\\[A-Za-z]+|[_^}])(?:\s*\{)?
    | \{(?=[,}\\]|[^{}]*(?:\\choose|\\over\b|\}[_^]))
    """,
    re.VERBOSE,
)
_ESCAPED = re.compile(r"\\.")
_AS_TYPED = str.maketrans("\N{MINUS SIGN}\N{PRIME}", "-'")
# Mathematics drops spaces, which would run two words or two numbers together.
_SPACED = re.compile(r"[A-Za-z]{2} [A-Za-z]{3}|[A-Za-z]{3} [A-Za-z]{2}|\d \d")


def markdown_is_whole(source: str, tokens: Sequence[Token]) -> bool:
    """The parser drops surplus table cells, a heading's closing hashes and very deep nesting."""
    lines = source.split("\n")
    return _holds_all("".join(_accounted_for(tokens, lines)), source)


def formula_is_whole(latex: str, shown: str) -> bool:
    """Whether all of `latex` but its syntax is in `shown`, in any font variant."""
    bare = _ESCAPED.sub("", latex)
    if bare.count("{") != bare.count("}"):
        return False
    shown = _plain_form(shown)
    latex = re.sub(r"([_^]\w) ", r"\1", latex)  # this space only ends a script
    content = _plain_form(_LATEX_SYNTAX.sub(r"\t\1\2", latex))
    return _holds_all(shown, content) and all(pair in shown for pair in _SPACED.findall(content))


def _holds_all(shown: str, source: str) -> bool:
    shown, source = "".join(shown.split()), "".join(source.split())
    return shown == source or Counter(source) <= Counter(shown)


def _plain_form(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKD", text).translate(_AS_TYPED)


def _accounted_for(tokens: Sequence[Token], lines: list[str]) -> Iterator[str]:
    """The text that the tokens show, and the exact signs that each piece of formatting used."""
    for token in tokens:
        if token.type == "inline":
            yield from _accounted_for(token.children or (), lines)
            continue
        if token.type == "code_inline":
            yield token.markup + token.content + token.markup
            continue
        yield token.info + token.content
        if token.type in _DRAWN:
            yield token.markup
        elif token.map and token.type in ("fence", "blockquote_open", "table_open"):
            yield _frame(token, lines[slice(*token.map)])


def _frame(token: Token, lines: list[str]) -> str:
    if token.type == "blockquote_open":
        return ">" * sum(bool(_QUOTE_MARK.match(line)) for line in lines)
    if token.type == "table_open":
        borders = _CELL_BORDER.findall("\n".join(lines))
        return "".join(borders) + re.sub("[^-:]", "", lines[1])
    code_lines = token.content.removesuffix("\n").count("\n") + bool(token.content)
    is_closed = len(lines) > 1 + code_lines
    return token.markup + (lines[-1].lstrip("> \t") if is_closed else "")
