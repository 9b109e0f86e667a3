"""Numbers as people and models write them, read exactly."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

ROUNDED_DIGITS = 3  # significant digits with which a decimal can stand for a fraction

_SCALES = {"%": Fraction(1, 100), "percent": Fraction(1, 100), "per cent": Fraction(1, 100)}
_SCALES |= {"thousand": Fraction(10**3), "million": Fraction(10**6), "billion": Fraction(10**9)}
_SCALES |= {"trillion": Fraction(10**12)}
_OPERATIONS = {"plus": "+", "times": "×", "multiplied by": "×", "divided by": "÷"}
_OPERATIONS |= {"minus": " - "}
_SUPERSCRIPTS = re.compile("[⁻⁰¹²³⁴-⁹]+")
_SIGNS = {"approx": "≈", "times": "×", "cdot": "×", "div": "÷", "pm": "±", "pi": "π", "sqrt": "√"}
_SIGNS |= {"le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "ne": "≠", "neq": "≠"}
_GROUP = r"(\{(?:[^{}]|\{[^{}]{0,80}\}){1,80}\})"


def _without(separator: str) -> Callable[[re.Match[str]], str]:
    return lambda match: match[0].replace(separator, "")


_REWRITES: list[tuple[re.Pattern[str], Any]] = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[−‐‑‒–]", "-"),
        (r"⁄", "/"),
        (r"\{,\}", ","),
        (r"\\\\(?=[a-z]{2})", r"\\"),
        (r"(?<=\d)k\b", "e3"),
        (r"([$€£][\d.,]{1,20}) ?K\b", r"\1e3"),
        (r"([$€£][\d.,]{1,20}) ?[Mm]\b", r"\1 million"),
        (r"([$€£][\d.,]{1,20}) ?(?:B|bn)\b", r"\1 billion"),
        (r"\b(?:USD|EUR|GBP|Rs\.?) ?(?=\d)", ""),
        (r"\\[()\[\]]|\\(?:left|right|displaystyle)\b|\\?[$€£¥₹]|\\(?=%)|`", ""),
        (r"\^\{?\\circ\}?", "°"),
        (rf"\\({'|'.join(_SIGNS)})(?![a-z])", lambda command: _SIGNS[command[1]]),
        (r"\\(?:text[a-z]{0,2}|math[a-z]{2}|mbox)\{([^{}]*)\}", r"\1"),
        (r"(?<![a-zA-Z])([kcm]?m|ft|in|yd|mi|s|units?)\^\{?-?[123]\}?", r"\1"),
        (r"(?<=\d)(?=\\[dt]?frac)|\\[,;:! ]|\\quad\b", " "),
        (r"\\[dt]?frac\{ ?(-?[\d,]+) ?\}\{ ?([\d,]+) ?\}", r"\1/\2"),
        (r"\\[dt]?frac ?\{?(\d)\}? ?(?:(\d)|\{(\d+)\})", r"\1/\2\3"),
        *[(rf"\\[dt]?frac ?{_GROUP} ?{_GROUP}", r"(\1/\2)")] * 2,
        (r"(?<=\d) ?[×x*·] ?10\^\{?([-+]?\d{1,3})\}?", r"e\1"),
        (r"[ \t]+", " "),
        (rf"(?<=\d) ({'|'.join(_OPERATIONS)}) (?=\d)", lambda words: _OPERATIONS[words[1]]),
        (r"(?<=\d) (squared|cubed)\b", lambda word: "^2" if word[1] == "squared" else "^3"),
        (r"(?<=\d) and a half\b", " 1/2"),
        (r"\b[Tt]wice (?=\d)", "2×"),
        (r"\b(?:[Tt]he )?square root of (?=\d)", "√"),
        (r"(?<=\d%) of (?=\d[\d.,]{0,20}, (?:or|which is) )", "×"),
        (r"(?<!\d)(\d+)!(?=\}| ?[=/×])", r"\\factorial(\1)"),
        (r"(?<=\d)\*\*(?=\d)", "^"),
        (r"(?<=[\d)]) ?[x*·] ?(?=[\d(])", "×"),
        (r"(?<=[{=:])( ?-) (?=[\d(])", r"\1"),
        (r"(?<![\d.,/])[1-9]\d{0,2}(?: \d{3}){1,20}(?![\d/]|-[a-z])", _without(" ")),
        (r"(?<![\d.,])[1-9]\d{0,2}(?:(?:\.\d{3}){2,20}(?!\.?\d)|\.\d{3}(?=,\d))", _without(".")),
    )
]
_THOUSANDS_GAP = re.compile(r"(?<=\d)(?:[\u00a0\u2009\u202f'’]|,?\\[,!])(?=\d{3}(?!\d))")
_WHOLE = r"(?:[1-9]\d{0,2}(?:,\d{3}){1,20}|[1-9]\d?(?:,\d\d){1,5},\d{3}|\d{1,60})(?!\d)"
NUMBER = re.compile(
    rf"""
    (?<![A-Za-z\d])(?<!\d[.:])     # not the tail of a name or time
    (?P<minus>(?<![)}}%π-])-|minus\ |negative\ )?
    (?:
        (?<![√^/])
        (?:(?P<units>\d{{1,60}})\ )?(?P<over>{_WHOLE})\ ?/\ ?(?P<under>(?!0){_WHOLE})(?!\^)
      | (?P<comma>(?<!\d,)(?:\d{{1,60}},\d\d?|0,\d{{1,60}})(?!,?\d))
      | (?P<point>(?:{_WHOLE}(?:\.\d{{1,60}})?|(?<!\.)\.\d{{1,60}})(?:e[-+]?\d{{1,3}})?)
    )
    (?![.:]?\d)
    (?:\ ?(?P<scale>%|(?:per\ ?cent|thousand|[mb]illion|trillion)\b))?
    """,
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Number:
    written: str
    face: Fraction  # 25 in "25%"
    scale: Fraction  # 1/100 in "25%"
    is_fraction: bool
    rounding: Fraction  # half a unit of the last place, if this could be a rounded fraction

    def equals(self, other: "Number") -> bool:
        """`25%` is `0.25`, and also a bare `25`, since a question often names the unit itself."""
        scales = [(self.scale, other.scale)]
        if 1 in (self.scale, other.scale):
            scales.append((Fraction(1), Fraction(1)))
        return any(
            abs(self.face * mine - other.face * theirs)
            <= self.rounding * mine * other.is_fraction + other.rounding * theirs * self.is_fraction
            for mine, theirs in scales
        )


def plain(text: str) -> str:
    """The text without currency signs, and with LaTeX and Unicode numerals in ASCII."""
    text = _THOUSANDS_GAP.sub("", text)
    text = _SUPERSCRIPTS.sub(r"^\g<0>", text)
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
    text = unicodedata.normalize("NFKC", text.replace("，", ", "))
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def read_number(match: re.Match[str]) -> Number:
    """The value of a match of NUMBER."""
    rounding = Fraction(0)
    if match["over"]:
        over, under = (int(match[part].replace(",", "")) for part in ("over", "under"))
        face = int(match["units"] or 0) + Fraction(over, under or 1)
    else:
        decimal = Decimal(
            (match["point"] or "").replace(",", "") or match["comma"].replace(",", ".")
        )
        face, (_, digits, exponent) = Fraction(decimal), decimal.as_tuple()
        if len(digits) >= ROUNDED_DIGITS and int(exponent) < 0:
            rounding = Fraction(10) ** int(exponent) / 2
    scale = _SCALES.get((match["scale"] or "").lower(), Fraction(1))
    return Number(match[0], -face if match["minus"] else face, scale, bool(match["over"]), rounding)
