"""What the raters show without a bridge: their weekly wobble, and the effect of turnover."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from analysis.stats.alarm.change import Change, Floats, Indices, Variance
from analysis.stats.alarm.waves import Raters, Wave

# Until the raters have shown their own, a rater's weekly wobble is taken as this share of the
# scores' standard deviation. The assumption weighs as much as four degrees of freedom.
ASSUMED_WOBBLE, ASSUMED_DF = 0.08, 4.0
# A series with this many steps counts as much as the differences between raters do.
HISTORY_STEPS = 8
_OVERLAP = 2 / 3  # successive differences share a week, so each is worth this much of a df


@dataclass(frozen=True)
class Wobble:
    """The raters' weekly variation. Every field has an entry per wave, and uses no later one.

    Attributes:
        of_rater: The variance of one rater's level from week to week.
        concentration: The panel's variance over one rater's: 1/3 for three equal raters.
        turnover: The panel's level, if those who stayed on kept theirs.
        turnover_variance: Of the step into each wave.
    """

    of_rater: list[Variance]
    concentration: Floats
    turnover: Floats
    turnover_variance: Floats

    def of_panel(self, waves: Indices, weights: Floats, known: int, seen: float) -> Variance:
        """The wobble in a contrast of waves, from what the raters had shown by wave `known`.

        Raters who wobble together do not differ from each other. So where `seen`, the weekly
        variance of the baseline itself, is larger, the excess counts: more as the baseline grows.
        """
        rater, steps = self.of_rater[known], np.count_nonzero(weights < 0) - 1
        weekly = rater.value * self.concentration[waves]
        weekly += np.maximum(seen - weekly, 0) * steps / (steps + HISTORY_STEPS)
        return Variance(float(weights**2 @ weekly), rater.df)

    def turnover_shift(self, waves: Indices, weights: Floats) -> Change:
        # A step's error stays in every later level.
        spanned = np.cumsum(np.bincount(waves, weights))[:-1]
        variance = float(spanned**2 @ self.turnover_variance[1 : len(spanned) + 1])
        return Change(float(weights @ self.turnover[waves]), (Variance(variance),))


def measure_wobble(waves: list[Wave]) -> Wobble:
    """Estimate how the panel varies, from the differences between its raters.

    Args:
        waves: From `split_waves`.

    Returns:
        Its weekly variation, and the effect of turnover.
    """
    scale = np.cumsum([wave.score_variance for wave in waves]) / np.arange(1, len(waves) + 1)
    assumed = ASSUMED_WOBBLE**2 * scale
    of_rater, steps = [Variance(assumed[0], ASSUMED_DF)], [(0.0, 0.0)]
    squares = df = 0.0
    for now, (last, this) in enumerate(pairwise(wave.raters for wave in waves), start=1):
        _, old, new = np.intersect1d(last.codes, this.codes, return_indices=True)
        if len(old) > 1:
            moves = this.offsets[new] - last.offsets[old]
            excess = len(old) * moves.var() - _noise(last, old) - _noise(this, new)
            squares, df = squares + _OVERLAP * excess / 2, df + _OVERLAP * (len(old) - 1)
        pooled = (max(squares, 0) + ASSUMED_DF * assumed[now]) / (df + ASSUMED_DF)
        # A lone rater can never show a wobble, so there the assumption stands as known.
        of_rater.append(Variance(pooled, df + ASSUMED_DF) if df else Variance(pooled))
        if len(old):
            steps.append(_step(last, this, old, new, pooled))
        else:
            steps.append((0.0, _strangers(last) + _strangers(this)))
    sizes, variances = np.array(steps).T
    concentration = np.array([wave.raters.shares @ wave.raters.shares for wave in waves])
    return Wobble(of_rater, concentration, np.cumsum(sizes), variances)


def weekly_variance(series: Floats) -> float:
    """From successive differences, which a trend or one step barely inflates.

    Args:
        series: A value for each week.

    Returns:
        The variance of one week's value; 0 for a single week.
    """
    return float((np.diff(series) ** 2).mean() / 2) if len(series) > 1 else 0.0


def _noise(raters: Raters, chosen: Indices) -> float:
    """The sum of squares that rating error alone puts between these raters' offsets."""
    covariance = raters.covariance[chosen][:, chosen]
    return float(covariance.trace() - covariance.sum() / len(chosen))


def _step(
    last: Raters, this: Raters, old: Indices, new: Indices, wobble: float
) -> tuple[float, float]:
    """How far the panel moved against those who rated in both waves, and that step's variance."""
    weights = np.minimum(last.shares[old], this.shares[new]) + 1e-12  # some rate only the bridge
    weights /= weights.sum()
    variance = 0.0
    for raters, stayed in ((last, old), (this, new)):
        shares = np.bincount(stayed, weights, len(raters.codes))
        variance += wobble * ((shares - raters.shares) ** 2).sum() + raters.mix_variance(shares)
    return float(weights @ (last.offsets[old] - this.offsets[new])), float(variance)


def _strangers(raters: Raters) -> float:
    """The variance of the level of a panel that has no rater in common with the other."""
    between = raters.offsets.var(ddof=1) if len(raters.codes) > 1 else 0.0
    return float(max(between, raters.covariance.diagonal().mean()) * raters.shares @ raters.shares)
