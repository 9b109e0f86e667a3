"""The numbers of a scores table. A misread unit or separator would look like a model's change."""

import re
from collections.abc import Sequence
from typing import Protocol

from django.db.models import QuerySet

from evaluation.models import ImportedScore
from evaluation.tables import Problems, cells
from evaluation.tables.problems import quoted

LARGEST = 1e15
_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_DECIMAL_COMMA = re.compile(r"[^,]*,[^,.]*")


class Valued(Protocol):
    @property
    def measure(self) -> str: ...
    @property
    def value(self) -> str | None: ...
    @property
    def line(self) -> int: ...


def spelled_number(cell: str) -> str:
    """Kept as written, since the rest of the column decides what `1,250` means."""
    try:
        value = cells.share_or_number(cell)
    except ValueError:
        raise ValueError(
            "is not a number; write it with no unit, or leave the cell empty"
        ) from None
    if abs(value) > LARGEST:
        raise ValueError(f"is beyond {LARGEST:g}; use a larger unit")
    return cell.strip()


def read_values(
    rows: Sequence[Valued], stored: QuerySet[ImportedScore], problems: Problems
) -> dict[int, float]:
    """By line."""
    spelled = {row.line: row.value or "" for row in rows}
    values = {line: cells.share_or_number(cell) for line, cell in spelled.items()}
    doubtful = {line: cell for line, cell in spelled.items() if _MAY_BE_THOUSANDS.fullmatch(cell)}
    clear = (cell for line, cell in spelled.items() if line not in doubtful)
    decimal_comma = any(map(_DECIMAL_COMMA.fullmatch, clear))
    for line, cell in doubtful.items():
        if ("," in cell) != decimal_comma:
            problems.add(
                line,
                f"value {quoted(cell)} could have decimals or a thousands separator; write it as "
                f"{re.sub('[.,]', '', cell)} or {cell}0",
            )
    shares = {row.measure: row for row in rows if "%" in spelled[row.line]}
    above_one = {r.measure for r in rows if values[r.line] > 1 and "%" not in spelled[r.line]}
    for measure, row in shares.items():
        earlier = stored.filter(measure=measure)
        in_points = earlier.exists() and not earlier.filter(value__lte=1).exists()
        if values[row.line] <= 1 and (measure in above_one or in_points):
            problems.add(
                row.line,
                f"value {quoted(spelled[row.line])} is read as {values[row.line]:g}, and other "
                f"values of {quoted(measure)} are above 1; give all the percent sign, or none",
            )
    return values
