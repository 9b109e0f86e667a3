"""Minimises the REML criterion, and keeps the derivatives that Satterthwaite's method needs."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from analysis.stats.covariance import Combinations, Covariance
from analysis.stats.errors import NotEstimableError
from analysis.stats.likelihood import Floats, Likelihood
from analysis.stats.week_by_week import WeekByWeek

Criterion = Likelihood | WeekByWeek

# The search runs over asinh(relative SD / KNEE). That is logarithmic for large variances,
# where the criterion is then nearly quadratic, and passes smoothly through zero, so a
# variance at its boundary is an ordinary minimum.
KNEE = 0.05
STEP = 2e-3  # of the finite differences
TOLERANCE = 2e-5
MAX_MOVE = 1.5
MAX_ITERATIONS = 100
ZERO_RATIO = 1e-8
RUNAWAY_RATIO = 1e6

NO_RESIDUAL = (
    "the model reproduces every score exactly, which leaves no variation to measure "
    "uncertainty from"
)


@dataclass(frozen=True)
class Fit:
    """A fitted model. Each gradient is over the parameters that are not at zero.

    Attributes:
        criterion: Minus twice the restricted log-likelihood.
        ratios: Each term's variance over the residual's.
        residual_variance: In squared points.
        residual_df: Scores less fixed effects.
        coefficients: The fixed effects.
        covariance: Of the coefficients.
        nearby: That covariance a step ahead and a step behind, along each parameter.
        log_total_gradient: Of the logarithm of the total variance.
        parameter_covariance: Of the variance parameters.
    """

    criterion: float
    ratios: Floats
    residual_variance: float
    residual_df: int
    coefficients: Floats
    covariance: Covariance
    nearby: tuple[tuple[Covariance, Covariance], ...]
    log_total_gradient: Floats
    parameter_covariance: Floats

    @property
    def total_variance(self) -> float:
        """The sum of the variance components, the residual's included."""
        return float(self.residual_variance * (1 + self.ratios.sum()))

    def variance_gradient(self, combinations: Combinations) -> Floats:
        """The gradient of each combination's variance, as a column."""
        changes = [
            ahead.variances(combinations) - behind.variances(combinations)
            for ahead, behind in self.nearby
        ]
        return np.reshape(changes, (len(changes), combinations.shape[0])) / (2 * STEP)

    def variance_of_log(self, gradient: Floats) -> Floats:
        """The sampling variance of ln(v), from its gradient (a column per variance v).

        Profiling makes the residual variance orthogonal to the ratios, so it adds its own term.
        """
        from_ratios = (gradient * (self.parameter_covariance @ gradient)).sum(axis=0)
        return np.asarray(from_ratios + 2 / self.residual_df)


def fit_reml(likelihood: Criterion, start: Floats) -> Fit:
    """Fit the variance ratios.

    Args:
        likelihood: The model and its data.
        start: The ratios from which to search.

    Returns:
        The fit at the minimum.

    Raises:
        NotEstimableError: No residual is left, or the search does not converge.
    """
    # Zero is always a stationary point, so the search must not begin there.
    ratios = np.maximum(start, KNEE**2)
    try:
        point, hessian = _minimise(likelihood, np.arcsinh(np.sqrt(ratios) / KNEE))
        return _summarise(likelihood, point, hessian)
    except np.linalg.LinAlgError as error:
        raise NotEstimableError(NO_RESIDUAL) from error


def _ratios(point: Floats) -> Floats:
    return (KNEE * np.sinh(point)) ** 2


def _minimise(likelihood: Criterion, point: Floats) -> tuple[Floats, Floats]:
    """Damped Newton steps to the minimum; returns it with the Hessian there."""
    if not len(point):
        return point, np.empty((0, 0))
    for _ in range(MAX_ITERATIONS):
        if _ratios(point).max() > RUNAWAY_RATIO:
            raise NotEstimableError(NO_RESIDUAL)
        value, gradient, hessian = _derivatives(likelihood, point)
        curvatures, axes = np.linalg.eigh(hessian)
        moves = -(axes.T @ gradient) / np.maximum(np.abs(curvatures), 1e-8)
        # Leave a saddle at full stride: beside one, Newton's own step is tiny.
        moves = np.where(curvatures < 0, np.copysign(MAX_MOVE, moves), moves)
        move = axes @ moves.clip(-MAX_MOVE, MAX_MOVE)
        while np.abs(move).max() > TOLERANCE:
            if likelihood.solve(_ratios(point + move)).criterion < value:
                break
            move /= 2
        else:
            return point, hessian
        point = np.abs(point + move)
    raise NotEstimableError("the search for the variance components did not converge")


def _derivatives(likelihood: Criterion, point: Floats) -> tuple[float, Floats, Floats]:
    """The criterion with its gradient and Hessian, by finite differences."""
    unit = np.eye(len(point), dtype=int)
    pairs = list(combinations(range(len(point)), 2))
    offsets = [0 * unit[0], *unit, *-unit, *(unit[i] + unit[j] for i, j in pairs)]
    # In sorted order, neighbours share their nested levels, which the likelihood reuses.
    at = {
        offset: likelihood.solve(_ratios(point + STEP * np.array(offset))).criterion
        for offset in sorted(map(tuple, offsets))
    }
    centre = at[tuple(offsets[0])]
    ahead = np.array([at[tuple(offset)] for offset in unit])
    behind = np.array([at[tuple(offset)] for offset in -unit])
    hessian = np.diag(ahead + behind - 2 * centre)
    for i, j in pairs:
        hessian[i, j] = hessian[j, i] = at[tuple(unit[i] + unit[j])] - ahead[i] - ahead[j] + centre
    return centre, (ahead - behind) / (2 * STEP), hessian / STEP**2


def _summarise(likelihood: Criterion, point: Floats, hessian: Floats) -> Fit:
    free = _ratios(point) > ZERO_RATIO
    point = np.where(free, point, 0.0)
    best = likelihood.solve(_ratios(point))
    nearby = []
    log_total_gradient = np.zeros(free.sum())
    for index, direction in enumerate(np.eye(len(point))[free]):
        sides = []
        for step in (STEP, -STEP):
            ratios = _ratios(point + step * direction)
            near = likelihood.solve(ratios)
            total = near.residual_variance * (1 + ratios.sum())
            sides.append(near.covariance())
            log_total_gradient[index] += np.log(total) / (2 * step)
        nearby.append((sides[0], sides[1]))
    curvatures, axes = np.linalg.eigh(hessian[np.ix_(free, free)])
    curved = curvatures > 1e-8
    return Fit(
        criterion=best.criterion,
        ratios=_ratios(point),
        residual_variance=best.residual_variance,
        residual_df=likelihood.residual_df,
        coefficients=best.coefficients(),
        covariance=best.covariance(),
        nearby=tuple(nearby),
        log_total_gradient=log_total_gradient,
        parameter_covariance=2 * (axes[:, curved] / curvatures[curved]) @ axes[:, curved].T,
    )
