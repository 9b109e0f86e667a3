"""A confidence sequence for a mean preference: an interval that holds at every look.

Against each mean on a grid, a gambler bets that the next preference lies above it, and another
that it lies below. Where that is not so on average, no way of staking makes the wealth likely to
grow 40-fold, ever (Ville's inequality), so a mean is ruled out once it has. See Waudby-Smith and
Ramdas (2024), "Estimating means of bounded random variables by betting".

Only NumPy is imported, since the server runs this after every judgment.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

MOST = 2  # a preference runs from -2, the candidate much worse, to 2
MARGIN = 0.25  # one step on one prompt in four
ERROR = 0.05
BETTER, WORSE, SAME, UNDECIDED = "better", "worse", "same", "undecided"

_GOAL = 2 / ERROR
# Every hundredth. Zero gives way to its neighbours, so that a verdict's interval leaves it out.
_MEANS = np.r_[np.arange(-199, 0) / 100, -0.001, 0.001, np.arange(1, 200) / 100]
_ENDS = np.r_[-MOST, _MEANS]
# Shares of the wealth, and the first trust in each. 0.4 suits a difference of a quarter step.
_STAKES, _TRUST = np.array([0.1, 0.4, 0.6, 0.9]), np.array([0.05, 0.5, 0.35, 0.1])
_FIRST_SQUARE = 0.3  # a guess at the mean squared return, which counts as one pair


@dataclass(frozen=True)
class Standing:
    """How a comparison stands.

    Attributes:
        verdict: Of the candidate. None while more pairs are needed.
        read: The places of the order that were read.
        pairs: Those of them that have a preference.
        preference: Their mean.
        low: The lower end of its 95% interval.
        high: The upper end.
    """

    verdict: str | None
    read: int
    pairs: int
    preference: float | None
    low: float
    high: float


class _Gamblers:
    """One for each mean of the grid in each direction. The second row sees the signs turned."""

    def __init__(self) -> None:
        shape = (2, _MEANS.size)
        self.wealth, self.squares = np.ones(shape), np.full(shape, _FIRST_SQUARE)
        self.trust = _TRUST[:, None, None] * np.ones(shape)
        self.bets = 0

    def bet(self, preference: int, left: int) -> None:
        """A stake may depend on anything but the preference that it is put on."""
        self.bets += 1
        learnt = (self.trust * _STAKES[:, None, None]).sum(0)
        # Wealth short of the goal is worth nothing at the end, so late stakes are bolder.
        needed = np.sqrt(2 * np.log(_GOAL / self.wealth) * self.bets / (left * self.squares))
        stake = np.minimum(np.maximum(learnt, needed), _STAKES[-1]) * (self.wealth < _GOAL)
        returns = (np.array([[preference], [-preference]]) - _MEANS) / (MOST + _MEANS)
        self.wealth = np.clip(self.wealth * (1 + stake * returns), 1e-300, _GOAL)
        self.squares += returns**2
        self.trust *= 1 + _STAKES[:, None, None] * returns
        self.trust /= self.trust.sum(0)

    def interval(self) -> tuple[float, float]:
        """Each end is the last mean up to which all are ruled out."""
        below, above = np.logical_and.accumulate(self.wealth >= _GOAL, axis=1).sum(1)
        return float(_ENDS[below]), -float(_ENDS[above])


def standing(preferences: Iterable[int | None], total: int, margin: float = MARGIN) -> Standing:
    """Read preferences until the first look that decides.

    Args:
        preferences: For the candidate, in an order that was drawn beforehand, up to the first
            pair that still waits. None is a pair that could not be judged.
        total: How many pairs the order has.
        margin: `same` needs an interval within this distance of zero.

    Returns:
        The standing at that look, or else after the last preference.
    """
    gamblers, summed = _Gamblers(), 0
    read, mean, low, high = 0, None, -float(MOST), float(MOST)
    verdict = None
    for read, preference in enumerate(preferences, 1):
        if preference is None:
            continue
        if abs(preference) > MOST or read > total:
            raise ValueError(f"expected at most {total} preferences from -{MOST} to {MOST}")
        gamblers.bet(preference, total - read + 1)
        summed += preference
        mean, (low, high) = summed / gamblers.bets, gamblers.interval()
        low, high = min(low, mean), max(high, mean)
        if verdict := _verdict(low, high, margin):
            break
    if verdict is None and read >= total:
        verdict = UNDECIDED
    return Standing(verdict, read, gamblers.bets, mean, low, high)


def _verdict(low: float, high: float, margin: float) -> str | None:
    if low > 0 or high < 0:
        return BETTER if low > 0 else WORSE
    return SAME if -margin <= low and high <= margin else None
