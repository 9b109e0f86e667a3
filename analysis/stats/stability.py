"""ICC(2,k): how reliably a model's mean over the weeks ranks the prompts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from analysis.stats.inference import CONFIDENCE
from analysis.stats.likelihood import Floats

# A mean square this far below the total variance is rounding error.
NEGLIGIBLE = 1e-12


@dataclass(frozen=True, kw_only=True)
class Stability:
    """One model's ICC(2,k).

    Attributes:
        icc: The estimate.
        low: The lower 95% limit.
        high: The upper limit.
        prompts: Those that were rated in every week.
        prompts_left_out: The others.
        weeks: How many weeks.
        reason: Why the ICC or a limit is None.
    """

    icc: float | None = None
    low: float | None = None
    high: float | None = None
    prompts: int
    prompts_left_out: int
    weeks: int
    reason: str | None = None


def stability(ratings: pd.DataFrame) -> Stability:
    """One model's ICC(2,k). A prompt counts if every week has it.

    Args:
        ratings: Columns `prompt`, `week` and `score`.

    Returns:
        The ICC and its interval, or the reason why there is none.
    """
    grid = ratings.groupby(["prompt", "week"])["score"].mean().unstack()
    means = grid.dropna().to_numpy(dtype=float)
    icc, low, high, reason = _icc(means)
    prompts, weeks = means.shape
    return Stability(
        icc=icc,
        low=low,
        high=high,
        prompts=prompts,
        prompts_left_out=len(grid) - prompts,
        weeks=weeks,
        reason=reason,
    )


def _icc(means: Floats) -> tuple[float | None, float | None, float | None, str | None]:
    """Shrout and Fleiss's two-way random model for absolute agreement, averaged over k weeks."""
    n, k = means.shape
    if k < 2:
        return None, None, None, "it needs two rated waves"
    if n < 2:
        return None, None, None, "it needs two prompts that were rated in every wave"
    rows, columns, error = _mean_squares(means)
    if rows == 0:
        return None, None, None, "the prompts' mean scores do not differ"
    if columns == error == 0:
        return 1.0, None, None, "each prompt scored the same in every wave, so there is no interval"

    def icc_at(ratio: float) -> float | None:
        """With the prompts' mean square scaled by `ratio`; None where the total is not positive."""
        total = rows * ratio + (columns - error) / n
        return float((rows * ratio - error) / total) if total > NEGLIGIBLE * rows else None

    icc = icc_at(1)
    if icc is None:
        return None, None, None, "the prompts differ far less than their noise from wave to wave"
    single = (rows - error) / (rows + (k - 1) * error + k * (columns - error) / n)
    of_columns = k * single * columns
    of_error = (n * (1 + (k - 1) * single) - k * single) * error
    df = (k - 1) * (n - 1) * (of_columns + of_error) ** 2 / ((n - 1) * of_columns**2 + of_error**2)
    tails = np.array([1 - CONFIDENCE, 1 + CONFIDENCE]) / 2
    low, high = (icc_at(r) if np.isfinite(r) else None for r in special.fdtri(df, n - 1, tails))
    unbounded = low is None or high is None
    return icc, low, high, "the data are too few to bound it" if unbounded else None


def _mean_squares(means: Floats) -> tuple[float, float, float]:
    """Between prompts, between weeks, and the residual."""
    n, k = means.shape
    centred = means - means[0, 0]
    centred -= centred.mean()
    rows, columns = centred.mean(axis=1, keepdims=True), centred.mean(axis=0)
    squares = np.array(
        [
            k * (rows**2).sum() / (n - 1),
            n * (columns**2).sum() / (k - 1),
            ((centred - rows - columns) ** 2).sum() / ((n - 1) * (k - 1)),
        ]
    )
    squares[squares < NEGLIGIBLE * centred.var()] = 0
    return float(squares[0]), float(squares[1]), float(squares[2])
