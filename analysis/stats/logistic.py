"""Logistic regression on verdicts: y is 1 for the first response, 0 for the second, ½ for a tie."""

import warnings

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special, stats

Floats = NDArray[np.float64]


def is_separated(design: Floats, y: Floats) -> bool:
    """Check for separation, under which no finite fit exists.

    Args:
        design: A row per verdict and a column per coefficient.
        y: The verdicts: 1, ½ or 0.

    Returns:
        Whether some direction raises the likelihood without end.
    """
    rows = np.unique(np.column_stack([design, y]), axis=0)
    design, sign = rows[:, :-1], np.sign(rows[:, -1] - 0.5)
    agreeing, ties = (design * sign[:, None])[sign != 0], design[sign == 0]
    best = optimize.linprog(
        -agreeing.sum(axis=0),
        A_ub=-agreeing,
        b_ub=np.zeros(len(agreeing)),
        A_eq=ties,
        b_eq=np.zeros(len(ties)),
        bounds=(-1, 1),
    )
    return bool(-best.fun > 1e-7)


def fit_logistic(design: Floats, y: Floats) -> Floats:
    """Fit a logistic regression.

    Args:
        design: A row per verdict. It must have full rank, and not separate the verdicts.
        y: The verdicts: 1, ½ or 0.

    Returns:
        A coefficient for each column.
    """
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM
    from statsmodels.tools.sm_exceptions import PerfectSeparationWarning

    with warnings.catch_warnings(), np.errstate(divide="ignore", invalid="ignore"):
        # It also says so of a fit that is merely exact, as where every verdict is a tie.
        warnings.simplefilter("ignore", PerfectSeparationWarning)
        return np.asarray(GLM(y, design, family=Binomial()).fit(tol=1e-10).params)


def covariance(design: Floats, coefficients: Floats) -> Floats:
    """The model's own covariance, which takes the verdicts to be independent.

    Args:
        design: A row per verdict and a column per coefficient.
        coefficients: From `fit_logistic`.

    Returns:
        The covariance matrix of the coefficients.
    """
    p = special.expit(design @ coefficients)
    return np.asarray(np.linalg.inv(design.T @ (design * (p * (1 - p))[:, None])), dtype=float)


def margins(
    design: Floats, y: Floats, coefficients: Floats, prompts: NDArray[np.intp], contrasts: Floats
) -> Floats:
    """Half the 95% interval of each contrast: the wider of the model's and a clustered one.

    Verdicts on one prompt share responses, which the model's interval ignores. The clustered one
    alone can shrink to nothing on few prompts.

    Args:
        design: A row per verdict and a column per coefficient.
        y: The verdicts: 1, ½ or 0.
        coefficients: From `fit_logistic`.
        prompts: Each verdict's prompt, numbered from 0.
        contrasts: A row of weights on the coefficients for each contrast.

    Returns:
        A half-width for each contrast.
    """
    weights = contrasts @ covariance(design, coefficients)
    own = stats.norm.ppf(0.975) * np.sqrt((weights * contrasts).sum(axis=1))
    if (groups := int(prompts.max()) + 1) < 2:
        return np.asarray(own)
    variance = _clustered(design, y, coefficients, prompts, weights)
    return np.asarray(np.maximum(own, stats.t.ppf(0.975, groups - 1) * np.sqrt(variance)))


def paired_margin(
    design: Floats, y: Floats, coefficients: Floats, prompts: NDArray[np.intp]
) -> float:
    """Half the 95% interval of the position bias, where pairs were judged in both orders.

    Which answer is better cancels within a pair, so the model's own interval is far too wide. This
    one is clustered by prompt. As in Bonett and Price's, two made-up pairs keep it from shrinking
    to nothing: one that always goes to the first answer, and one to the second.

    Args:
        design: A row per verdict, whose first column is the intercept.
        y: The verdicts: 1, ½ or 0.
        coefficients: From `fit_logistic`.
        prompts: Each verdict's prompt, numbered from 0. There must be two or more.

    Returns:
        The half-width.
    """
    weights, first = covariance(design, coefficients)[:1], y.mean()
    padding = (2 * weights[0, 0]) ** 2 * (first**2 + (1 - first) ** 2)
    variance = _clustered(design, y, coefficients, prompts, weights)[0] + padding
    return float(stats.t.ppf(0.975, prompts.max()) * np.sqrt(variance))


def _clustered(
    design: Floats, y: Floats, coefficients: Floats, prompts: NDArray[np.intp], weights: Floats
) -> Floats:
    scores = np.zeros((groups := int(prompts.max()) + 1, design.shape[1]))
    np.add.at(scores, prompts, design * (y - special.expit(design @ coefficients))[:, None])
    return np.asarray(((scores @ weights.T) ** 2).sum(axis=0) * groups / (groups - 1))
