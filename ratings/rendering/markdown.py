"""Markdown for raters: whatever could hide a character is shown as it was typed."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from html import unescape
from textwrap import indent

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from ratings.rendering import formulas, mathml, scripts, signs
from ratings.rendering.code import code_block
from ratings.rendering.completeness import markdown_is_whole
from ratings.rendering.plain import plain, visible

LONGEST_FORMATTED = 30_000

# Escapes (\" in JSON) and underscores (__init__).
_LITERAL = re.compile(r"\\[!-/:-@\[-_{-~]|_+")
_TAG = re.compile("<[^>]*>")
_CLEANER = nh3.Cleaner(
    tags={"p", "h3", "ul", "ol", "blockquote", "table"}
    | {"li", "hr", "em", "strong", "code", "pre", "span", "figure", "figcaption"}
    | {"thead", "tbody", "tr", "th", "td"}
    | mathml.TAGS,
    attributes={
        "*": {"dir"},
        "li": {"value"},
        "ol": {"class"},
        "ul": {"class"},
        "table": {"tabindex"},
        "span": {"class"},
        **{tag: set(mathml.ATTRIBUTES) for tag in mathml.TAGS},
    },
)


def render(text: str, gives_away: Callable[[str], object] | None = None) -> str:
    """Safe HTML with no links or images. Text that formatting would damage stays plain.

    So does text whose formulas, once drawn, spell something that `gives_away` objects to.
    """
    text = visible(text)
    html = _formatted(text) if len(text) <= LONGEST_FORMATTED else plain(text)
    if gives_away and "<math" in html and gives_away(unescape(_TAG.sub("", html))):
        return plain(text)
    return html


# Every response is shown to several raters, and every prompt many times.
@lru_cache(maxsize=4096)
def _formatted(text: str) -> str:
    tokens = _MARKDOWN.parse(text, {"has_aligned_lines": signs.has_aligned_lines(text)})
    if not markdown_is_whole(text, tokens):
        return plain(text)
    for token in tokens:
        _adjust(token)
    scripts.set_directions(tokens)
    return _CLEANER.clean(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def _adjust(token: Token) -> None:
    token.hidden = False  # a paragraph keeps its line breaks, in a tight list too
    if token.type.startswith("heading"):
        token.tag = "h3"  # below the page's own headings
    if token.type == "list_item_open" and token.info:
        token.attrSet("value", token.info)  # the number as written, not as counted
    if token.type == "ordered_list_open" and token.markup == ")":
        token.attrSet("class", "bracketed")
    if token.type == "bullet_list_open" and token.markup == "-":
        token.attrSet("class", "dashed")  # it may be a minus, or a diff's
    if token.type == "table_open":
        token.attrSet("tabindex", "0")  # a wide one scrolls, which must work by keyboard too


def _literal_rule(state: StateInline, silent: bool) -> bool:
    match = _LITERAL.match(state.src, state.pos, state.posMax)
    if match:
        state.pending += "" if silent else match[0]
        state.pos = match.end()
    return bool(match)


def _render_code(_renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    token = tokens[index]
    # Indented lines are mostly the body of unfenced code, so their four spaces count.
    code = indent(token.content, "    ") if token.type == "code_block" else token.content
    return code_block(code, token.markup, token.info.strip())


def _render_formula(_renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    return formulas.formula(tokens[index].content)


def _parser() -> MarkdownIt:
    """Links, images, HTML and entities stay off, and so appear as text."""
    parser = MarkdownIt("zero").enable(
        ["heading", "list", "blockquote", "code", "fence", "hr", "table", "backticks", "emphasis"]
    )
    parser.inline.ruler.before("backticks", "formula", formulas.inline_rule)
    parser.inline.ruler.before("backticks", "literal", _literal_rule)
    parser.inline.ruler.at("emphasis", signs.emphasis_rule)
    for name, (rule, interrupts) in signs.BLOCK_RULES.items():
        parser.block.ruler.at(name, rule, {"alt": interrupts})
    parser.block.ruler.before("code", "aligned", signs.aligned_rule)
    parser.block.ruler.after("paragraph", "end_of_list", signs.ends_list, {"alt": ["list"]})
    parser.block.ruler.before("table", "formula", formulas.block_rule, {"alt": ["paragraph"]})
    parser.add_render_rule("fence", _render_code)
    parser.add_render_rule("code_block", _render_code)
    parser.add_render_rule("aligned", _render_code)
    parser.add_render_rule("formula", _render_formula)
    return parser


_MARKDOWN = _parser()
