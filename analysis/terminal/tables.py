"""What the sections share: tables, and the forms of numbers in them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table

from evaluation.common.text import printable

Document = dict[str, Any]
# A section yields tables and plain strings. Pass a string that holds a name through `printable`.
Blocks = Iterator[RenderableType]
MISSING = "–"
# A longer series is cut to its latest weeks. The JSON document always has them all.
MOST_WEEKS = 12
MOST_ROWS = 40


def table(
    title: str,
    headings: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    text: Sequence[str] = (),
) -> Blocks:
    """A titled table, or nothing where there are no rows. `text` names the columns of words."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings:
        if heading in (*text, "Model", "Criterion", "Fit", "Term", "Reading"):
            grid.add_column(printable(heading), overflow="fold")
        else:
            grid.add_column(printable(heading), justify="right", no_wrap=True)
    for row in rows:
        grid.add_row(*(printable(str(cell)) for cell in row))
    if grid.row_count:
        yield Group(printable(title), grid) if title else grid


def recent(title: str, rows: Sequence[Document]) -> tuple[str, list[Document]]:
    """The rows of the latest weeks, and a title that says so where some are left out."""
    weeks = sorted({row["week"] for row in rows})
    shown = min(MOST_WEEKS, max(1, MOST_ROWS * len(weeks) // max(len(rows), 1)))
    if len(weeks) <= shown:
        return title, list(rows)
    kept = [row for row in rows if row["week"] >= weeks[-shown]]
    return f"{title}, last {shown} of {len(weeks)} weeks", kept


def number(value: float | None, spec: str = "z.3f") -> str:
    return MISSING if value is None else format(value, spec)


def interval(row: Document, prefix: str = "", spec: str = "z.3f") -> str:
    low, high = row[f"{prefix}low"], row[f"{prefix}high"]
    return MISSING if low is None else f"[{low:{spec}}, {high:{spec}}]"


def with_interval(row: Document | None, key: str, spec: str = "z.3f") -> str:
    """An estimate and its interval in one cell, such as 3.20 [3.01, 3.39]."""
    if row is None or row[key] is None:
        return MISSING
    if row["low"] is None and row["high"] is None:
        return number(row[key], spec)
    return f"{row[key]:{spec}} [{number(row['low'], spec)}, {number(row['high'], spec)}]"


def p_value(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else number(value)
