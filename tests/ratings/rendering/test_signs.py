"""A character vanishes only where it became formatting that a reader sees."""

import re
from collections import Counter
from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.masking.hiding import MASK
from ratings.rendering.markdown import render
from tests.ratings.rendering.test_rendering import visible

LONE = ["299792458.", "42.", "42)", "1984. A year.", "007. Bond", *"><#+-*", "##", "---", "***"]
LEADING = [
    "> 50000", ">50000", ">= 3", "> x", "> $5", "> mean(x)", "- 5", "- 3x", "+ 5", "* 3", "# 1",
    "# of items: 5", "## Title ##", "# Read it\nn = int(input())", "*\n**\n***\n****\nDone",
    "+ fast\n+ cheap", "> Quoted words\n>>> 1",
]  # fmt: skip
ALIGNED = [
    "  123\n+ 456\n-----\n  579", "  90\n- 45\n____\n  45", "    12\n  *  3\n  ----\n    36",
    "  2x + y\n- x + y\n-------\n  x", "- old line\n+ new line", "Change:\n+ new\n- old",
    "--- a/f.py\n+++ b/f.py\n@@ -1 +1 @@\n- gone", "1c1\n< old words\n---\n> new words",
    ">>> 2 * 3\n6\n>>> # note\n>>> f(*a*)",
]  # fmt: skip
INLINE = [
    "2*π*r", "长*宽*高", "2*√2*3", "a*-b*-c", "5*$3*2", "x²*y²*z", "é**2 + é**3", ".*foo.*",
    "/* a */ x /* b */", "COUNT(*), SUM(*)", "(*p)*(*q)", "**/*.py, **/*.js", "****1234****",
    "${first}${last}", "${a}/${b}", "$(a)$(b)", "$$ or $$$", "^[a]$|^[b]$", r"^\(\d{3}\)",
    r"\(\d+\)", r"s/\(.*\)/x/", r"\([0-9]+\)", r"see \[1\]", "2 *3* 4", "(a+b) *(c)* 2",
]  # fmt: skip
FORMULAS = [
    r"$x = {1, 2}$", r"$x \in {1, 2}$", r"$\\boxed{2}$", r"\(~5\)", r"\(12 34\)", r"\(\frac{1}\)",
    r"\(x^{2\)", r"\(\not x\)", r"\(\,\)", r"$$\begin{array}{r}1\\+2\\\hline 3\end{array}$$",
    "$2^10$", "$x^-1$", "$2^0.5$", r"$a \not$", r"$\sout{5}$",
]  # fmt: skip
TABLES = [f"| a |\n|---|\n| 1 | {cell} |" for cell in ("✓", "-", ":", "*", "😀", r"\|")]


@pytest.mark.parametrize("text", LONE + LEADING + ALIGNED + INLINE + FORMULAS + TABLES)
def test_signs_show_as_typed(text):
    assert visible(render(text)).strip("\n") == text


@pytest.mark.parametrize("text", ALIGNED)
def test_columns_stay_aligned_also_within_an_answer(text):
    html = render(f"**So:**\n\n{text}\n\n- Done")
    assert f"<code>{text}\n</code>" in unescape(html)
    assert "<strong>" in html
    assert "<li>" in html


