"""Both orders of elimination against the textbook's formulas on the scores' whole covariance."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.sparse import csr_array

from analysis.stats.cells import Cells
from analysis.stats.elimination import cheaper_likelihood
from analysis.stats.likelihood import Likelihood, indicators
from analysis.stats.simulation import Scenario, simulate_study
from analysis.stats.terms import CROSSED, FULL, GROUPS, NESTED, SIMPLE, group_codes
from analysis.stats.week_by_week import WeekByWeek


def design_of(terms, keep=1.0, **scenario):
    drawn = simulate_study(np.random.default_rng(1), Scenario(bridge=0, **scenario))
    scores = pd.DataFrame(drawn.columns()).sample(frac=keep, random_state=1)
    scores = scores[(scores["model"] != 0) | (scores["week"] != 2)]
    groups = {t: group_codes(scores, GROUPS[t]) for t in (*NESTED, *CROSSED) if t in terms}
    return scores, Cells.of(scores), groups


@pytest.mark.parametrize("as_line", [False, True])
@pytest.mark.parametrize("terms", [FULL, SIMPLE, ("response",), ("rater_week", "prompt"), ()])
def test_either_order_gives_generalised_least_squares(terms, as_line):
    scores, cells, groups = design_of(terms, keep=0.6, prompts=6, raters=9, weeks=4)
    y, line = scores["score"].to_numpy(float), cells.lines()[1] if as_line else None
    x = indicators(cells.codes) @ (line if as_line else np.eye(len(cells.models)))
    ratios = np.array([0.7, 0.0, 2.0, 0.3, 1.1])[: len(groups)]
    v = np.eye(len(y))
    for ratio, codes in zip(ratios, groups.values(), strict=True):
        v += ratio * (codes[:, None] == codes)
    information, df = x.T @ np.linalg.solve(v, x), len(y) - x.shape[1]
    beta = np.linalg.solve(information, x.T @ np.linalg.solve(v, y))
    variance = (y - x @ beta) @ np.linalg.solve(v, y - x @ beta) / df
    log_dets = np.linalg.slogdet(v)[1] + np.linalg.slogdet(information)[1]

    nested, crossed = ([groups[t] for t in kind if t in groups] for kind in (NESTED, CROSSED))
    by_prompt = Likelihood(y, csr_array(x), nested, crossed)
    by_week = WeekByWeek(y, group_codes(scores, ["week"]), cells.codes, line, groups)
    for likelihood in (by_prompt, by_week):
        likelihood.solve(ratios + 1)  # what it keeps of one call must not leak into the next
        found = likelihood.solve(ratios)
        assert found.criterion == approx(log_dets + df * (1 + np.log(2 * np.pi * variance)))
        assert found.coefficients() == approx(beta)
        covariance, unit = variance * np.linalg.inv(information), np.eye(len(beta))
        assert found.covariance().between(unit) == approx(covariance, abs=1e-10)
        sums = np.tri(len(beta))
        for rows in (sums, csr_array(sums)):
            assert found.covariance().variances(rows) == approx(np.diag(sums @ covariance @ sums.T))


@pytest.mark.parametrize(
    ("scenario", "order"),
    [({}, Likelihood), ({"prompts": 24, "raters": 100, "weeks": 60}, WeekByWeek)],
)
def test_the_order_follows_the_size(scenario, order):
    scores, cells, groups = design_of(FULL, **scenario)
    assert type(cheaper_likelihood(scores["score"].to_numpy(float), cells, None, groups)) is order
