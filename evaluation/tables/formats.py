"""Turning a file of any supported format into a header and numbered rows of text."""

import csv
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from evaluation.common.errors import UserError
from evaluation.common.files import MAX_FILE_MEGABYTES, decode, lines_of, read_bytes
from evaluation.tables.cells import folded
from evaluation.tables.formulas import unprotect
from evaluation.tables.grid import MAX_ROWS, MAX_TITLE_ROWS, Grid, Records, cell_text
from evaluation.tables.json_rows import json_rows, other_layout
from evaluation.tables.layout import Layout
from evaluation.tables.workbooks import open_workbook

_JSON_START = re.compile(r"\s*+(?:\[\s*+)?\{")
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_grid(path: Path, layout: Layout) -> Grid:
    return grid_in(path, read_bytes(path), layout)


def grid_in(path: Path, data: bytes, layout: Layout) -> Grid:
    """The content decides the format, since file names often lie."""
    if data.startswith(_WORKBOOK_SIGNATURES):
        return open_workbook(path, data, layout)
    content = decode(path, data)
    if not content.strip():
        raise UserError(f"{path} is empty. It needs a header row and at least one row below it.")
    if _JSON_START.match(content) or path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
        return _json_objects(path, content, layout)
    return _delimited(path, content, layout)


def _delimited(path: Path, content: str, layout: Layout) -> Grid:
    """The header is the line, and the separator the one, that shows the table's own columns."""
    csv.field_size_limit(MAX_FILE_MEGABYTES * 2**20)  # long cells are refused with their row
    lines = lines_of(content)
    top = list(islice(lines, MAX_TITLE_ROWS + 1))
    candidates = (
        (
            next(csv.reader(top[start:], delimiter=separator, skipinitialspace=True)),
            start,
            separator,
        )
        for start in range(len(top))
        for separator in ",;\t|"
    )
    header, start, separator = max(candidates, key=lambda found: layout.fit(found[0])[:2])
    if not layout.locate(header):
        header = next(csv.reader(filter(str.strip, top)), [])
    # Typed as "a, b, c": the space belongs to the separator. Elsewhere it is indentation.
    spaced = top[start].count(f"{separator} ") >= max(len(header) - 1, 1)
    if _may_be_long(content):
        below = islice(lines_of(content), start + 1, None)
        rows = csv.reader(below, delimiter=separator, skipinitialspace=spaced)
        _refuse_long(path, (row for row in rows if row != header and "".join(row).strip()))
    reader = csv.reader(
        chain(top[start:], lines), delimiter=separator, skipinitialspace=spaced, strict=True
    )

    def records() -> Records:
        line = start + 1
        try:
            for record in reader:
                if line > start + 1:
                    yield line, [unprotect(cell) for cell in record]
                line = start + reader.line_num + 1
        except csv.Error as error:
            raise UserError(
                f"{path}, line {line}: a quoted cell does not end where it should. Put the whole "
                'cell in quotes and double each quote inside it: "say ""hello"" twice".'
            ) from error

    return Grid(header, records())


def _json_objects(path: Path, content: str, layout: Layout) -> Grid:
    if not content.lstrip().startswith("["):
        if _may_be_long(content):
            _refuse_long(path, (line for line in lines_of(content) if line.strip()))
    elif content.count("{") > MAX_ROWS:
        with suppress(ValueError, RecursionError):  # `json_rows` names the fault
            _refuse_long(path, json.loads(content, object_pairs_hook=len))
    header = list(dict.fromkeys(key for _, item in json_rows(path, content) for key in item))
    if len(set(map(folded, header))) < len(header) or len(header) > 1000:
        raise UserError(
            f"{path} spells a key in two ways, or has more than 1,000 keys. "
            "Use the same keys on every line."
        )
    if layout.missing(header) and len(top := list(islice(json_rows(path, content), 2))) == 1:
        holds_rows = any(isinstance(value, dict | list) for value in top[0][1].values())
        if holds_rows and not layout.locate(header) and not content.lstrip().startswith("["):
            raise other_layout(path, top[0][1])
    objects = json_rows(path, content)
    records = ((n, [cell_text(item.get(key)) for key in header]) for n, item in objects)
    return Grid(header, records, "entry" if content.lstrip().startswith("[") else "line")


def _may_be_long(content: str) -> bool:
    return content.count("\n") + content.count("\r") - content.count("\r\n") >= MAX_ROWS


def _refuse_long(path: Path, rows: Iterable[object]) -> None:
    """By counting alone, so that the refusal takes neither long nor much memory."""
    for _ in islice(rows, MAX_ROWS, None):
        raise UserError(f"{path} has more than {MAX_ROWS:,} rows. Split it, say by week.")
