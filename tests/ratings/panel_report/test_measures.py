import numpy as np
import pytest
import statsmodels.api as sm

from ratings.panel_report.measures import Scored, leniency, one_score, pace, rushing


def test_leniency_matches_a_cluster_robust_regression():
    rng = np.random.default_rng(0)
    prompts, scores = rng.integers(15, size=80), rng.integers(6, size=(80, 3))
    found = leniency([Scored(p, s[0], tuple(s[1:])) for p, s in zip(prompts, scores, strict=True)])
    fit = sm.OLS(scores[:, 0] - scores[:, 1:].mean(axis=1), np.ones(80)).fit(
        cov_type="cluster", cov_kwds={"groups": prompts}, use_t=True
    )
    assert (found.value, found.low, found.high) == pytest.approx([*fit.params, *fit.conf_int()[0]])


def test_too_little_data_gives_a_reason_and_never_a_zero():
    work = [Scored(n, 0, (0,), seconds=0) for n in range(9)]
    assert (leniency(work).value, pace(work).value) == (None, None)
    assert leniency(work).reason == "needs 10 shared responses, has 9"
    assert rushing(work * 2).raised is one_score(work * 2).raised is None
    assert rushing([]).reason == "needs 20 timed items, has 0"


@pytest.mark.parametrize(
    ("fast", "characters", "raised"), [(5, 600, True), (4, 600, False), (20, 100, False)]
)
def test_rushing_is_measured_against_the_length(fast, characters, raised):
    work = [Scored(n, 3, seconds=3 if n < fast else 30, characters=characters) for n in range(20)]
    assert rushing(work).raised is raised


@pytest.mark.parametrize(
    ("own", "theirs", "raised"), [(18, 14, True), (18, 15, None), (17, 0, False), (20, 20, None)]
)
def test_one_score_is_flagged_only_where_the_others_differ(own, theirs, raised):
    work = [Scored(n, 5 if n < own else 2, (5 if n < theirs else 2,)) for n in range(20)]
    assert one_score(work).raised is raised


def test_a_lone_rater_with_one_score_is_flagged():
    assert one_score([Scored(n, 0) for n in range(20)]).raised is True
