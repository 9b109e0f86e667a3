"""Mending the MathML that latex2mathml writes, where browsers would draw something else."""

import unicodedata
from itertools import pairwise
from xml.etree.ElementTree import Element

# The stylesheet draws these. Chromium draws no menclose, and no browser stretches the bar,
# which would lie over only the "28" of 0.\overline{142857}.
_ENCLOSURES = {"box": "box", "updiagonalstrike": "struck", "downdiagonalstrike": "struck"}
_LINES = {"mover": "overline", "munder": "underline"}
_BARS = ("|", "\N{DOUBLE VERTICAL LINE}")
_SIGNS = frozenset("±∓")


def mend(math: Element) -> bool:
    """Change `math` in place. False if some of it cannot be drawn."""
    for element in list(math.iter()):
        _space(element)
        _stretch_bars(element)
        if not (_draw_lines(element) and _strike_negated(element)):
            return False
    return True


def _space(element: Element) -> None:
    """Only operators get room: "sin x" needs it, and a decimal point must have none."""
    text = element.text or ""
    is_function = len(text) > 1 and text.isalpha() and not element.attrib
    if element.tag == "mi" and (is_function or text in _SIGNS):
        element.tag = "mo"
        if is_function:
            element.attrib.update(lspace="0.17em", rspace="0.17em")
    elif element.tag == "mo" and text == ".":
        element.tag = "mn"


def _stretch_bars(parent: Element) -> None:
    """A determinant's bars are as tall as its table."""
    for left, right in pairwise(parent):
        if left.text in _BARS and right.tag == "mtable":
            left.attrib.update(form="prefix", stretchy="true")
        if left.tag == "mtable" and right.text in _BARS:
            right.attrib.update(form="postfix", stretchy="true")


def _draw_lines(element: Element) -> bool:
    if element.tag == "menclose":
        name = _ENCLOSURES.get(element.get("notation", "").partition(" ")[0])
    elif element.tag in _LINES and len(element) == 2 and element[1].text == "\N{HORIZONTAL BAR}":
        name = _LINES[element.tag]
        del element[1]
    else:
        return True
    element.tag, element.attrib = "mrow", {"class": name or ""}
    return name is not None


def _strike_negated(parent: Element) -> bool:
    r"""The library writes \not as a slash before its symbol. False if no one sign joins them."""
    for child, following in pairwise([*parent, Element("none")]):
        if child.tag != "mpadded" or child.findtext("mtext") != "\N{BIG SOLIDUS}":
            continue
        struck = unicodedata.normalize("NFC", f"{following.text}\N{COMBINING LONG SOLIDUS OVERLAY}")
        if not following.text or len(struck) > 1:
            return False
        following.tag, following.text = "mo", struck
        parent.remove(child)
    return True
