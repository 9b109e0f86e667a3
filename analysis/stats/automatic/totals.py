"""The run-to-run test on one number a run, such as a benchmark's total.

As with the canary's probes, the noise is learned from the runs themselves, three runs in a row
must confirm a change, and the new level then becomes the baseline.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import stdtrit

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
    """

    raised: int
    before: range
    after: range
    size: float
    low: float
    high: float


def confirmed_changes(totals: Sequence[float], budget: float, planned_runs: int) -> list[Change]:
    """Find the changes of level in a series. The first needs seven runs.

    Args:
        totals: One finite number for each run, in order. Leave out runs that have none.
        budget: The most chance of any false change, with independent normal noise.
        planned_runs: The runs over which the budget is spread, in equal parts.

    Returns:
        The changes, in order.
    """
    values = np.asarray(totals, float)
    if not np.isfinite(values).all():
        raise ValueError("Every total must be a finite number.")
    level = budget / (planned_runs * len(WINDOWS))
    starts, changes = [0], []
    for end in range(FEWEST_BEFORE + CONFIRMING_RUNS, len(values) + 1):
        seen = values[:end]
        earliest = starts[-1] + (CONFIRMING_RUNS if changes else FEWEST_BEFORE)
        splits = [end - window for window in WINDOWS if end - window >= earliest]
        if not any(_stands_out(seen, [*starts, split], level) for split in splits):
            continue
        onset = _likeliest_onset(seen, starts[-1], earliest)
        if _is_confirmed(seen[starts[-1] : onset], seen[onset:]):
            size, margin = _step(seen, [*starts, onset], 0.05)
            runs = range(starts[-1], onset), range(onset, end)
            changes.append(Change(end - 1, *runs, size, size - margin, size + margin))
            starts.append(onset)
    return changes


def _step(values: np.ndarray, starts: list[int], level: float) -> tuple[float, float]:
    """The last step and its margin of error, with the noise pooled over all the levels."""
    parts = [values[start:end] for start, end in pairwise([*starts, len(values)])]
    freedom = len(values) - len(parts)
    variance = sum(part.var() * len(part) for part in parts) / freedom
    before, after = parts[-2:]
    error = np.sqrt(variance * (1 / len(before) + 1 / len(after)))
    return float(after.mean() - before.mean()), float(-stdtrit(freedom, level / 2) * error)


def _stands_out(values: np.ndarray, starts: list[int], level: float) -> bool:
    size, margin = _step(values, starts, level)
    return bool(abs(size) > max(margin, ROUNDING * np.abs(values).max()))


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
