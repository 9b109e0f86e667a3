"""Reading a declared table from a file: typed rows, or a list of everything that is wrong."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from evaluation.common.errors import UserError
from evaluation.providers.text import storable
from evaluation.tables import cells
from evaluation.tables.formats import open_grid
from evaluation.tables.grid import FORMULA_ERROR, MAX_CELL_CHARACTERS, MAX_ROWS, Grid
from evaluation.tables.layout import REQUIRED, Layout
from evaluation.tables.problems import Problems, quoted

Row = TypeVar("Row")


@dataclass(frozen=True)
class Table(Generic[Row]):
    rows: Sequence[Row]
    source: str = "the given rows"
    unit: str = "line"
    columns: Mapping[str, str] = field(default_factory=dict)  # ours -> the file's heading
    ignored: Sequence[str] = ()
    unreadable: Sequence[tuple[int, str]] = ()
    remarks: Sequence[str] = ()

    def notes(self) -> list[str]:
        names = ", ".join(map(quoted, self.ignored))
        return [*self.remarks, *[f"Ignored columns of {self.source}: {names}."] * bool(names)]

    def problems(self) -> Problems:
        """Starts with the rows that could not be read, for further checks to add to."""
        problems = Problems(self.source, self.unit)
        for line, message in self.unreadable:
            problems.add(line, message)
        return problems


def read_table(
    path: Path,
    row_type: type[Row],
    renames: Mapping[str, str] | None = None,
    *,
    defer_problems: bool = False,
    options: Mapping[str, str | None] | None = None,
    opener: Callable[[Path, Layout], Grid] = open_grid,
    reshape: Callable[[Grid, Layout], Grid] = lambda grid, _: grid,
) -> Table[Row]:
    """Read CSV, TSV, xlsx or JSON Lines into rows of `row_type` (see `layout`).

    With `defer_problems`, unreadable rows are left out and wait in `Table.problems()`, so that
    the caller can report them together with what its own checks find.
    """
    layout = Layout(row_type, renames or {}, options)
    grid = reshape(opener(path, layout), layout)
    layout.check(grid.header, str(path), grid.added)
    found = layout.locate(grid.header)
    problems = Problems(str(path), grid.unit)
    rows = _read_rows(grid, row_type, layout, problems)
    if not (rows and defer_problems):
        problems.check()
    if not rows:
        raise UserError(f"{path} has a header but no rows. Add at least one.")
    return Table(
        rows,
        str(path),
        grid.unit,
        {name: grid.header[found[name]].strip() for name in layout.columns if name in found},
        [cell for n, cell in enumerate(grid.header) if cell.strip() and n not in found.values()],
        problems.found,
        grid.notes,
    )


def _read_rows(grid: Grid, row_type: Any, layout: Layout, problems: Problems) -> list[Any]:
    found = layout.locate(grid.header)
    readers = [(name, index, _cell_reader(name, layout)) for name, index in found.items()]
    width = len(grid.header)
    least = 1 + max((at for name, at in found.items() if name not in layout.defaults), default=0)
    absent = layout.replaced(found)
    sparing = {
        name: found[c.spared_by] for name, c in layout.columns.items() if c.spared_by in found
    }
    rows: list[Any] = []
    for line, record in grid.records:
        if record == grid.header or not "".join(record).strip():
            continue
        if len(rows) == MAX_ROWS:
            problems.add(line, f"a file may have {MAX_ROWS:,} rows; split it, say by week")
            problems.check()
        if len(record) < least or "".join(record[width:]).strip():
            remedy = (
                "add the rest" if len(record) < least else "quote cells that hold the separator"
            )
            problems.add(line, f"the header has {width} cells and this has {len(record)}; {remedy}")
            continue
        record += [""] * (width - len(record))
        values = {}
        for name, index, read in readers:
            try:
                spared = name in sparing and record[sparing[name]].strip()
                values[name] = "" if spared and not record[index].strip() else read(record[index])
            except ValueError as error:
                problems.add(line, str(error))
        if len(values) == len(readers):
            rows.append(row_type(**values, **absent, line=line))
    return rows


def _cell_reader(name: str, layout: Layout) -> Callable[[str], object]:
    column = layout.columns[name]
    empty, name = layout.defaults.get(name, column.empty), name.rstrip("_")
    keeps_blanks = column.parse is cells.text and column.empty == ""  # such as an answer of "\n"

    # Cells repeat down a column, so the cache saves both the parsing and the memory.
    @lru_cache(maxsize=2**14)
    def read(cell: str) -> object:
        if len(cell) > MAX_CELL_CHARACTERS:
            raise ValueError(f"{name} has over {MAX_CELL_CHARACTERS:,} characters; shorten it")
        if cell.endswith(FORMULA_ERROR):
            raise ValueError(f"{name} is {cell}; repair the formula, or type the value")
        if not cell.strip():
            if empty is REQUIRED:
                raise ValueError(f"{name} is empty; fill it in")
            return cell if keeps_blanks else empty
        try:
            return column.parse(storable(cell))
        except ValueError as error:
            raise ValueError(f"{name} {quoted(cell)} {error}") from None

    return read
