"""An estimated change, whose variance is a sum of independently estimated parts."""

from dataclasses import dataclass
from math import inf, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# A small sample can show no spread by luck. Every sum of squares gets two made-up differences,
# of one step up and one down. With n equal differences the 95% interval is then about ±3/n
# steps, as in the rule of three, and not of width zero.
PADDING = 2.0


class Variance(NamedTuple):
    """An estimated variance.

    Attributes:
        value: In squared points.
        df: Its degrees of freedom; infinite where it is known.
    """

    value: float
    df: float = inf

    def times(self, factor: float) -> "Variance":
        return Variance(self.value * factor, self.df)


@dataclass(frozen=True)
class Change:
    """An estimated change. Tests and intervals use t with Satterthwaite's degrees of freedom.

    Attributes:
        size: In points.
        parts: Independent estimates that add up to its variance.
    """

    size: float
    parts: tuple[Variance, ...]

    def less(self, other: "Change") -> "Change":
        """The difference from an independent estimate."""
        return Change(self.size - other.size, (*self.parts, *other.parts))

    @property
    def se(self) -> float:
        return sqrt(sum(part.value for part in self.parts))

    @property
    def df(self) -> float:
        uncertainty = sum(part.value**2 / part.df for part in self.parts)
        return self.se**4 / uncertainty if uncertainty else inf

    @property
    def t(self) -> float:
        return self.size / self.se

    @property
    def p(self) -> float:
        return float(2 * stdtr(self.df, -abs(self.t)))

    @property
    def interval(self) -> tuple[float, float]:
        margin = float(stdtrit(self.df, 0.975)) * self.se
        return self.size - margin, self.size + margin


def mean_change(differences: Floats, step: float = 1.0) -> Change:
    """The mean of independent differences.

    Args:
        differences: Two or more, in points.
        step: A difference that would be no surprise: one point, where scores are whole.

    Returns:
        Their mean, with a variance that is never zero.
    """
    count, mean = len(differences), float(differences.mean())
    squares = float(((differences - mean) ** 2).sum()) + PADDING * step**2
    return Change(mean, (Variance(squares / (count - 1) / count, count - 1),))
