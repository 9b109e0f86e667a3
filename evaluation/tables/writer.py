"""Writing CSV that is safe to open in a spreadsheet."""

import csv
import io
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TextIO

from evaluation.common.errors import UserError
from evaluation.tables.formulas import protect

Rows = Iterable[Mapping[str, object] | Sequence[object]]


def write_csv(path: Path, columns: Sequence[str], rows: Rows) -> None:
    """Write UTF-8 CSV, replacing the file only once it is whole.

    A row is a sequence in the order of `columns`, or a mapping. None, NaN and a missing key
    become an empty cell.
    """
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("w", encoding="utf-8", newline="") as file:
                _write(file, columns, rows)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


def csv_text(columns: Sequence[str], rows: Rows) -> str:
    _write(text := io.StringIO(newline=""), columns, rows)
    return text.getvalue()


def _write(file: TextIO, columns: Sequence[str], rows: Rows) -> None:
    writer = csv.writer(file)
    writer.writerow(map(_cell, columns))
    for row in rows:
        writer.writerow(map(_cell, map(row.get, columns) if isinstance(row, Mapping) else row))


def _cell(value: object) -> str:
    if isinstance(value, str):
        return protect(value)
    if isinstance(value, bool):
        return str(value).lower()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return str(value)
