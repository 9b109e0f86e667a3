"""Where a model's weekly mean moved to a new level: PELT under the modified BIC."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import ruptures
from numpy.typing import ArrayLike
from ruptures.base import BaseCost

from analysis.stats.errors import NotEstimableError
from analysis.stats.estimates import MixedModel
from analysis.stats.likelihood import Floats

MIN_SEGMENT = 2
MAX_CHANGES = 3


@dataclass(frozen=True)
class ChangePoint:
    """The first week of a new level, with the mean of the weekly means on either side.

    Attributes:
        model: The model's name.
        week: The first week of the new level.
        before: The earlier level, in points.
        after: The new level.
        line_fits_better: The model's series is better read as a steady trend than as steps.
    """

    model: str
    week: int
    before: float
    after: float
    line_fits_better: bool


class _SegmentCost(BaseCost):
    """A normal mean shift at unit variance, plus MBIC's term for the segment's length."""

    model = "mbic"
    min_size = 1

    def fit(self, signal: Floats) -> "_SegmentCost":
        self.signal = signal
        return self

    def error(self, start: int, end: int) -> float:
        return _segment_cost(self.signal[start:end])


def find_changes(
    series: ArrayLike, *, max_changes: int = MAX_CHANGES, min_segment: int = MIN_SEGMENT
) -> list[int]:
    """Find where a series moves to a new level.

    Args:
        series: Values in order of time, scaled to unit variance.
        max_changes: The most changes to report.
        min_segment: The fewest weeks in a level.

    Returns:
        The 0-based index at which each new level starts.
    """
    values = np.asarray(series, dtype=float)
    if len(values) < 2 * min_segment:
        return []
    options = {"custom_cost": _SegmentCost(), "min_size": min_segment, "jump": 1}
    ends = ruptures.Pelt(**options).fit_predict(values, pen=_penalty(len(values)))
    if len(ends) - 1 > max_changes:
        ends = ruptures.Dynp(**options).fit_predict(values, n_bkps=max_changes)
    return [int(end) for end in ends[:-1]]


def change_points(
    fit: MixedModel, model: str, *, max_changes: int = MAX_CHANGES, min_segment: int = MIN_SEGMENT
) -> tuple[ChangePoint, ...]:
    """Find the changes in one model's weekly means.

    Args:
        fit: From `fit_mixed_model`.
        model: The model's name.
        max_changes: The most changes to report.
        min_segment: The fewest weeks in a level.

    Returns:
        The change points, by week.

    Raises:
        NotEstimableError: The model has fewer than `2 * min_segment` weeks.
    """
    weeks = [mean.week for mean in fit.means if mean.model == model]
    if len(weeks) < 2 * min_segment:
        raise NotEstimableError(
            f"the search needs {2 * min_segment} rated waves and has {len(weeks)}"
        )
    means = np.array([mean.mean for mean in fit.means if mean.model == model])
    # A mean's own SE includes the prompt and rater effects, which cancel between weeks.
    noise = np.mean([c.se for c in fit.contrasts if c.model == model]) / np.sqrt(2)
    starts = find_changes(means / noise, max_changes=max_changes, min_segment=min_segment)
    line = _line_fits_better(weeks, means / noise, starts)
    levels = [float(segment.mean()) for segment in np.split(means, starts)]
    return tuple(
        ChangePoint(model, weeks[start], before, after, line)
        for start, (before, after) in zip(starts, pairwise(levels), strict=True)
    )


def _segment_cost(values: Floats) -> float:
    return float(len(values) * values.var() + np.log(len(values)))


def _penalty(length: int) -> float:
    return float(3 * np.log(length))


def _line_fits_better(weeks: list[int], values: Floats, starts: list[int]) -> bool:
    """Compare penalised costs. A line is one segment, and pays BIC's ln n for its slope."""
    steps = sum(map(_segment_cost, np.split(values, starts))) + len(starts) * _penalty(len(values))
    residuals = values - np.polynomial.Polynomial.fit(weeks, values, 1)(np.array(weeks))
    return bool(_segment_cost(residuals) + np.log(len(values)) < steps)
