"""The difference between two sides that were measured on the same prompts."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.stats.alarm.change import PADDING, Change, Floats, Variance, mean_change
from analysis.stats.paired import change_p

LEVEL = 0.05
_SIZES = np.unique(np.geomspace(2, 1e6, 2000).round())  # of the banks that are considered


@dataclass(frozen=True)
class Difference:
    """The candidate less the base.

    Attributes:
        prompts: How many both have.
        base: Its mean on those.
        candidate: Likewise.
        difference: The mean difference, less any correction.
        low: The lower 95% limit.
        high: The upper limit.
        p: Two-sided.
        cautious: With a variance that a sample cannot bring to zero by luck. Its first part is
            the prompts', and any others are a correction's.
        step: The made-up difference in that variance.
    """

    prompts: int
    base: float
    candidate: float
    difference: float
    low: float
    high: float
    p: float
    cautious: Change
    step: float

    def figures(self) -> dict[str, float]:
        """The fields that are reported."""
        return {key: value for key, value in vars(self).items() if key not in ("cautious", "step")}

    def within(self, margin: float) -> bool:
        """By the cautious interval, lest three equal answers prove two models the same."""
        return max(map(abs, _interval(self.cautious))) <= margin

    def prompts_needed(self, margin: float, level: float) -> tuple[int | None, int | None]:
        """If the difference and its spread stayed as they are. None where no number would do.

        Args:
            margin: The largest difference that counts as none.
            level: That which p must reach.

        Returns:
            The prompts that would show the difference, and those that would put it in the margin.
        """
        sampling, *others = self.cautious.parts
        padding = PADDING * self.step**2
        spread = max(sampling.value * self.prompts - padding / (self.prompts - 1), 0)
        sizes = _SIZES[self.prompts < _SIZES]
        se = np.sqrt((spread + padding / (sizes - 1)) / sizes + sum(p.value for p in others))
        size = abs(self.difference)
        shown = special.stdtrit(sizes - 1, 1 - level / 2) * se < size
        inside = size + special.stdtrit(sizes - 1, 1 - LEVEL / 2) * se <= margin
        first, second = (int(sizes[ok][0]) if ok.any() else None for ok in (shown, inside))
        return first, second


def paired_difference(
    base: Floats, candidate: Floats, *, binary: bool = False, reach: float = 0
) -> Difference:
    """The paired t interval and test.

    A pass-or-fail score gets McNemar's exact p. Where every prompt differs alike there is no t,
    so p is the sign test's, and the interval has one made-up difference each way. That is no
    larger than the real one, or the interval could hold a zero that p rules out.

    Args:
        base: One value per prompt, for two prompts or more.
        candidate: Likewise, in the same order.
        binary: Whether the score is pass or fail.
        reach: The width of the scale, if known. A step is then at least a quarter of it.

    Returns:
        The candidate less the base.
    """
    differences, count = candidate - base, len(base)
    step = 1.0 if binary else max(reach / 4, float(np.sqrt((base.var() + candidate.var()) / 2)))
    change = cautious = mean_change(differences, step)
    if np.ptp(differences) > 1e-12:
        change = Change(change.size, (Variance(float(differences.var(ddof=1)) / count, count - 1),))
    elif abs(change.size) > 1e-12:
        change = mean_change(differences, min(step, abs(change.size)))
    p = change_p(differences.round(12), binary=binary)
    means = float(base.mean()), float(candidate.mean())
    p = 0.5 ** (count - 1) if p is None else p
    return Difference(count, *means, change.size, *_interval(change), p, cautious, step)


def corrected_difference(
    base: Floats, candidate: Floats, change: Change, step: float
) -> Difference:
    """A difference from which an estimated shift was taken out.

    Args:
        base: One value per prompt.
        candidate: Likewise, in the same order.
        change: The corrected difference. The first part of its variance is from `mean_change`.
        step: As given to `mean_change`.

    Returns:
        The means as given, with the corrected difference.
    """
    means = float(base.mean()), float(candidate.mean())
    return Difference(len(base), *means, change.size, *change.interval, change.p, change, step)


def _interval(change: Change) -> tuple[float, float]:
    return change.interval if change.se else (change.size, change.size)
