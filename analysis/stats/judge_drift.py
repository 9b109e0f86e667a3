"""A judge's own drift, on the fixed pairs that it sees again in every wave.

The tests are exact. While a judge stays the same, the order of one pair's weekly verdicts is
chance. That holds too for a judge that never varies, where a t test would divide by zero.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from analysis.stats.errors import NotEstimableError
from analysis.stats.judge_agreement import OUTCOME, raw_log_odds
from analysis.stats.logistic import Floats

BUDGET = 0.05
WINDOWS = (1, 2)  # the last so many waves are set against the earlier ones
STEPS = 20  # probabilities count in twentieths, so that a change of rounding is no drift


@dataclass(frozen=True)
class FixedPairs:
    """One judge's lean toward the response shown first, as pairs × weeks with NaN for missing.

    Attributes:
        weeks: The week of each column.
        verdicts: 1, ½ or 0.
        probabilities: The same lean from token probabilities.
    """

    weeks: list[int]
    verdicts: Floats
    probabilities: Floats


@dataclass(frozen=True)
class Drift:
    """One wave's verdicts against those of `baseline_week`, on the pairs that have both.

    Attributes:
        baseline_week: The judge's first week.
        pairs: How many pairs count.
        changed: How many of them got another verdict.
        shift: The mean change in y, toward the response shown first.
    """

    baseline_week: int
    pairs: int
    changed: int
    shift: float


@dataclass(frozen=True)
class Shift:
    """An alarm on a judge.

    Attributes:
        week: The week in which it was raised.
        size: The mean change in the lean toward the response shown first.
        movement: The mean change, whichever way.
        p: Exact, and corrected for its two tests.
    """

    week: int
    size: float
    movement: float
    p: float


def judge_alarms(judgments: pd.DataFrame, planned_waves: int) -> list[dict[str, Any]]:
    """Find the weeks in which a judge changed.

    Args:
        judgments: As for `fixed_pairs`.
        planned_waves: How many waves share the error budget.

    Returns:
        Entries for the `alarms` of `analyze --json`, by week.
    """
    alarms = [
        {
            "week": shift.week,
            "model": None,
            "direction": "up" if shift.size > 0 else "down",
            "cause": "judge",
            "judge": judge,
            "size": shift.size,
            "movement": shift.movement,
            "p": shift.p,
        }
        for judge, pairs in fixed_pairs(judgments).items()
        for shift in shifts(pairs, planned_waves)
    ]
    return sorted(alarms, key=lambda alarm: alarm["week"])


def fixed_pairs(judgments: pd.DataFrame) -> dict[str, FixedPairs]:
    """Gather the verdicts on the fixed pairs. A late one does not show its own week's judge.

    Args:
        judgments: Columns `judge`, `week`, `fixed_pair`, `late` and those of `raw_log_odds`.

    Returns:
        The pairs of each judge.
    """
    if judgments.empty:
        return {}
    rows = judgments[~judgments["late"]].dropna(subset=["fixed_pair", "verdict"])
    lean = np.where(rows["p_floor"].notna(), expit(raw_log_odds(rows)), np.nan)
    rows = rows.assign(y=rows["verdict"].map(OUTCOME), lean=lean)
    tables = {}
    for judge, own in rows.groupby("judge"):
        wide = own.set_index(["fixed_pair", "week"])[["y", "lean"]].unstack()
        weeks = sorted(set(own["week"].tolist()))
        y, leans = (wide[column][weeks].to_numpy(float) for column in ("y", "lean"))
        tables[str(judge)] = FixedPairs(weeks, y, leans)
    return tables


def drift(pairs: FixedPairs | None, week: int) -> Drift | None:
    """Compare one week's verdicts with those of the judge's first wave.

    Args:
        pairs: One judge's, from `fixed_pairs`.
        week: The week's number.

    Returns:
        The drift, or None in the first wave.

    Raises:
        NotEstimableError: No pair has a verdict in both weeks.
    """
    if pairs is None or week not in pairs.weeks:
        raise NotEstimableError("no fixed pair got a verdict in time")
    if week == pairs.weeks[0]:
        return None
    change = pairs.verdicts[:, pairs.weeks.index(week)] - pairs.verdicts[:, 0]
    if not len(change := change[~np.isnan(change)]):
        raise NotEstimableError(f"none of its fixed pairs has a verdict in wave {pairs.weeks[0]}")
    return Drift(pairs.weeks[0], len(change), int(np.count_nonzero(change)), float(change.mean()))


def shifts(pairs: FixedPairs, planned_waves: int) -> Iterator[Shift]:
    """Each wave is tested on what was known by then. An alarm's wave begins the next baseline.

    Args:
        pairs: One judge's, from `fixed_pairs`.
        planned_waves: How many waves share the error budget.

    Yields:
        The alarms, by week.
    """
    level = BUDGET / ((planned_waves - 1) * len(WINDOWS))
    start = 0
    for end, week in enumerate(pairs.weeks, 1):
        verdicts, lean = pairs.verdicts[:, start:end], pairs.probabilities[:, start:end]
        # Probabilities say more, but a service that stops sending them has not changed its mind.
        comparable = np.isnan(lean).sum() == np.isnan(verdicts).sum()
        steps = np.rint(STEPS * (lean if comparable else verdicts))
        looks = [_look(steps, window, week) for window in WINDOWS if end - start > window]
        if found := [look for look in looks if look and look.p <= level]:
            yield min(found, key=lambda look: look.p)
            start = end - 1


def _look(steps: Floats, window: int, week: int) -> Shift | None:
    """Tests for a move one way, and for moves that cancel out; p is corrected for the two."""
    known = ~np.isnan(steps)
    steps = steps[known[:, -window:].all(axis=1) & known[:, :-window].any(axis=1)]
    if not len(steps):
        return None
    # Every choice of `window` weeks, of which the last is the one that happened.
    if window == 1:
        sums = steps
    else:
        one, other = np.triu_indices(steps.shape[1], 1)
        sums = steps[:, one] + steps[:, other]
    distances = np.rint(np.abs(sums - window * np.nanmean(steps, axis=1, keepdims=True)))
    p = 2 * min(2 * min(_tails(sums)), _tails(distances)[1])
    change = (sums[:, -1] / window - np.nanmean(steps[:, :-window], axis=1)) / STEPS
    return Shift(week, round(float(change.mean()), 12), float(np.abs(change).mean()), min(p, 1))


def _tails(choices: Floats) -> tuple[float, float]:
    """The chances that a draw from each row sums to at most, and at least, the last column."""
    choices = choices - np.nanmin(choices, axis=1, keepdims=True)
    chances: NDArray[Any] = np.ones(1)
    for row in choices[np.nanmax(choices, axis=1) > 0]:
        values = row[~np.isnan(row)].astype(int)
        chances = np.convolve(chances, np.bincount(values) / len(values))
    observed = int(choices[:, -1].sum())
    return float(chances[: observed + 1].sum()), float(chances[observed:].sum())
