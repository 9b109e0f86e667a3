"""A ratings sheet with one column for each rater, turned into one row for each rating."""

import re
from collections.abc import Sequence
from contextlib import suppress

from evaluation.common.errors import UserError
from evaluation.tables.cells import folded, number, or_missing
from evaluation.tables.grid import Grid, Records
from evaluation.tables.layout import Layout
from evaluation.tables.problems import quoted

_SUMMARY = re.compile(
    r"#|n|no|nr|id|row|index|item|unnamed:\d+|sd|std|stdev|min|max|range"
    r"|.*(?:mean|average|avg|median|total|sum|count|consensus|majority)(?:score|rating)?"
)
_TITLED = re.compile(r"r\d+|.*(?:rater|annotator|coder|reviewer|grader).*")
_filled = or_missing(str.strip)


def lengthen(grid: Grid, layout: Layout, raters: Sequence[str] = ()) -> Grid:
    """Any other table is returned as it is. Without `raters`, they are the columns of numbers."""
    if layout.missing(grid.header) != ["rater", "score"]:
        if raters:
            raise UserError(
                "--raters needs a sheet with the columns week, model and prompt_id, "
                "and none named rater or score."
            )
        return grid
    width, known = len(grid.header), set(layout.locate(grid.header).values())
    rows = [(n, row + [""] * (width - len(row))) for n, row in grid.records if row != grid.header]
    others = {n: name.strip() for n, name in enumerate(grid.header) if n not in known}
    columns = _named(others, raters) if raters else _found(others, [row for _, row in rows])
    if not columns:
        return grid
    names = list(columns.values())
    if len(set(map(folded, names))) < len(names):
        raise UserError(f"Two of these rater columns have one name: {_listed(names)}. Rename one.")
    kept = [n for n in range(width) if n not in columns]

    def records() -> Records:
        for line, row in rows:
            for column, name in columns.items():
                if score := _filled(row[column]):
                    yield line, [*(row[n] for n in kept), name, score, *row[width:]]

    note = f"Read as one rater each: {_listed(names)}."
    advice = "" if raters else " To choose other columns, give --raters."
    header = [*(grid.header[n] for n in kept), "rater", "score"]
    return Grid(header, records(), grid.unit, [note + advice])


def _named(others: dict[int, str], raters: Sequence[str]) -> dict[int, str]:
    if absent := [name for name in raters if folded(name) not in map(folded, others.values())]:
        raise UserError(
            f"--raters names {_listed(absent)}, which the sheet lacks. "
            f"Its other columns are: {_listed(list(others.values())) or 'none'}."
        )
    return {n: name for n, name in others.items() if folded(name) in map(folded, raters)}


def _found(others: dict[int, str], rows: list[list[str]]) -> dict[int, str]:
    columns = {
        n: name
        for n, name in others.items()
        if name and not _SUMMARY.fullmatch(folded(name)) and _holds_numbers([r[n] for r in rows])
    }
    titled = [name for name in columns.values() if _TITLED.fullmatch(folded(name))]
    if titled and (doubtful := [name for name in columns.values() if name not in titled]):
        raise UserError(
            f"The numbers under {_listed(doubtful)} may be a rater's scores or something else. "
            "With a column for each rater, name them all: --raters A,B,C. With a row for each "
            "rating, name its columns: --map rater=YOURS --map score=YOURS."
        )
    return columns if len(columns) > 1 else {}


def _holds_numbers(cells: list[str]) -> bool:
    """Half will do, so that a slip of the keys is a bad row, and does not hide a rater."""
    filled, numbers = list(filter(None, map(_filled, cells))), 0
    for cell in filled:
        with suppress(ValueError):
            number(cell)
            numbers += 1
    return 0 < len(filled) <= 2 * numbers


def _listed(names: Sequence[str]) -> str:
    return ", ".join(quoted(name, 30) for name in names[:30]) + (", …" * (len(names) > 30))
