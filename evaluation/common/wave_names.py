"""What a study's waves are called where a person reads of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from typing import Any, NamedTuple, Self

from evaluation.common.text import counted


class Period(NamedTuple):
    first_day: date
    last_day: date

    @property
    def days(self) -> int:
        return (self.last_day - self.first_day).days + 1


@dataclass(frozen=True)
class WaveNames:
    """A weekly study says "week 6", a daily one "2027-01-09", any other "wave 6 (2027-02-08)"."""

    unit: str = "week"  # or "day" or "wave"
    periods: Mapping[int, Period] = field(default_factory=dict)

    @classmethod
    def of_periods(cls, periods: Mapping[int, Period], cadence_days: int) -> Self:
        """The unit is a week or a day only if one step in the waves' numbers is always that."""
        lengths = {period.days for period in periods.values()} or {cadence_days}
        origins = {period.first_day.toordinal() - week for week, period in periods.items()}
        daily = lengths == {1} and len(origins) <= 1
        return cls("week" if lengths == {7} else "day" if daily else "wave", periods)

    @classmethod
    def of_results(cls, results: Mapping[str, Any]) -> Self:
        """From a document that holds `as_json` under `calendar`. One of 0.1.0 has none."""
        if not (calendar := results.get("calendar")):
            return cls()
        periods = {
            row["week"]: Period(*(date.fromisoformat(row[key]) for key in Period._fields))
            for row in calendar["periods"]
        }
        return cls(calendar["unit"], periods)

    def as_json(self) -> dict[str, Any]:
        periods = [
            {"week": week, "first_day": str(first), "last_day": str(last)}
            for week, (first, last) in sorted(self.periods.items())
        ]
        return {"unit": self.unit, "periods": periods}

    @property
    def units(self) -> str:
        return f"{self.unit}s"

    @property
    def preposition(self) -> str:
        return "on" if self.unit == "day" else "in"

    @property
    def dated(self) -> bool:
        return self.unit == "day" and bool(self.periods)

    @property
    def heading(self) -> str:
        """Of an axis or a column whose entries are `short`."""
        return "Date" if self.dated else self.unit.capitalize()

    def short(self, week: int) -> str:
        """Under the `heading`: "6" or "2027-01-09"."""
        return str(self._date(week) or week)

    def one(self, week: int) -> str:
        if day := self._date(week):
            return str(day)
        if self.unit == "wave" and week in self.periods:
            return f"wave {week} ({self.periods[week].first_day})"
        return f"{self.unit} {week}"

    def title(self, week: int) -> str:
        """`one`, to begin a sentence."""
        return self.one(week).capitalize()

    def when(self, week: int) -> str:
        """With its preposition: "in week 6" or "on 2027-01-09"."""
        return f"{self.preposition} {self.one(week)}"

    def several(self, weeks: Iterable[int]) -> str:
        """Such as "weeks 1–5, 8", or "2027-01-04 to 2027-01-08"."""
        ordered = sorted(set(weeks))
        if len(ordered) < 2:
            return self.one(ordered[0]) if ordered else f"no {self.unit}"
        ends = [dict.fromkeys((run[0], run[-1])) for run in _runs(ordered)]
        if self._date(ordered[0]):
            return ", ".join(" to ".join(map(self.short, pair)) for pair in ends)
        return f"{self.units} {', '.join('–'.join(map(str, pair)) for pair in ends)}"

    def both(self, first: int, second: int) -> str:
        """Such as "weeks 1 and 6", or "2027-01-04 and 2027-01-09"."""
        if self._date(first) and self._date(second):
            return f"{self.short(first)} and {self.short(second)}"
        return f"{self.units} {first} and {second}"

    def during(self, weeks: Iterable[int]) -> str:
        """`several`, with its preposition."""
        return f"{self.preposition} {self.several(weeks)}"

    def count(self, number: int) -> str:
        return counted(number, self.unit)

    def _date(self, week: int) -> date | None:
        """Of a daily wave, be it missed or still to come. Earlier imported ones have none."""
        first = self._first_dated
        if self.unit != "day" or first is None or week < first:
            return None
        return self.periods[first].first_day + timedelta(days=int(week - first))

    @cached_property
    def _first_dated(self) -> int | None:
        return min(self.periods, default=None)


def _runs(ordered: list[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    for week in ordered:
        if runs and week == runs[-1][-1] + 1:
            runs[-1].append(week)
        else:
            runs.append([week])
    return runs
