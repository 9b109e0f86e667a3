"""Finding the waves that a file's dates belong to. No stored wave is ever renumbered."""

from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, time
from itertools import pairwise
from math import ceil
from statistics import median_low
from typing import NamedTuple, Protocol

from evaluation.design.schema import Design
from evaluation.importing.outcome import Outcome
from evaluation.models import Study, Wave
from evaluation.tables import Problems, cells
from evaluation.tables.dates import read_dates
from evaluation.waves.calendar import study_calendar

MOST_PLANNED = 1000


class Dated(Protocol):
    @property
    def date(self) -> str: ...
    @property
    def line(self) -> int: ...


class Place(NamedTuple):
    week: int
    moment: datetime


def place_dates(
    study: Study, rows: Iterable[Dated], problems: Problems, outcome: Outcome
) -> dict[str, Place]:
    """By the date as written. It adds the waves that are new, so use it in a transaction."""
    lines: dict[str, int] = {}
    for row in rows:
        lines.setdefault(row.date, row.line)
    moments = read_dates(lines, problems)
    problems.check()
    days = {moment.date(): lines[cell] for cell, moment in reversed(moments.items())}
    waves = _Waves(study, days)
    weeks = {}
    for day in sorted(days):
        try:
            weeks[day] = waves.number_of(day)
        except ValueError as error:
            problems.add(days[day], f"date {day} {error}")
    problems.check()
    outcome.added["wave"] += len(waves.added)
    outcome.notes.append(f"The dates were read as {_span(weeks)}.")
    if waves.added and waves.last_undated:
        outcome.notes.append(
            f"Wave {waves.last_undated} has no date, so the new dates were taken to follow it."
        )
    return {cell: Place(weeks[moment.date()], moment) for cell, moment in moments.items()}


def _span(weeks: Mapping[date, int]) -> str:
    ends = sorted({min(weeks), max(weeks)})
    return " to ".join(f"{day} (wave {weeks[day]})" for day in ends)


class _Waves:
    """A study that collects has a calendar. In any other, each date is a wave of one day."""

    def __init__(self, study: Study, days: Iterable[date]) -> None:
        waves = list(study.waves.weekly().select_for_update())
        self._study, self.added = study, list[Wave]()
        self._dated = {w.number: (w.first_day, w.last_day) for w in waves if w.first_day}
        self._undated = {wave.number for wave in waves} - self._dated.keys()
        self._collects = bool(study.design.schedule.start_date) or any(
            not wave.imported for wave in waves
        )
        latest = max(self._undated, default=0)
        self.last_undated = 0 if self._collects or latest < max(self._dated, default=0) else latest
        if len(self._dated) < 2 and not (self._collects or self._undated):
            _fit_cadence(study, sorted({*days, *(first for first, _ in self._dated.values())}))

    def number_of(self, day: date) -> int:
        for number, (first, last) in self._dated.items():
            if first <= day <= (last or first):
                return number
        before = max((n for n, (first, _) in self._dated.items() if first < day), default=0)
        after = min((n for n, (first, _) in self._dated.items() if first > day), default=None)
        if self._collects:
            calendar = study_calendar(self._study, midnight := datetime.combine(day, time(), UTC))
            number = calendar.week_at(midnight)
            first, last = calendar.period(number) or (day, day)
        else:
            number, first, last = self._following(before, day), day, day
            number = number if after else max(number, self.last_undated + 1)
        if number <= before or (after and number >= after) or number in self._undated:
            stored = f"wave {after} ({self._dated[after][0]})" if after else "the study's next"
            raise ValueError(
                f"has no free wave number before {stored}, and waves are never renumbered; "
                "import all the dates into a new study, or remove these rows"
            )
        if number > cells.MAX_WEEK:
            raise ValueError(f"would be wave {number:,}, past {cells.MAX_WEEK:,}; check its year")
        self._dated[number] = first, last
        wave = Wave(study=self._study, number=number, imported=True, first_day=first, last_day=last)
        wave.save()
        self.added.append(wave)
        return number

    def _following(self, before: int, day: date) -> int:
        """A missed wave leaves its number free, so that the numbers keep pace with time."""
        if not before:
            return 1
        gap = (day - self._dated[before][0]).days
        return before + max(1, round(gap / self._study.design.schedule.cadence_days))


def _fit_cadence(study: Study, days: list[date]) -> None:
    """The usual gap, and a budget for a year. Settings that someone chose are left alone."""
    design, defaults = study.design, Design()
    chosen = (design.schedule, design.analysis) != (defaults.schedule, defaults.analysis)
    if len(days) < 2 or chosen or design.models or hasattr(study, "preregistration"):
        return
    cadence = min(366, median_low((later - day).days for day, later in pairwise(days)))
    planned = max(design.analysis.planned_waves, 365 // cadence, ceil(len(days) * 1.5))
    settings = design.model_dump(mode="json")
    settings["schedule"]["cadence_days"] = cadence
    settings["analysis"]["planned_waves"] = min(planned, MOST_PLANNED)
    study.settings = settings
    study.save(update_fields=["settings"])
    del study.design
