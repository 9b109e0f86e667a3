"""Finding the table in a spreadsheet's workbook."""

import io
import re
import zipfile
import zlib
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import Any

from evaluation.common.errors import UserError
from evaluation.common.files import check_size
from evaluation.tables.formulas import unprotect
from evaluation.tables.grid import FORMULA_ERROR, MAX_TITLE_ROWS, Grid, cell_text
from evaluation.tables.layout import Layout

MAX_CELLS = 10_000_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\b[^<>]*? r="([A-Z]{1,7})(\d{1,10})"[^<>]*+(?<!/)>')
# #N/A is how a spreadsheet says that a value is missing, so it stays an empty cell.
_ERROR_CELL = re.compile(
    rb'( t=")e("[^<>]*+(?<!/)>\s*+(?:<(?:\w+:)?f\b[^<]*+(?:</(?:\w+:)?f>\s*+)?)?<(?:\w+:)?v>)'
    rb"(?!#N/A<)([^<]*+)"
)


def open_workbook(path: Path, data: bytes, layout: Layout) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(b"PK"):
            _check_extent(path, data)
            data = _with_errors_as_text(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        grids = {
            name: _sheet(book.get_sheet_by_name(name).to_python(skip_empty_area=False), layout)
            for name in book.sheet_names
        }
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise UserError(
            f"{path} is not a readable workbook ({error}). Save it again as xlsx, with no password."
        ) from error
    # Where no sheet is whole, as with a column for each rater, those that come closest.
    fewest = min((len(layout.missing(grid.header)) for grid in grids.values()), default=0)
    whole = [
        name
        for name, grid in grids.items()
        if len(layout.missing(grid.header)) == fewest and layout.locate(grid.header)
    ]
    if len(whole) > 1:
        raise UserError(
            f"{path} has this table on several sheets: {', '.join(whole)}. "
            "Put the rows on one sheet, or save each sheet as a file of its own."
        )
    return max(grids.values(), key=lambda grid: layout.fit(grid.header), default=_sheet([], layout))


def _check_extent(path: Path, data: bytes) -> None:
    """The library lays out a sheet whole, so one far cell would take all the memory there is."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(path, sum(member.file_size for member in archive.infolist()))
        area = 0
        for member in archive.namelist():
            width = height = 0
            for cell in _FILLED_CELL.finditer(archive.read(member)):
                column = reduce(lambda number, letter: number * 26 + letter - 64, cell[1], 0)
                width, height = max(width, column), max(height, int(cell[2]))
            area += width * height
    if area > MAX_CELLS:
        raise UserError(
            f"{path} spans more than {MAX_CELLS:,} cells. "
            "Delete any stray cell far from the table, or save the table as CSV."
        )


def _with_errors_as_text(data: bytes) -> bytes:
    """The library gives a cell such as #REF! as empty, which would count as not rated."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = dict.fromkeys(archive.namelist())
        if not any(b' t="e"' in archive.read(name) for name in names):
            return data
        as_text = rb"\1str\2\3" + FORMULA_ERROR.encode()
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as rewritten:
            for name in names:
                rewritten.writestr(name, _ERROR_CELL.sub(as_text, archive.read(name)))
    return copy.getvalue()


def _sheet(rows: list[list[Any]], layout: Layout) -> Grid:
    top = [list(map(cell_text, row)) for row in rows[: MAX_TITLE_ROWS + 1]]
    header = max(top, key=layout.fit, default=[])
    below = islice(enumerate(rows, 1), top.index(header) + 1 if top else 0, None)
    return Grid(
        header, ((n, [unprotect(cell_text(cell)) for cell in row]) for n, row in below), "row"
    )
