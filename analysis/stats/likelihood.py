"""The REML criterion of a random-intercept model with one chain of nested terms.

Responses nest in prompt-model pairs, and those in prompts. Each level of that chain is
integrated out in closed form, so its thousands of effects never enter a matrix. What is
left is one small Cholesky factor over the crossed terms (raters) and the fixed effects.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from analysis.stats.covariance import Covariance

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]

# Above this share of non-zero entries, BLAS beats sparse products.
DENSE_SHARE = 0.05


def indicators(codes: Codes) -> sparse.csr_array:
    """Turn group numbers into a design matrix.

    Args:
        codes: Each row's group, from 0.

    Returns:
        One row per code, with a 1 in that code's column.
    """
    return sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))


@dataclass(frozen=True)
class Solution:
    """The model at one set of variance ratios, with the residual variance profiled out.

    Attributes:
        criterion: Minus twice the restricted log-likelihood.
        residual_variance: In squared points.
        factor: Lower Cholesky factor over the fixed effects and the outcome.
    """

    criterion: float
    residual_variance: float
    factor: Floats

    def coefficients(self) -> Floats:
        """The generalised least-squares estimates of the fixed effects."""
        return np.asarray(linalg.solve_triangular(self.factor[:-1, :-1].T, self.factor[-1, :-1]))

    def covariance(self) -> Covariance:
        """The covariance of `coefficients`."""
        inverse = linalg.lapack.dtrtri(self.factor[:-1, :-1], lower=1)[0]
        own = sparse.csr_array((len(inverse), 0))
        return Covariance(np.sqrt(self.residual_variance) * inverse.T, own)


def penalised_factor(
    gram: Floats, random: Floats, log_det: float, residual_df: int
) -> tuple[float, float, Floats]:
    """Eliminate the effects that are left, all at once.

    Args:
        gram: Of the random effects that are left, then any fixed ones, then the outcome.
        random: Each of those random effects' standard deviation, over the residual's.
        log_det: What the effects that are already eliminated add to the criterion.
        residual_df: Scores less fixed effects.

    Returns:
        The criterion, the residual variance and the lower Cholesky factor.
    """
    size = len(random)
    scale = np.r_[random, np.ones(len(gram) - size)]
    system = gram * scale
    system *= scale[:, None]
    system[np.arange(size), np.arange(size)] += 1
    factor = linalg.cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
    pivots = np.diag(factor)
    variance = pivots[-1] ** 2 / residual_df
    log_det += 2 * np.log(pivots[:-1]).sum()
    criterion = log_det + residual_df * (1 + np.log(2 * np.pi * variance))
    return float(criterion), float(variance), factor


@dataclass(frozen=True)
class _Level:
    """The columns W = [crossed, fixed, outcome] under the covariance V of the levels so far."""

    ratios: tuple[float, ...]
    gram: Floats  # W' inv(V) W
    log_det: float  # ln |V|
    sums: Any  # 1' inv(V) W within each group of the next level; sparse or dense
    weights: Floats  # 1' inv(V) 1 within each of those groups


class Likelihood:
    """Evaluates the criterion. `nested` runs from the finest grouping to the coarsest."""

    def __init__(
        self,
        outcome: Floats,
        fixed: sparse.csr_array,
        nested: Sequence[Codes],
        crossed: Sequence[Codes],
    ) -> None:
        blocks = [*map(indicators, crossed), fixed, sparse.csr_array(outcome[:, None])]
        columns = sparse.csr_array(sparse.hstack(blocks))
        self.residual_df = len(outcome) - fixed.shape[1]
        self._crossed_sizes = np.array([codes.max() + 1 for codes in crossed], dtype=int)
        self._parents = _parents(len(outcome), nested)
        gram = (columns.T @ columns).toarray()
        self._levels = [_Level((), gram, 0.0, *self._pool(0, columns, np.ones(len(outcome))))]

    def solve(self, ratios: Floats) -> Solution:
        """Solve at these variances relative to the residual's: nested terms, then crossed.

        Raises `LinAlgError` where the model leaves no residual.
        """
        depth = len(self._parents)
        level = self._integrate(tuple(ratios[:depth]))
        crossed = np.repeat(np.sqrt(ratios[depth:]), self._crossed_sizes)
        criterion, variance, factor = penalised_factor(
            level.gram, crossed, level.log_det, self.residual_df
        )
        return Solution(criterion, variance, factor[len(crossed) :, len(crossed) :].copy())

    def _integrate(self, ratios: tuple[float, ...]) -> _Level:
        """Integrate out the chain, reusing the levels that the last call shares with this one."""
        while self._levels[-1].ratios != ratios[: len(self._levels) - 1]:
            self._levels.pop()
        for ratio in ratios[len(self._levels) - 1 :]:
            self._levels.append(self._add_level(self._levels[-1], ratio))
        return self._levels[-1]

    def _add_level(self, below: _Level, ratio: float) -> _Level:
        """One Sherman-Morrison update per group, for all groups at once."""
        shrink = 1 / (1 + ratio * below.weights)
        scaled = sparse.diags_array(np.sqrt(ratio * shrink)) @ below.sums
        explained = scaled.T @ scaled
        return _Level(
            (*below.ratios, ratio),
            below.gram - (explained.toarray() if sparse.issparse(explained) else explained),
            below.log_det - np.log(shrink).sum(),
            *self._pool(len(below.ratios) + 1, below.sums, below.weights, shrink),
        )

    def _pool(
        self, depth: int, rows: Any, weights: Floats, shrink: Floats | float = 1.0
    ) -> tuple[Any, Floats]:
        """Sum shrunken rows and weights into the groups at `depth`, if the chain goes on."""
        if depth == len(self._parents):
            return None, np.empty(0)
        pool = sparse.csr_array(self._parents[depth] * shrink)
        sums = pool @ rows
        if sparse.issparse(sums) and sums.nnz > DENSE_SHARE * np.prod(sums.shape):
            sums = sums.toarray()
        return sums, pool @ weights


def _parents(rows: int, nested: Sequence[Codes]) -> list[sparse.csr_array]:
    """For each level, the matrix that sums the level below into its groups."""
    matrices = []
    below = np.arange(rows)
    for codes in nested:
        parent = np.empty(below.max() + 1, dtype=np.intp)
        parent[below] = codes
        matrices.append(sparse.csr_array(indicators(parent).T))
        below = codes
    return matrices
