import re
from html import unescape

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ratings.rendering.markdown import render


def visible(html):
    return unescape(re.sub(r"<[^>]*>", "", html))


@pytest.mark.parametrize(
    "text",
    [
        "Use a <div> here. <!-- unseen --> <script>alert(1)</script>",
        "[unused]: https://example.org 'title'",
        "[text](https://example.org) ![alt](picture.png) <https://example.org>",
        "It costs $5 and $10, or $5-$10, or $5 here and 10$ there. Try $HOME/$USER.",
        "2*3*4 and a**2 + b**2 and (a+b)*(c+d)*2",
        "__init__ and _private_ and snake_case_name",
        r'{"path": "C:\\dir\\*", "quote": "\"a\""}',
        "&amp; &#71;PT ~~struck~~",
        "def f():\n    if x:\n        return 1",
        "def f():\n    a = 1\n\n    return a",
        "| a | b |\n|---|---|\n| 1 | 2 | surplus |",
        ">" * 40 + " deep",
        "Title\n===",
        r"\(50% of x\) \(\href{https://example.org}{x}\) \(\phantom{7}\) \(\frac{1}{\)",
        "long *text* " * 3000,
    ],
    ids=lambda text: text[:20],
)
def test_shows_as_typed_what_markdown_would_swallow(text):
    shown = visible(render(text))
    assert [line for line in shown.split("\n") if line] == [
        line for line in text.split("\n") if line
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**bold** 这是**重点**内容", "<strong>bold</strong> 这是<strong>重点</strong>内容"),
        ("1. a\n7. b", '<li value="7">'),
        ("```python\nreturn 1\n```", '<span class="keyword">return</span>'),
        (
            "```odd words\n\n  <b>\n```",
            '```odd words</figcaption><pre dir="ltr"><code>\n  &lt;b&gt;',
        ),
        (r"\(\text{a<b}\)", "<mtext>a&lt;b</mtext>"),
        ("so $x^2$.", "<msup><mi>x</mi><mn>2</mn></msup>"),
        ("Then:\n\\[\na\n- b\n\\]", "<mi>a</mi><mo>−</mo><mi>b</mi>"),
        (r"$$\frac{1}{2}$$", '<math display="block" tabindex="0">'),
        ("`$x$`", "<code>$x$</code>"),
        ("bell\x07", "bell␇"),
        ("مرحبا", '<p dir="rtl">مرحبا</p>'),
        ("Python هي لغة برمجة", '<p dir="rtl">'),
        ("- `a b c d` שפת תכנות", '<ul class="dashed" dir="rtl">'),
        ("The word سلام means peace.", '<p dir="auto">'),
        ("是**“甲”**和**乙。**的", "是<strong>“甲”</strong>和<strong>乙。</strong>的"),
        ("甲 * 乙 * 丙", "甲 * 乙 * 丙"),
        ("| a |\n|-|\n| 1 |", '<table tabindex="0"'),
    ],
)
def test_formats(text, expected):
    assert expected in render(text)


@pytest.mark.parametrize("name", ["aligned", "align", "align*", "gather", "split", "cases", None])
def test_two_equations_stay_on_two_rows(name):
    rows = r"a &= 1 \\ b &= 2"
    html = render(rf"$$\begin{{{name}}}{rows}\end{{{name}}}$$" if name else f"$${rows}$$")
    shown = [visible(row).lstrip("{") for row in re.findall("<mtr>.*?</mtr>", html)]
    assert shown == ["a=1", "b=2"]


def test_rows_that_cannot_be_set_apart_show_as_source():
    source = r"$$\begin{multline}a = 1 \\ 2 = b\end{multline}$$"
    assert visible(render(source)).strip() == source


PIECES = [
    *"*_`$|#>-[](){}<&\\^%! \n", "\n\n", "```", "    ", "$$", "\\(", "\\)", "\\[", "\\]", "\\text{",
    "\\frac", "\n|-|-|\n", "]: ", "<img src=x onerror=y>", "Ж", "Ж", "Ж", "Ж",
]  # fmt: skip


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
@example(r"$\text{<img src=x onerror=y>}$ $\style{color:red}{Ж}$")
def test_any_text_keeps_its_letters_and_stays_inert(text):
    html = render(text)
    assert visible(html).count("Ж") == text.count("Ж")
    assert not re.search(r"<(img|a|script)\b|<[^>]* (on\w+|href|style|src)=", html)
