"""Text as a reader takes it in, whatever its case, markup, escapes or form of letters."""

import html
import re
import unicodedata

GAP = "\0"  # stands for what a reader does not see, or reads past

# Cyrillic and Greek letters that pass for Latin ones.
_LOOKALIKES = str.maketrans("авекмнорстухіјѕԁԛԝαβεικνορτχı−", "abekmhopctyxijsdqwabeikvoptxi-")
_MARKUP = "*_~`${}\\"
_BLANK_LETTERS = "\u034f\u0640\u115f\u1160\u3164\uffa0"
_ENCODED = re.compile(
    r"&#?\w{1,12};|\\u[0-9a-fA-F]{4}|%20"
    r"|</?(?:b|i|u|s|em|strong|span|code|mark|sub|sup|wbr)/?>|<!-- ?-->"
    r"|\\(?:text|math|operatorname)(?:bf|it|rm|sf|tt|cal|bb)?(?=\{)|\\[nt,;!]"
)
_FORMULA = re.compile(
    r"\$\$[^$]{1,2000}\$\$|\$(?!\s)[^$\n]{1,500}(?<!\s)\$"
    r"|\\[(\[](?:(?!\\[()\[\]]).){1,2000}\\[)\]]",
    re.DOTALL,
)
# A change of face or colour, and any space but one between two words.
_NO_ROOM = re.compile(
    r"\\(?:(?:text)?color\{\w{1,20}\}|(?:math|text|bold)[a-z]*|[mh]box|bm|rm|bf|it|sf|tt)(?![a-z])"
    r"|(?<![A-Za-z]{2})\s|\s(?![A-Za-z]{2})"
)


class _Folded(dict[int, str]):
    """A table for str.translate that fills as characters are met."""

    def __missing__(self, code: int) -> str:
        self[code] = _fold_character(chr(code))
        return self[code]


_FOLDED = _Folded()


def fold(text: str) -> str:
    """Plain lower-case text of the same length, so that a place in it is a place in `text`."""
    return _ENCODED.sub(_decode, text).translate(_FOLDED)


def close_up(text: str) -> str:
    """The same length of text, with its formulas' letters side by side, as they are drawn."""
    return _FORMULA.sub(lambda formula: _NO_ROOM.sub(lambda m: GAP * len(m[0]), formula[0]), text)


def character_end(text: str, end: int) -> int:
    """`end`, or past the rest of an entity or escape that begins just before it."""
    encoded = _ENCODED.match(text, end - 1)
    return encoded.end() if encoded else end


def _decode(match: re.Match[str]) -> str:
    code = match[0]
    if code.startswith("&"):
        if len(shown := html.unescape(code)) > 1:
            return code
    elif code.startswith("\\u"):
        shown = chr(int(code[2:], 16))
    else:
        shown = ""
    return shown.ljust(len(code), GAP)


def _fold_character(character: str) -> str:
    category = unicodedata.category(character)
    unseen = category == "Cf" or "VARIATION SELECTOR" in unicodedata.name(character, "")
    if unseen or character in _BLANK_LETTERS:
        return GAP
    if category == "Pd":
        return "-"
    decomposed = unicodedata.normalize("NFKD", character).lower()
    plain = "".join(part for part in decomposed if not unicodedata.combining(part))
    if len(plain) > 1:
        return character
    return GAP if plain in _MARKUP else plain.translate(_LOOKALIKES)
