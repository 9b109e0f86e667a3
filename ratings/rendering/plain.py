"""Text as it was typed, with nothing in it left unseen."""

import re
from html import escape

# Control characters show nothing, and the two overrides would show "12" as "21".
_UNSEEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e]")


def visible(text: str) -> str:
    return _UNSEEN.sub(_picture, text).replace("\r\n", "\n").replace("\r", "\n")


def as_typed(text: str) -> str:
    return escape(visible(text))


def plain(text: str) -> str:
    return f'<p dir="auto">{as_typed(text)}</p>'


def _picture(unseen: re.Match[str]) -> str:
    code = ord(unseen[0])
    return chr(0x2400 + code) if code < 32 else f"<U+{code:04X}>"
