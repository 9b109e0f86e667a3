"""Tests and intervals for a fitted mixed model, on Satterthwaite's degrees of freedom."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.stats.covariance import Combinations
from analysis.stats.likelihood import Floats
from analysis.stats.reml import Fit

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    """A linear combination of the fixed effects, with its interval and two-sided test.

    Attributes:
        value: The estimate.
        se: The standard error.
        df: The degrees of freedom.
        low: The lower 95% limit.
        high: The upper limit.
        p: The two-sided p-value.
    """

    value: float
    se: float
    df: float
    low: float
    high: float
    p: float


@dataclass(frozen=True)
class JointTest:
    """An F test that several combinations are all zero.

    Attributes:
        F: The statistic.
        df1: The numerator's degrees of freedom.
        df2: The denominator's.
        p: The p-value.
    """

    F: float
    df1: int
    df2: float
    p: float


def estimate(fit: Fit, combinations: Combinations) -> list[Estimate]:
    """Estimate linear combinations of the fixed effects.

    Args:
        fit: From `fit_reml`.
        combinations: A row of weights on the fixed effects for each combination.

    Returns:
        An estimate for each row.
    """
    values = combinations @ fit.coefficients
    variances = fit.covariance.variances(combinations)
    df = 2 / fit.variance_of_log(fit.variance_gradient(combinations) / variances)
    se = np.sqrt(variances)
    margin = special.stdtrit(df, (1 + CONFIDENCE) / 2) * se
    p = 2 * special.stdtr(df, -np.abs(values) / se)
    table = np.column_stack([values, se, df, values - margin, values + margin, p])
    return [Estimate(*row) for row in table.tolist()]


def joint_test(fit: Fit, combinations: Floats) -> JointTest:
    """Test the rows together, pooling the df of their independent directions (Fai-Cornelius).

    Args:
        fit: From `fit_reml`.
        combinations: A row of weights on the fixed effects for each combination.

    Returns:
        The F test that all of them are zero.
    """
    _, axes = np.linalg.eigh(fit.covariance.between(combinations))
    parts = estimate(fit, axes.T @ combinations)
    statistic = float(np.mean([(part.value / part.se) ** 2 for part in parts]))
    df2 = _pooled_df(np.array([part.df for part in parts]))
    return JointTest(statistic, len(parts), df2, float(special.fdtrc(len(parts), df2, statistic)))


def _pooled_df(df: Floats) -> float:
    if np.allclose(df, df[0]):
        return float(df.mean())
    if df.min() <= 2:  # an F statistic has no mean to match there
        return 2.0
    return float(2 + len(df) / (1 / (df - 2)).sum())


def hedges_g(fit: Fit, difference: Estimate) -> tuple[float, float, float] | None:
    """A difference in total standard deviations, and its interval; None at 1 df or fewer.

    The interval allows for the error of both the difference and the standard deviation.

    Args:
        fit: From `fit_reml`.
        difference: From `estimate`.

    Returns:
        g, and its lower and upper 95% limits.
    """
    if difference.df <= 1 + 1e-3:
        return None
    per_point = (1 - 3 / (4 * difference.df - 1)) / np.sqrt(fit.total_variance)
    log_sd_variance = fit.variance_of_log(fit.log_total_gradient) / 4
    se = np.sqrt(difference.se**2 + difference.value**2 * log_sd_variance)
    margin = special.stdtrit(difference.df, (1 + CONFIDENCE) / 2) * se * per_point
    g = difference.value * per_point
    return float(g), float(g - margin), float(g + margin)


def holm(p_values: list[float]) -> list[float]:
    """Adjust for multiple tests by Holm's step-down method.

    Args:
        p_values: Those of one family of tests.

    Returns:
        The adjusted values, in the order given.
    """
    order = np.argsort(p_values)
    scaled = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(scaled).clip(max=1)
    return [float(p) for p in adjusted]
