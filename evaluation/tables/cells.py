"""Parsers of one filled cell. A ValueError finishes the sentence "COLUMN 'value' ..."."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from typing import TypeVar

T = TypeVar("T")

MAX_WEEK = 9999
MAX_COUNT = 10**9
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[,. '’\u00a0\u202f]\d{3})+")
_NUMBER = re.compile(r"[-+]?(?:\d{1,30}(?:[.,]\d{0,60})?|[.,]\d{1,60})(?:[eE][-+]?\d{1,3})?")
_THOUSANDS = re.compile(
    r"[-+]?[1-9]\d{0,2}([,. '’\u00a0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?"
)
_SIGNS = str.maketrans("−－．，", "--.,")
_WEEK_WORD = re.compile(r"^(?:week|wave|wk|w)[\s_.#-]*", re.IGNORECASE)
_NOT_AVAILABLE = {"na", "n/a", "#n/a", "nan", "null", "none", "-"}
_YES = {"yes", "y", "true", "t", "1", "1.0", "1,0", "x", "✓", "✔", "wahr", "vrai", "ja", "oui"}
_NO = {"no", "n", "false", "f", "0", "0.0", "0,0", "falsch", "faux", "nein", "non"}


def folded(text: str) -> str:
    """The form in which `Prompt ID`, `prompt-id` and `promptId` are the same word."""
    return re.sub(r"[\s_.\-\u200b\ufeff]+", "", unicodedata.normalize("NFKC", text)).casefold()


def text(cell: str) -> str:
    """Exactly as written, with its indentation and line breaks."""
    return cell


def name(cell: str) -> str:
    """An identifier. Spaces around it mean nothing, and `007` or `None` is a name like another."""
    return unicodedata.normalize("NFC", cell.strip())


def whole_number(cell: str) -> int:
    """A small whole number, such as a score. `4.000` is 4: there is no thousands separator."""
    value = _decimal(cell)
    if value != value.to_integral_value():
        raise ValueError("is not a whole number")
    return int(value)


def number(cell: str) -> float:
    return float(_decimal(cell))


def share_or_number(cell: str) -> float:
    """`85%` is 0.85. Thousands may be set apart where that leaves no doubt: `1,250.5`."""
    spelled = cell.strip()
    if (found := _THOUSANDS.fullmatch(spelled)) and not _NUMBER.fullmatch(spelled):
        spelled = spelled.replace(found[1], "")
    return float(_decimal(spelled.removesuffix("%")) / (100 if spelled.endswith("%") else 1))


def count(cell: str) -> int:
    """A whole number of things, which may have thousands separators."""
    spelled = cell.strip()
    if re.fullmatch(r"[1-9]\d{0,2}\.000", spelled):
        raise ValueError("could have decimals or a thousands separator; write it with neither")
    value = whole_number(re.sub(r"\D", "", spelled) if _GROUPED.fullmatch(spelled) else spelled)
    if not 0 <= value <= MAX_COUNT:
        raise ValueError(f"is not a count from 0 to {MAX_COUNT:,}")
    return value


def date(cell: str) -> str:
    """As written, since a release's date is only shown. A spreadsheet's midnight is left off."""
    return re.sub(r"[ T]00:00(:00)?$", "", name(cell))


def probability(cell: str) -> float:
    digits, percent, rest = cell.strip().partition("%")
    value = _decimal(digits + rest) / (100 if percent else 1)
    if rest or not 0 <= value <= 1:
        raise ValueError("is not a probability; write a number from 0 to 1")
    return float(value)


def week(cell: str) -> int:
    try:
        number = whole_number(_WEEK_WORD.sub("", cell.strip()))
    except ValueError:
        number = 0
    if not 1 <= number <= MAX_WEEK:
        raise ValueError(f"is not a week; number the weeks from 1 (up to {MAX_WEEK})")
    return number


def flag(cell: str) -> bool:
    word = unicodedata.normalize("NFKC", cell).strip().removesuffix(".").casefold()
    if word not in _YES and word not in _NO:
        raise ValueError("is neither yes nor no; write yes, or leave the cell empty")
    return word in _YES


def or_missing(parse: Callable[[str], T]) -> Callable[[str], T | None]:
    """For optional numbers, where R writes NA and others write N/A or null."""
    return lambda cell: None if cell.strip().casefold() in _NOT_AVAILABLE else parse(cell)


def _decimal(cell: str) -> Decimal:
    spelled = cell.strip().translate(_SIGNS)
    if not _NUMBER.fullmatch(spelled):
        raise ValueError("is not a number")
    return Decimal(spelled.replace(",", "."))
