"""The audit counts and audit items tables. A file with an `item` column is the second."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from typing import Annotated, NamedTuple, get_args

from evaluation.audit.extraction import Rule, extract
from evaluation.common.errors import UserError
from evaluation.tables import Column, Table, cells, read_table

Name = Annotated[str, Column()]
Count = Annotated[int | None, Column(cells.count)]
_GENERATION_WORD = re.compile(r"^(?:generation|gen|g)[\s_.#-]*", re.IGNORECASE)
_DAY_COUNT = re.compile(r"([3-6]\d{4})(?:[.,]\d+)?")
_DAY_ZERO = date(1899, 12, 30)  # of Excel, LibreOffice and Google Sheets
_TRUTH = {"true": 1, "yes": 1, "wahr": 1, "vrai": 1, "false": 0, "no": 0, "falsch": 0, "faux": 0}


def _generation(cell: str) -> int:
    try:
        return cells.count(str(cells.whole_number(_GENERATION_WORD.sub("", cell.strip()))))
    except ValueError:
        raise ValueError("is not a generation; number a line's releases 1, 2, 3") from None


def _correct(cell: str) -> int:
    word = cell.strip().casefold()
    return _TRUTH[word] if word in _TRUTH else cells.count(cell)


def _template(cell: str) -> str:
    name = cells.name(cell)
    return name.upper() if re.fullmatch(r"t\d", name) else name


def _rule(cell: str) -> str:
    if cell not in get_args(Rule):
        raise ValueError(f"is not one of {', '.join(get_args(Rule))}")
    return cell


class Result(NamedTuple):
    """`line_` is the column `line`, the release line. `line` is the row's place in the file."""

    line_: Name
    generation: Annotated[int, Column(_generation)]
    checkpoint: Name
    benchmark: Name
    template: Annotated[str, Column(_template)]
    correct: Annotated[int | None, Column(cells.or_missing(_correct), empty=None)]
    item: Name = ""
    parsed: Count = None
    total: Count = None
    dimension: Name = ""
    revision: Name = ""
    date: Annotated[str, Column(cells.date)] = ""
    size: Name = ""
    simulated: Annotated[bool, Column(cells.flag)] = False
    completion: Annotated[str, Column(cells.text)] = ""
    finish_reason: Name = ""
    rule: Annotated[Rule | None, Column(_rule)] = None
    options: Count = None
    answer: Name = ""
    line: int = 0


def read_results(path: Path, renames: Mapping[str, str], *, redo: bool) -> Table[Result]:
    """With `redo`, each item's result is read anew from its completion."""
    table = read_table(path, Result, renames, defer_problems=True)
    if "item" not in table.columns and not {"parsed", "total"} <= set(table.columns):
        raise UserError(
            f"{path} needs the columns parsed and total for counts, or item for item results. "
            "Add them, or name your own with --map OURS=THEIRS."
        )
    table = _noting_thousands(_with_dates(table))
    if not redo:
        return table
    if missing := {"item", "completion", "rule", "options", "answer"} - set(table.columns):
        raise UserError(
            f"--extract needs the file of export_traces. {path} lacks {', '.join(sorted(missing))}."
        )
    unreadable = [(row.line, "rule is empty; fill it in") for row in table.rows if not row.rule]
    rows = [_extracted(row, row.rule) for row in table.rows if row.rule]
    return replace(table, rows=rows, unreadable=[*table.unreadable, *unreadable])


def _with_dates(table: Table[Result]) -> Table[Result]:
    """A date cell that lost its format is saved as a count of days."""
    days = {
        cell: str(_DAY_ZERO + timedelta(int(found[1])))
        for cell in dict.fromkeys(row.date for row in table.rows)
        if (found := _DAY_COUNT.fullmatch(cell))
    }
    if not days:
        return table
    cell, day = next(iter(days.items()))
    remark = (
        f"{table.source} has dates as a spreadsheet's count of days: {cell} was read as {day}. "
        "If that is wrong, write them as year-month-day."
    )
    rows = [row._replace(date=days.get(row.date, row.date)) for row in table.rows]
    return replace(table, rows=rows, remarks=[*table.remarks, remark])


def _noting_thousands(table: Table[Result]) -> Table[Result]:
    """`2,000` is two thousand, except in a sheet that shows three decimals after a comma."""
    counts = (n or 0 for row in table.rows for n in (row.correct, row.parsed, row.total))
    if "item" in table.columns or any(count % 1000 for count in counts):
        return table
    remark = (
        f"Every count in {table.source} was read as whole thousands. If ,000 stands for decimals "
        "there, save the counts without them."
    )
    return replace(table, remarks=[*table.remarks, remark])


def _extracted(row: Result, rule: Rule) -> Result:
    found = extract(row.completion, rule, row.options or 0, truncated=row.finish_reason == "length")
    return row._replace(correct=int(found == row.answer) if found else None)
