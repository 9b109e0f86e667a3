"""How often a new generation lands on the other side of a pass mark."""

from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import NDArray
from scipy import special

from analysis.stats.audit.grid import DECIMALS, Floats


@dataclass(frozen=True)
class Flips:
    """How often a pass mark was crossed. Half-lives are in generations, and None is never.

    Attributes:
        flips: How many transitions crossed it.
        transitions: How many there are.
        low: The lower 95% limit of the chance of a flip.
        high: The upper limit.
        half_life: Until a flip is as likely as not.
        half_life_low: Its lower limit.
        half_life_high: Its upper limit.
    """

    flips: int
    transitions: int
    low: float | None = None
    high: float | None = None
    half_life: float | None = None
    half_life_low: float | None = None
    half_life_high: float | None = None


def passes(scores: Floats | float, threshold: float) -> NDArray[np.bool_]:
    """A score equal to the threshold passes.

    Args:
        scores: Rates from 0 to 1.
        threshold: The pass mark.

    Returns:
        Whether each one passes.
    """
    return np.round(scores - threshold, DECIMALS) >= 0


def count_flips(before: Floats, after: Floats, threshold: float) -> Flips:
    """Count the transitions that cross a pass mark.

    Args:
        before: Each transition's earlier score.
        after: Its later score.
        threshold: The pass mark.

    Returns:
        The count, with Clopper and Pearson's interval and the half-life.
    """
    k, n = int((passes(before, threshold) != passes(after, threshold)).sum()), len(before)
    if not n:
        return Flips(0, 0)
    # Clopper and Pearson's limits.
    low = float(special.betaincinv(k, n - k + 1, 0.025)) if k else 0.0
    high = float(special.betaincinv(k + 1, n - k, 0.975)) if k < n else 1.0
    return Flips(k, n, low, high, _half_life(k / n), _half_life(high), _half_life(low))


def _half_life(chance: float) -> float | None:
    if chance == 0:
        return None
    return 0.0 if chance == 1 else log(2) / -log(1 - chance)
