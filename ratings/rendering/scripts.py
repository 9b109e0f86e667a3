"""What Markdown gets wrong in right-to-left scripts."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from markdown_it.token import Token


def set_directions(tokens: Sequence[Token]) -> None:
    """Give each outermost block the direction of most of its words.

    Browsers go by the first letter, which turns an Arabic sentence round if "Python" opens it.
    """
    blocks: list[tuple[Token, list[str]]] = []
    for token in tokens:
        if token.nesting == 1 and token.level == 0:
            blocks.append((token, []))
        elif token.children:
            blocks[-1][1].extend(part.content for part in token.children if part.type == "text")
    for block, texts in blocks:
        block.attrSet("dir", "rtl" if _is_mostly_right_to_left(" ".join(texts)) else "auto")


def _is_mostly_right_to_left(text: str) -> bool:
    if text.isascii():
        return False
    initials = (next(filter(str.isalpha, word), " ") for word in text.split())
    words = Counter(map(unicodedata.bidirectional, initials))
    return words["R"] + words["AL"] > words["L"]
