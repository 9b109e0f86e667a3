"""A sheet with a column for each rater or criterion, turned into one row for each rating."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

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
_PERSON = re.compile(
    r"(?:crowd|mturk|prolific)?(?:worker|turker|participant|respondent|evaluator|rater|annotator|coder"
    r"|reviewer)(?:id|name|code)?|(?:subject|user|judge|grader|prolificp?)id"
)
_filled = or_missing(str.strip)

Headings = dict[int, str]  # by position
Rows = list[tuple[int, list[str]]]


def lengthen(
    grid: Grid, layout: Layout, raters: Sequence[str] = (), criteria: Sequence[str] = ()
) -> Grid:
    """Any other table is returned as it is. Unless named, the scores are the columns of numbers."""
    missing, found = layout.missing(grid.header), layout.locate(grid.header)
    if raters and missing != ["rater", "score"]:
        raise UserError(
            "--raters needs a sheet with the columns week, model and prompt_id, "
            "and none named rater or score."
        )
    if criteria and ("score" in found or "criterion" in found):
        raise UserError("--criteria needs a sheet with no column named score or criterion.")
    if missing not in (["rater", "score"], ["score"]):
        return grid
    width = len(grid.header)
    rows = [(n, row + [""] * (width - len(row))) for n, row in grid.records if row != grid.header]
    others = {n: name.strip() for n, name in enumerate(grid.header) if n not in found.values()}
    if raters:
        return _stacked(grid, rows, _named(others, raters, "raters"), "rater", chosen=True)
    numeric = {
        n: name
        for n, name in others.items()
        if name and not _SUMMARY.fullmatch(folded(name)) and _holds_numbers([r[n] for _, r in rows])
    }
    person = found["rater"] if "rater" in found else _person(others, numeric)
    if person is not None and "criterion" not in found:
        columns = _named(others, criteria, "criteria") if criteria else dict(numeric)
        columns.pop(person, None)
        if criteria or len(columns) > 1:
            header = [*grid.header]
            header[person] = header[person] if "rater" in found else "rater"
            note = f"Read {quoted(grid.header[person].strip(), 30)} as the rater."
            grid = replace(grid, header=header, notes=[*grid.notes, note])
            return _stacked(grid, rows, columns, "criterion", chosen=bool(criteria))
    if criteria or person is not None or not _are_raters(numeric):
        return grid
    _refuse_rows_of_people(rows, list(found.values()), numeric)
    return _stacked(grid, rows, numeric, "rater", chosen=False)


def _stacked(grid: Grid, rows: Rows, columns: Headings, kind: str, *, chosen: bool) -> Grid:
    """A row for each filled cell of `columns`, with its heading in a column named `kind`."""
    names, width = list(columns.values()), len(grid.header)
    if len(set(map(folded, names))) < len(names):
        raise UserError(f"Two of these {kind} columns have one name: {_listed(names)}. Rename one.")
    kept = [n for n in range(width) if n not in columns]

    def records() -> Records:
        for line, row in rows:
            for column, name in columns.items():
                if score := _filled(row[column]):
                    yield line, [*(row[n] for n in kept), name, score, *row[width:]]

    note = f"Read as one {kind} each: {_listed(names)}."
    if not chosen:
        note += f" To choose other columns, give --{'raters' if kind == 'rater' else 'criteria'}."
    header = [*(grid.header[n] for n in kept), kind, "score"]
    return Grid(header, records(), grid.unit, [*grid.notes, note])


def _named(others: Headings, names: Sequence[str], flag: str) -> Headings:
    if absent := [name for name in names if folded(name) not in map(folded, others.values())]:
        raise UserError(
            f"--{flag} names {_listed(absent)}, which the sheet lacks. "
            f"Its other columns are: {_listed(list(others.values())) or 'none'}."
        )
    return {n: name for n, name in others.items() if folded(name) in map(folded, names)}


def _person(others: Headings, numeric: Headings) -> int | None:
    """The column that says who gave a row's scores, where its heading leaves no doubt."""
    people = {n: name for n, name in others.items() if _PERSON.fullmatch(folded(name))}
    if not people or any(_TITLED.fullmatch(folded(numeric[n])) for n in numeric.keys() - people):
        return None
    (first, name), *more = people.items()
    # Numbers under a bare "Annotator" may be that person's scores.
    if not more and (first not in numeric or folded(name).endswith("id")):
        return first
    if not more or people.keys() - numeric.keys():
        raise UserError(
            f"{_listed(list(people.values()))} may say who rated. If so, name that column: "
            "--map rater=YOURS. With a column of scores for each rater, name them: --raters A,B,C."
        )
    return None


def _are_raters(numeric: Headings) -> bool:
    titled = [name for name in numeric.values() if _TITLED.fullmatch(folded(name))]
    if titled and (doubtful := [name for name in numeric.values() if name not in titled]):
        raise UserError(
            f"The numbers under {_listed(doubtful)} may be a rater's scores or something else. "
            "With a column for each rater, name them all: --raters A,B,C. With a row for each "
            "rating, name its columns: --map rater=YOURS --map score=YOURS."
        )
    return len(numeric) > 1


def _refuse_rows_of_people(rows: Rows, known: list[int], columns: Headings) -> None:
    """A rater's column has one score for a response. A criterion's has one for each person."""
    seen: dict[tuple[object, ...], str] = {}
    for _, row in rows:
        for column, name in columns.items():
            score = _filled(row[column])
            if score and seen.setdefault((column, *(row[n] for n in known)), score) != score:
                raise UserError(
                    f"One response has several scores under {quoted(name, 30)}. If a row is one "
                    "person's scores on several criteria, name the column that says who: "
                    "--map rater=YOURS. If the columns are raters, name them: --raters A,B,C."
                )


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
