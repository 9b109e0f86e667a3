"""What drift looks like where there is none, from counts alone."""

from dataclasses import dataclass

import numpy as np

from analysis.stats.audit.grid import Floats, Grid, Scoring

POOLED_SEED, PLUGIN_SEED, BOOTSTRAP_SEED = 0, 1, 0
TIE = 1e-9


@dataclass(frozen=True)
class Null:
    """An observed drift beside its distribution without drift.

    Attributes:
        observed: In percentage points.
        mean: Of the draws.
        low: Their 2.5th percentile.
        high: Their 97.5th.
        p999: Their 99.9th.
        ratio: Observed over the null's mean; None where that is 0.
        p: One-sided.
    """

    observed: float
    mean: float
    low: float
    high: float
    p999: float
    ratio: float | None
    p: float


def against(observed: float, draws: Floats) -> Null:
    """A draw that ties with the observed value counts as at least as extreme.

    Args:
        observed: The statistic.
        draws: Its values under the null. NaN is left out.

    Returns:
        The null's summary, and the p-value.
    """
    draws = draws[~np.isnan(draws)]
    low, high, p999 = np.percentile(draws, [2.5, 97.5, 99.9]).tolist()
    centre = float(draws.mean())
    p = (1 + int((draws >= observed - TIE).sum())) / (1 + len(draws))
    return Null(observed, centre, low, high, p999, observed / centre if centre else None, p)


def pooled_drifts(grid: Grid, scoring: Scoring, draws: int) -> Floats:
    """|SDR| of each transition, with every line's generations at their pooled rate.

    Args:
        grid: The audit's records.
        scoring: `lenient` counts the parsed answers, and `strict` all.
        draws: How many to make.

    Returns:
        An array of draws × transitions.
    """
    return np.abs(grid.sdr(grid.redrawn(grid.pooled_rates(scoring), scoring, draws, POOLED_SEED)))


def plugin_drifts(grid: Grid, draws: int) -> Floats:
    """With every record at its own rate. This centres on the observed drift, and tests nothing.

    Args:
        grid: The audit's records.
        draws: How many to make.

    Returns:
        Absolute SDR, as draws × transitions.
    """
    return np.abs(grid.sdr(grid.redrawn(grid.rates()[0], "lenient", draws, PLUGIN_SEED)))


def observed_and_bootstrap(grid: Grid, scoring: Scoring, draws: int) -> Floats:
    """The observed rates in the first row, and a binomial bootstrap of them below.

    Args:
        grid: The audit's records.
        scoring: `lenient` counts the parsed answers, and `strict` all.
        draws: How many to make.

    Returns:
        An array of (1 + draws) × records.
    """
    observed = grid.rates(scoring)
    return np.vstack([observed, grid.redrawn(observed[0], scoring, draws, BOOTSTRAP_SEED)])
