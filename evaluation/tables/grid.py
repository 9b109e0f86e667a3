"""What every format is turned into, and the limits that hold for all of them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

MAX_ROWS = 2_000_000
MAX_CELL_CHARACTERS = 1_000_000
MAX_TITLE_ROWS = 50
FORMULA_ERROR = " (a formula error)"  # follows a workbook's #REF!, to tell it from that text

Records = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class Grid:
    header: list[str]
    records: Records
    unit: str = "line"  # what the user's editor calls the numbers
    notes: Sequence[str] = ()  # on how it was read
    added: Sequence[str] = ()  # headings that the file does not have


def cell_text(value: object) -> str:
    """A typed cell as a person would have written it in a CSV file."""
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        return "\n".join(value)
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False)
    return str(value)
