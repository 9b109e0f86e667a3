"""What a section is given, and how it makes a table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from analysis.canary.history import Standing
from analysis.json_types import Entry, Results
from analysis.typeset.blocks import Blocks, Paragraph, Table
from analysis.typeset.numbers import number, with_interval
from evaluation.common.wave_names import WaveNames
from evaluation.design.schema import Rating

Cell = Callable[[Entry], object]
Columns = dict[str, str | Cell]  # by heading: a row's key, or a function of the row
MODEL_WEEK: Columns = {"Model": "model", "Week": "week"}
# The terminal cuts a longer series to its latest weeks.
MOST_WEEKS = 12
MOST_ROWS = 40


@dataclass(frozen=True)
class View:
    """The terminal is narrow and has no charts, so it gets more tables, with fewer weeks."""

    results: Results
    rating: Rating
    terminal: bool = False
    canary: Sequence[Standing] = ()

    @property
    def digits(self) -> str:
        return "z.3f" if self.terminal else "z.2f"

    @property
    def one_round(self) -> bool:
        return bool(self.results.get("ranking"))

    @cached_property
    def names(self) -> WaveNames:
        return WaveNames.of_results(self.results)

    def notes(self, key: str) -> Blocks:
        yield from map(Paragraph, self.results["notes"].get(key, ()))

    def table(
        self,
        caption: str,
        rows: Sequence[Entry],
        columns: Mapping[str, str | Cell],
        *,
        always: bool = False,
        name: str = "",
        csv: Sequence[Sequence[object]] = (),
        weekly: bool = False,
    ) -> Blocks:
        """Nothing where there are no rows, unless the report `always` writes its files.

        `name` and `csv` are for the report's files. The rows of a `weekly` table have a week.
        A column of waves' numbers is shown as the study names them.
        """
        if weekly and self.terminal:
            weeks = sorted({row["week"] for row in rows})
            shown = min(MOST_WEEKS, max(1, MOST_ROWS * len(weeks) // max(len(rows), 1)))
            if len(weeks) > shown:
                rows = [row for row in rows if row["week"] >= weeks[-shown]]
                caption += f" The last {shown} of {self.names.count(len(weeks))}."
        if self.one_round:
            columns = {heading: each for heading, each in columns.items() if heading != "Week"}
        if rows or (always and not self.terminal):
            cells = [[self._cell(row, each) for each in columns.values()] for row in rows]
            headings = tuple(self.names.heading if each == "Week" else each for each in columns)
            yield Table(headings, cells, name, caption, csv)

    def _cell(self, row: Entry, column: str | Cell) -> object:
        if callable(column):
            return column(row)
        dated = self.names.dated and column.endswith("week") and row[column] is not None
        return self.names.short(row[column]) if dated else row[column]


def unrounded(rows: Sequence[Entry], keys: str) -> list[list[object]]:
    """A header of the space-separated `keys`, and the rows' values."""
    return [list(keys.split()), *([row[key] for key in keys.split()] for row in rows)]


def value(key: str, spec: str = "z.2f") -> Cell:
    return lambda row: number(row[key], spec)


def estimate(key: str, spec: str = "z.2f", of: str = "") -> Cell:
    """A value with its interval, from the row or from its part `of`."""
    return lambda row: with_interval(row.get(of) if of else row, key, spec)


def with_changes(fit: Entry) -> list[Entry]:
    """A fit's means, each with its contrast against the first week under `change`."""
    changes = {(row["model"], row["week"]): row for row in fit["contrasts"]}
    return [mean | {"change": changes.get((mean["model"], mean["week"]))} for mean in fit["means"]]


def of_change(row: Entry, key: str) -> float | None:
    return row["change"][key] if row["change"] else None
