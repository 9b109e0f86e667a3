"""Imported totals, one number a run, as alarms like those on any other measure."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from analysis.json_types import Entry
from analysis.stats.automatic.looks import Shift
from analysis.stats.automatic.totals import CONFIRMING_RUNS, FEWEST_BEFORE, changes_within
from evaluation.common.text import listed
from evaluation.measures import Measure

FEWEST_RUNS = FEWEST_BEFORE + CONFIRMING_RUNS


class Totals:
    """One model's totals of one measure, in the order of the runs. A wave can have several."""

    def __init__(self, measure: Measure, rows: pd.DataFrame) -> None:
        self.measure = measure
        self.weeks: list[int] = rows["week"].tolist()
        self.runs = rows["week"].value_counts().to_dict()
        self._totals = rows["value"].to_numpy()

    def could_tell(self, budgets: Mapping[Any, float]) -> bool:
        return any(budgets.get(week) for week in self.weeks[FEWEST_RUNS - 1 :])

    def shifts(
        self, budgets: Mapping[Any, float], events: list[int]
    ) -> Iterator[tuple[Shift, Entry]]:
        """Each change, with its size. A wave's runs share what it may spend on this measure.

        A change joins the first of the model's `events` that was raised since it began.
        """
        shares = [budgets.get(week, 0) / self.runs[week] for week in self.weeks]
        earlier = 0
        for change in changes_within(self._totals.tolist(), shares):
            sides = {"before": change.before, "after": change.after}
            before, after = (sorted({self.weeks[run] for run in runs}) for runs in sides.values())
            week, rose = after[-1], change.size > 0
            since = max(earlier + 1, after[0])
            event = earlier = min((e for e in events if since <= e <= week), default=week)
            sized = {
                **{side: float(self._totals[runs].mean()) for side, runs in sides.items()},
                **{key: getattr(change, key) for key in ("size", "low", "high")},
                "direction": "up" if rose else "down",
                "worse": rose == (self.measure.better == "lower"),
            }
            test = change.p, change.threshold
            yield Shift(week, self.measure.name, rose, *test, before, after, event), sized


def too_short_sentence(short: list[Totals], *, alone: bool) -> str:
    """`alone`: the verdict has nothing else, and already says that it is too early."""
    series = listed([each.measure.label for each in short])
    need = f"need {FEWEST_RUNS} runs, in two waves or more."
    return (
        f"The totals of {series} {need}"
        if alone
        else f"It is too early for the totals of {series}, which {need}"
    )
