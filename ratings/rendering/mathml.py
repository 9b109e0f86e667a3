"""Setting LaTeX as MathML that a browser draws whole."""

import re
from html import unescape
from xml.etree.ElementTree import Element, SubElement, tostring

from latex2mathml.converter import convert_to_element

from ratings.rendering.completeness import formula_is_whole
from ratings.rendering.drawing import mend

TAGS = frozenset((
    "math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "msub", "msup",
    "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd", "mstyle", "mpadded",
))  # fmt: skip
ATTRIBUTES = frozenset((
    "display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "lspace",
    "rspace", "linethickness", "movablelimits", "columnalign", "width", "tabindex", "class",
))  # fmt: skip

# Comments, macros, links and styles could hide or multiply text.
_UNSAFE = re.compile(
    r"(?<!\\)%|\\(?:[a-z]*command|def|let|newenv|Declare|href|style|class|.?phantom)"
)
# LaTeX raises one character only, so "2^10" would show as 2¹0.
_UNBRACED = re.compile(r"(?<!\\)[_^](?:\d\.?\d|-\w)")
# latex2mathml runs the rows of these together, and numbers those of "align" by itself.
_ROWS = re.compile(r"\\(begin|end)\{(?:align|aligned|gather|gathered|eqnarray)\*?\}")
# Chromium ignores these: two equations would read as one, and a sum would lose its line.
_NOT_DRAWN = frozenset(("linebreak", "rowlines", "columnlines"))
_VARIANTS_NOT_DRAWN = ("double-struck", "script", "fraktur")
_UNKNOWN_COMMAND = re.compile(r"\\.")
_BREAKS_AFTER = frozenset("=+<>≤≥≈≠≡→⇒,")
_FITS_A_PHONE = 16  # symbols


def as_mathml(latex: str, display: str) -> str | None:
    """None where the reader would not see all of it."""
    if _UNSAFE.search(latex) or _UNBRACED.search(latex):
        return None
    latex = _ROWS.sub(r"\\\1{split}", latex)
    if "\\\\" in latex and "\\begin" not in latex:
        latex = rf"\begin{{split}}{latex}\end{{split}}"
    try:
        math = convert_to_element(latex, display=display)
    except Exception:  # latex2mathml's errors share no base class
        return None
    for element in math.iter():
        # The library's own serialiser unescapes everything, so \text{a<b} would open a tag.
        element.text = unescape(element.text or "")
        if not _is_drawn(element):
            return None
        # These could lay one symbol over another.
        element.attrib.pop("lspace", None)
        if element.tag != "mspace" or element.get("width", "").startswith("-"):
            element.attrib.pop("width", None)
    if not mend(math):
        return None
    shown = "".join(math.itertext())
    if not shown.strip() or not formula_is_whole(latex, shown):
        return None
    _fit_to_page(math)
    return tostring(math, encoding="unicode", short_empty_elements=False)


def _is_drawn(element: Element) -> bool:
    return (
        (element.tag in TAGS or element.tag == "menclose")
        and _NOT_DRAWN.isdisjoint(element.attrib)
        and element.get("mathvariant") not in _VARIANTS_NOT_DRAWN
        and not (element.tag == "mfrac" and len(element) != 2)
        and not (element.tag == "mi" and _UNKNOWN_COMMAND.match(element.text or ""))
    )


def _fit_to_page(math: Element) -> None:
    """What is wide and cannot wrap scrolls, which must work by keyboard too."""
    if math.get("display") == "block":
        math.set("tabindex", "0")
    elif _width(math) > _FITS_A_PHONE:
        _let_wrap(math)
        if max(map(_width, math)) > _FITS_A_PHONE:
            math.set("tabindex", "0")


def _let_wrap(math: Element) -> None:
    """Browsers never break a formula, so cut it into rows that the stylesheet can wrap."""
    parts = list(math[0])
    math.remove(math[0])
    math.set("class", "long")
    row = SubElement(math, "mrow")
    for part in parts:
        row.append(part)
        if part.text in _BREAKS_AFTER and len(row) > 1 and part is not parts[-1]:
            part.set("form", "infix")
            row = SubElement(math, "mrow")


def _width(element: Element) -> int:
    return len("".join(element.itertext())) + 2 * len(list(element.iter("mspace")))
