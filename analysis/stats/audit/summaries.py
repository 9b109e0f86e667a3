"""Summaries of the transitions. Each is computed on the observed row and its bootstrap together."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from analysis.stats.audit.grid import Floats, mean, ratio

MIN_CORRELATED = 3


@dataclass(frozen=True)
class Estimate:
    """An observed value with its bootstrap interval. What is missing is None.

    Attributes:
        value: As observed.
        low: The lower 95% limit.
        high: The upper limit.
    """

    value: float | None
    low: float | None
    high: float | None


def estimate(values: Floats) -> Estimate:
    """Give a value its percentile interval.

    Args:
        values: The observed value, followed by its bootstrap draws.

    Returns:
        The value and its 95% limits.
    """
    draws = values[1:][~np.isnan(values[1:])]
    if np.isnan(values[0]):
        return Estimate(None, None, None)
    if not len(draws):
        return Estimate(float(values[0]), None, None)
    return Estimate(float(values[0]), *np.percentile(draws, [2.5, 97.5]).tolist())


def groups(labels: pd.Series) -> Iterator[tuple[str, np.ndarray]]:
    """Split rows by label.

    Args:
        labels: One for each row.

    Yields:
        Each distinct label, with a mask of its rows.
    """
    for label in labels.unique():
        yield label, (labels == label).to_numpy()


def regression_rate(sdr: Floats) -> Floats:
    """How often a score fell.

    Args:
        sdr: Score drift rates, as draws × transitions.

    Returns:
        For each draw, the share of transitions below zero.
    """
    return mean(np.where(np.isnan(sdr), np.nan, sdr < 0))


def sample_sd(values: Floats) -> Floats:
    """The sample standard deviation of the values that are not missing.

    Args:
        values: A row per draw.

    Returns:
        One for each draw, or NaN.
    """
    squares = np.nansum((values - mean(values)[:, None]) ** 2, axis=-1)
    return np.sqrt(ratio(squares, np.maximum((~np.isnan(values)).sum(axis=-1) - 1, 0)))


def without_each(drifts: Floats) -> Floats:
    """Leave out each transition in turn.

    Args:
        drifts: As draws × transitions.

    Returns:
        The mean of the others, in the same shape.
    """
    present = ~np.isnan(drifts)
    others = np.nansum(drifts, axis=-1, keepdims=True) - drifts
    return ratio(others, present.sum(axis=-1, keepdims=True) - 1)


def jackknife(drifts: Floats) -> tuple[float, float, float] | None:
    """Estimate the error of a mean by leaving out each transition in turn.

    Args:
        drifts: One value for each transition.

    Returns:
        The standard error and the 95% t limits, or None for fewer than two.
    """
    left_out = without_each(drifts)
    left_out = left_out[~np.isnan(left_out)]
    if (n := len(left_out)) < 2:
        return None
    se = float(np.sqrt((n - 1) * left_out.var()))
    margin = float(special.stdtrit(n - 1, 0.975)) * se
    return se, max(float(left_out.mean()) - margin, 0.0), float(left_out.mean()) + margin


def co_drift(sdr: Floats, transitions: pd.DataFrame) -> Iterator[tuple[str, str, int, Floats]]:
    """Pearson's ρ of each pair of dimensions, over the lines' transitions that have both.

    Args:
        sdr: Score drift rates, as draws × transitions.
        transitions: Columns `line`, `generation` and `dimension`.

    Yields:
        The two dimensions, how many transitions they share, and ρ for each draw.
    """
    step = transitions.groupby(["line", "generation"]).ngroup().to_numpy()
    by_dimension = {
        name: np.column_stack([mean(sdr[:, own & (step == n)]) for n in range(step.max() + 1)])
        for name, own in groups(transitions["dimension"])
    }
    for first, second in combinations(sorted(by_dimension), 2):
        shared = ~np.isnan(by_dimension[first][0] + by_dimension[second][0])
        rho = np.full(len(sdr), np.nan)
        if shared.sum() >= MIN_CORRELATED:
            x, y = (by_dimension[name][:, shared] for name in (first, second))
            x, y = ((side - side.mean(axis=1, keepdims=True)).round(9) for side in (x, y))
            rho = ratio((x * y).sum(axis=1), np.sqrt((x**2).sum(axis=1) * (y**2).sum(axis=1)))
        yield first, second, int(shared.sum()), np.clip(rho, -1, 1)