@pytest.mark.parametrize("last", ["299792458.", "42.", "1984. A year."])
def test_a_number_after_a_list_is_not_its_next_item(last):
    assert f'</ol>\n<p dir="auto">{last}</p>' in render(f"1. Step\n\n{last}")


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("# Title\nSome text.\n## 2. Part", "h3 p h3"),
        ("- apples\n- 42\n- pears", "ul li p li p li p"),
        ("* a\n* b", "ul li p li p"),
        ("- 17 is odd", "ul li p"),
        ("1. **Bold:** text\n   - *inner*\n2. `code`", "ol li p strong ul li p em li p code"),
        ("He said:\n> To be,\n>\n> or not.", "p blockquote p p"),
        ("One\n\n---\n\nTwo\n\n***\n\nThree", "p hr p hr p"),
        ('(**a**), "*b*"; ***c***—**-5**.', "p strong em em strong strong"),
        ("a | b\n:-|-:\n✓ | -", "table thead tr th th tbody tr td td"),
        ("- Run:\r\n  ```\r\n  >>> 1\r\n  ```\r\n", "ul li p figure figcaption pre code"),
        ("**Cut**\n```\nshort", "p strong figure figcaption pre code"),
    ],
)
def test_ordinary_markdown_is_still_formatted(text, tags):
    assert re.findall(r"<(\w+)", render(text)) == tags.split()


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"a \not= b", "a≠b"),
        (r"a \not\equiv b \not< c", "a≢b≮c"),
        (r"\sqrt[3]{8} * 1{,}000", "83*1,000"),
        (r"f''(x) \in \{1, 2\}", "f″(x)∈{1,2}"),
        (r"\log_2 8 = |3|!", "log28=|3|!"),
        (r"\left. x \right|_0^1 \le 5\% : {n \choose k}", "x|01≤5%:(nk)"),
        (r"\boxed{\text{two words}}", "two\xa0words"),
    ],
)
def test_ordinary_formulas_are_still_set(latex, shown):
    html = render(rf"\({latex}\)")
    assert "<math" in html
    assert visible(html).strip() == shown


@pytest.mark.parametrize(
    "text",
    ["**{}**", "> {}", "${}$", "$${}$$", r"\(x = {}\)", r"$\text{{{}}}$", r"$\mathrm{{{}}}$"],
)
def test_a_hidden_name_comes_through(text):
    assert MASK in visible(render(text.format(MASK))).replace("\xa0", " ")


def test_a_dash_that_may_be_a_minus_stays_a_dash():
    assert '<ul class="dashed"' in render("x = a\n- b\n- c")
    assert "dashed" not in render("* b\n* c")


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"0.\overline{142857}", '<mn>.</mn><mrow class="overline"><mrow><mn>142857</mn>'),
        (r"\underline{12}", '<mrow class="underline"><mrow><mn>12</mn></mrow></mrow>'),
        (r"\boxed{5}", '<mrow class="box">'),
        (r"\xcancel{5}", '<mrow class="struck">'),
        (r"\sin x", 'rspace="0.17em">sin</mo>'),
        (r"\begin{vmatrix}1\\2\end{vmatrix}", 'stretchy="true">|</mo><mtable'),
    ],
)
def test_what_browsers_would_draw_wrongly_is_mended(latex, expected):
    assert expected in render(f"${latex}$")


def test_an_override_cannot_turn_a_number_round():
    assert visible(render("\u202e12\x7f")).strip() == "<U+202E>12<U+007F>"


# The signs that each element may stand for, and how many at most (None: any run).
STANDS_FOR = {
    "<h3": ("#", 6), "<li>": ("-*", 1), "<li value": (".)", 1), "<em": ("*", 2),
    "<strong": ("*", 4), "<code": ("`~", None), "<hr": ("-*_", None), "<table": ("|-:", None),
    "<blockquote": (">", None), "<math": ("$\\()[]{}^_&~-*'", None),
}  # fmt: skip
PIECES = [
    *"*_`$|#>-+=~:.)({}[]^&<!'✓π€😀长", *["\n", " ", "word", "Ab"] * 4, "\n\n", "**", "```", "1.",
    "\n- ", "\n+ ", "\n> ", "\n# ", "\n1. ", "\n---\n", "\n|a|\n|-|\n|", r"\(", r"\)", "    ",
]  # fmt: skip


@settings(max_examples=600, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), min_size=3, max_size=25).map("".join))
def test_every_lost_character_is_explained_by_an_element(text):
    html = render(text)
    shown = visible(html) + "".join(re.findall(r'<li value="(\d+)', html))
    lost = Counter("".join(text.split())) - Counter(shown)
    for character, count in lost.items():
        allowed = sum(
            html.count(element) * (most or len(text))
            for element, (signs, most) in STANDS_FOR.items()
            if character in signs
        )
        assert count <= allowed, (character, html)
