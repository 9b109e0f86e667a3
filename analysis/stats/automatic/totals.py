"""The run-to-run test on one number a run, such as a benchmark's total.

As with the canary's probes, the noise is learned from the runs themselves, three runs in a row
must confirm a change, and the new level then becomes the baseline.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import stdtr, stdtrit

CONFIRMING_RUNS = 3
FEWEST_BEFORE = 4
WINDOWS = (3, 6, 12, 24)  # the latest runs that are set against the rest of their level
ROUNDING = 1e-9  # a difference below this share of the totals is the arithmetic's


@dataclass(frozen=True)
class Change:
    """A confirmed change. Runs are indices into the series, and later runs never alter it.

    Attributes:
        raised: The run that confirmed it.
        before: The runs of the old level.
        after: The runs from about where it began, through `raised`.
        size: The mean after, less the mean before.
        low: The lower end of a 95% interval, not adjusted for the search.
        high: Its upper end.
        p: The p-value of the test that raised it.
        threshold: That test's share of the error budget.
    """

    raised: int
    before: range
    after: range
    size: float
    low: float
    high: float
    p: float
    threshold: float


def confirmed_changes(totals: Sequence[float], budget: float, planned_runs: int) -> list[Change]:
    """Find the changes of level in a series. The first needs seven runs.

    Args:
        totals: One finite number for each run, in order. Leave out runs that have none.
        budget: The most chance of any false change, with independent normal noise.
        planned_runs: The runs over which the budget is spread, in equal parts.

    Returns:
        The changes, in order.
    """
    return changes_within(totals, [budget / planned_runs] * len(totals))


def changes_within(totals: Sequence[float], budgets: Sequence[float]) -> list[Change]:
    """`confirmed_changes`, where each run has a budget of its own.

    Args:
        totals: One finite number for each run, in order.
        budgets: For each run, the most chance that it raises a false change.

    Returns:
        The changes, in order.
    """
    values = np.asarray(totals, float)
    if not np.isfinite(values).all():
        raise ValueError("Every total must be a finite number.")
    starts = [0]
    changes: list[Change] = []
    for end in range(FEWEST_BEFORE + CONFIRMING_RUNS, len(values) + 1):
        seen, level = values[:end], budgets[end - 1] / len(WINDOWS)
        earliest = starts[-1] + (CONFIRMING_RUNS if changes else FEWEST_BEFORE)
        splits = [end - window for window in WINDOWS if end - window >= earliest]
        p = min((_p_value(seen, [*starts, split]) for split in splits), default=1.0)
        if p >= level:
            continue
        onset = _likeliest_onset(seen, starts[-1], earliest)
        if _is_confirmed(seen[starts[-1] : onset], seen[onset:]):
            size, error, freedom = _step(seen, [*starts, onset])
            margin = float(stdtrit(freedom, 0.975)) * error
            runs = range(starts[-1], onset), range(onset, end)
            changes.append(Change(end - 1, *runs, size, size - margin, size + margin, p, level))
            starts.append(onset)
    return changes


def _step(values: np.ndarray, starts: list[int]) -> tuple[float, float, int]:
    """The last step, its standard error and degrees of freedom, with the levels' noise pooled."""
    parts = [values[start:end] for start, end in pairwise([*starts, len(values)])]
    freedom = len(values) - len(parts)
    variance = sum(part.var() * len(part) for part in parts) / freedom
    before, after = parts[-2:]
    error = np.sqrt(variance * (1 / len(before) + 1 / len(after)))
    return float(after.mean() - before.mean()), float(error), freedom


def _p_value(values: np.ndarray, starts: list[int]) -> float:
    size, error, freedom = _step(values, starts)
    if abs(size) <= ROUNDING * np.abs(values).max():
        return 1.0
    return float(2 * stdtr(freedom, -abs(size) / error)) if error else 0.0


def _likeliest_onset(values: np.ndarray, start: int, earliest: int) -> int:
    """By least squares. It may be too recent to confirm, and then the next run looks again."""
    own = values[start:] - values[start:].mean()
    before = np.arange(earliest - start, len(own))
    explained = own.cumsum()[before - 1] ** 2 / (before * (len(own) - before))
    return start + int(before[explained.argmax()])


def _is_confirmed(before: np.ndarray, after: np.ndarray) -> bool:
    """Each of the latest runs is nearer to the new level than to the old."""
    latest = after[-CONFIRMING_RUNS:]
    nearer = np.abs(latest - after.mean()) < np.abs(latest - before.mean())
    return len(after) >= CONFIRMING_RUNS and bool(nearer.all())
