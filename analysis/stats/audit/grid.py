"""From records to cells to transitions, for the observed counts and for many draws at once.

A record is one checkpoint on one benchmark under one template, and a cell the mean over its
templates. Arrays have a row per draw. What is missing is NaN.
"""

from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float64]
Scoring = Literal["lenient", "strict"]
CELL = ["line", "benchmark", "generation"]
DECIMALS = 10  # scores that agree this far are equal, whatever the order of their sums


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """Divide without a warning.

    Args:
        numerator: Any array.
        denominator: One that broadcasts with it.

    Returns:
        The quotients, with NaN where the denominator is 0.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(denominator != 0, numerator / denominator, np.nan)


def mean(values: Floats) -> Floats:
    """Average the values that are not missing.

    Args:
        values: A row per draw.

    Returns:
        A mean for each draw, or NaN.
    """
    return ratio(np.nansum(values, axis=-1), (~np.isnan(values)).sum(axis=-1))


class Grid:
    """An audit's records, with the cells and the transitions that they form."""

    def __init__(self, records: pd.DataFrame) -> None:
        """`records` has line, benchmark, generation, template, correct, parsed and total."""
        # One order for any order of the rows, so that a seed always gives the same draws.
        self.records = records.sort_values([*CELL, "template"], ignore_index=True)
        self.cells = self.records.drop_duplicates(CELL, ignore_index=True)
        places = self.cells[CELL].assign(later=np.arange(len(self.cells)))
        before = places.rename(columns={"later": "earlier"})
        before["generation"] += 1
        self.transitions = places.merge(before, on=CELL)  # named by their later generation
        self.correct = self.records["correct"].to_numpy(np.int64)
        cell = self.records.groupby(CELL).ngroup().to_numpy()
        self._members = sparse.csr_array((np.ones(len(cell)), (np.arange(len(cell)), cell)))

    def sizes(self, scoring: Scoring) -> NDArray[np.int64]:
        return self.records["parsed" if scoring == "lenient" else "total"].to_numpy(np.int64)

    def rates(self, scoring: Scoring = "lenient") -> Floats:
        """The observed rates, as one draw."""
        return ratio(self.correct[None].astype(float), self.sizes(scoring).astype(float))

    def redrawn(self, rates: Floats, scoring: Scoring, draws: int, seed: int) -> Floats:
        """Every record as a binomial of its own size, at the given rate."""
        sizes = self.sizes(scoring)
        rng = np.random.default_rng(seed)
        hits = rng.binomial(sizes, np.nan_to_num(rates), (draws, len(sizes)))
        return ratio(hits.astype(float), sizes.astype(float))

    def pooled_rates(self, scoring: Scoring) -> Floats:
        """Each record's rate if the generations of its line did not differ."""
        counts = self.records.assign(size=self.sizes(scoring))
        sums = counts.groupby(["line", "benchmark", "template"])[["correct", "size"]].transform(
            "sum"
        )
        return ratio(sums["correct"].to_numpy(float), sums["size"].to_numpy(float))

    def scores(self, rates: Floats, weights: Floats | float = 1.0) -> Floats:
        counted = ~np.isnan(rates) * weights
        means = ratio((np.nan_to_num(rates) * counted) @ self._members, counted @ self._members)
        return np.asarray(means)

    def sdr(self, rates: Floats, weights: Floats | float = 1.0) -> Floats:
        """The score drift rate of each transition, in percentage points."""
        scores = self.scores(rates, weights)
        later, earlier = (self.transitions[side].to_numpy() for side in ("later", "earlier"))
        return (100 * (scores[:, later] - scores[:, earlier])).round(DECIMALS)
