"""Means and paired changes of scores, with one value per prompt.

These scores are often all 0 or 1, or the same every week, which a normal mixed model cannot fit.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.stats.inference import CONFIDENCE
from analysis.stats.likelihood import Floats
from analysis.stats.safety import wilson_interval

Limits = tuple[float | None, float | None]

_UPPER = (1 + CONFIDENCE) / 2


@dataclass(frozen=True)
class Interval:
    """A mean and its 95% limits, which are None for a graded score that does not vary.

    Attributes:
        value: The mean.
        low: The lower 95% limit.
        high: The upper limit.
    """

    value: float
    low: float | None
    high: float | None


def mean_score(values: Floats, *, binary: bool, limits: Limits = (0, 1)) -> Interval:
    """Wilson's interval for a pass-or-fail score, else Student's.

    Args:
        values: One score per prompt.
        binary: Whether the score is pass or fail.
        limits: The score's lowest and highest value, or None where it has none.

    Returns:
        The mean and its interval.
    """
    mean = float(values.mean())
    if binary:
        return Interval(mean, *wilson_interval(mean, len(values)))
    return _student(values, limits)


def rate_change(differences: Floats) -> Interval:
    """Bonett and Price's interval: an extra pair each way keeps it honest when few flip.

    Args:
        differences: Each prompt's later score less its earlier one.

    Returns:
        The change of the rate, and its interval.
    """
    padded = np.r_[differences, 1, -1]
    margin = special.ndtri(_UPPER) * padded.std() / np.sqrt(len(padded))
    low, high = np.clip([padded.mean() - margin, padded.mean() + margin], -1, 1).tolist()
    return Interval(float(differences.mean()), low, high)


def graded_change(differences: Floats, reach: float | None = 1) -> Interval:
    """The paired t interval.

    Args:
        differences: Each prompt's later score less its earlier one.
        reach: The largest change that the scale allows, or None where it has no end.

    Returns:
        The mean change and its interval.
    """
    return _student(differences, (reach and -reach, reach))


def change_p(differences: Floats, *, binary: bool) -> float | None:
    """McNemar's exact test for a pass-or-fail score, else the paired t test.

    Args:
        differences: Each prompt's later score less its earlier one.
        binary: Whether the score is pass or fail.

    Returns:
        The two-sided p, or None where graded differences are all equal and not zero.
    """
    if not differences.any():
        return 1.0
    if binary:
        up, down = int((differences > 0).sum()), int((differences < 0).sum())
        return min(1.0, 2 * float(special.bdtr(min(up, down), up + down, 0.5)))
    if (se := _standard_error(differences)) is None:
        return None
    return 2 * float(special.stdtr(len(differences) - 1, -abs(differences.mean()) / se))


def _standard_error(values: Floats) -> float | None:
    return float(values.std(ddof=1) / np.sqrt(len(values))) if np.ptp(values) > 1e-12 else None


def _student(values: Floats, limits: Limits) -> Interval:
    mean = float(values.mean())
    if (se := _standard_error(values)) is None:
        return Interval(mean, None, None)
    margin = float(special.stdtrit(len(values) - 1, _UPPER)) * se
    return Interval(mean, *np.clip([mean - margin, mean + margin], *limits).tolist())
