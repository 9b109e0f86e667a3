"""Bradley–Terry strengths, from a frame with `prompt`, `model_a` (shown first), `model_b`, `y`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from analysis.stats.errors import NotEstimableError
from analysis.stats.logistic import (
    Floats,
    covariance,
    fit_logistic,
    is_separated,
    margins,
    paired_margin,
)

DISCONNECTED = "the models fall into groups that were never compared with each other"


@dataclass(frozen=True)
class Estimate:
    """A quantity in log-odds. It has no interval where the verdicts are separated.

    Attributes:
        value: The estimate.
        low: The lower 95% limit.
        high: The upper limit.
    """

    value: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class JudgeFit:
    """One judge's position bias, and the models' strengths by its verdicts.

    Attributes:
        position_bias: In log-odds, toward the response shown first.
        se: Of the position bias, as the GLM gives it.
        strengths: By model, centred on 0. None where some models were never compared.
        separated: Whether ties had to be added to get a finite fit.
    """

    position_bias: Estimate
    se: float
    strengths: dict[str, Estimate] | None
    separated: bool


class _Comparisons:
    def __init__(self, frame: pd.DataFrame) -> None:
        self.y = frame["y"].to_numpy(float)
        self.prompts = pd.factorize(frame["prompt"])[0]
        codes, names = pd.factorize(pd.concat([frame["model_a"], frame["model_b"]]), sort=True)
        self.models = [str(name) for name in names]
        self.first, self.second = np.split(codes, 2)
        self.wins = np.zeros((len(names), len(names)))
        np.add.at(self.wins, (self.first, self.second), self.y)
        np.add.at(self.wins, (self.second, self.first), 1 - self.y)
        groups, group = connected_components(self.wins, directed=False)
        self.connected = groups == 1
        # Only differences are known, so one strength of each group is held at 0.
        basis = np.delete(np.eye(len(names)), np.unique(group, return_index=True)[1], axis=1)
        self.design = basis[self.first] - basis[self.second]
        self.centring = basis - basis.mean(axis=0)

    @property
    def paired(self) -> bool:
        """Whether most verdicts have one in the other order, on two prompts or more."""
        shown = set(zip(self.prompts, self.first, self.second, strict=True))
        both = sum((prompt, second, first) in shown for prompt, first, second in shown)
        return 2 * both > len(shown) and bool(self.prompts.any())


def fit_judge(verdicts: pd.DataFrame) -> JudgeFit:
    """logit E[y] = β + s[A] − s[B]. Separated verdicts get one more tie per ordered pair.

    Args:
        verdicts: Columns `prompt`, `model_a` (shown first), `model_b` and `y`: 1 where A won, 0
            where B won and ½ for a tie.

    Returns:
        The position bias and the strengths.

    Raises:
        NotEstimableError: There are no verdicts, or the order of showing follows the models.
    """
    if verdicts.empty:
        raise NotEstimableError("no anchor has a verdict")
    data = _Comparisons(verdicts)
    design, y = np.column_stack([np.ones(len(data.y)), data.design]), data.y
    cells = np.unique(design, axis=0)
    if np.linalg.matrix_rank(cells) < design.shape[1]:
        raise NotEstimableError(
            "the order of showing follows the models, so position cannot be told from strength"
        )
    if separated := is_separated(design, y):
        design, y = np.vstack([design, cells]), np.append(y, np.full(len(cells), 0.5))
    coefficients = fit_logistic(design, y)
    contrasts = np.zeros((len(data.models) + 1, design.shape[1]))
    contrasts[0, 0], contrasts[1:, 1:] = 1, data.centring
    reach = None if separated else margins(design, y, coefficients, data.prompts, contrasts)
    if reach is not None and data.paired:
        reach[0] = paired_margin(design, y, coefficients, data.prompts)
    bias, *strengths = _estimates(contrasts @ coefficients, reach)
    return JudgeFit(
        position_bias=bias,
        se=float(np.sqrt(covariance(design, coefficients)[0, 0])),
        strengths=dict(zip(data.models, strengths, strict=True)) if data.connected else None,
        separated=separated,
    )


def fit_preferences(preferences: pd.DataFrame) -> tuple[dict[str, Estimate], bool]:
    """Fit strengths without a position term.

    Args:
        preferences: Columns `prompt`, `model_a`, `model_b` and `y`, as for `fit_judge`.

    Returns:
        Each model's strength, and whether a tie per pair had to be added.

    Raises:
        NotEstimableError: There are no rows, some models were never compared, or the fit does not
            converge.
    """
    import choix

    if preferences.empty:
        raise NotEstimableError("no judged pair has ratings")
    data = _Comparisons(preferences)
    if not data.connected:
        raise NotEstimableError(DISCONNECTED)
    wins = data.wins
    if separated := connected_components(wins, connection="strong")[0] > 1:
        wins = wins + 0.5 * (wins + wins.T > 0)
    try:
        strengths = choix.ilsr_pairwise_dense(wins, max_iter=10_000)
    except RuntimeError as error:
        raise NotEstimableError("the fit did not converge") from error
    coefficients = strengths[1:] - strengths[0]
    reach = None
    if not separated:
        reach = margins(data.design, data.y, coefficients, data.prompts, data.centring)
    estimates = _estimates(data.centring @ coefficients, reach)
    return dict(zip(data.models, estimates, strict=True)), bool(separated)


def _estimates(values: Floats, reach: Floats | None) -> list[Estimate]:
    if reach is None:
        return [Estimate(value, None, None) for value in values.tolist()]
    return [Estimate(v, v - r, v + r) for v, r in zip(values.tolist(), reach.tolist(), strict=True)]
