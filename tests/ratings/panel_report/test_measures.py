import numpy as np
import pytest
import statsmodels.api as sm

from ratings.panel_report.measures import Others, leniency, one_score, pace, rushing


def first_rater(table):
    """Their scores and the others', from a row of scores for each response."""
    table = np.array(table)
    responses, raters = np.indices(table.shape).reshape(2, -1)
    return table[:, 0], Others.of(table.ravel(), responses)[np.flatnonzero(raters == 0)]


def test_leniency_matches_a_cluster_robust_regression():
    rng = np.random.default_rng(0)
    prompts, scores = rng.integers(15, size=80), rng.integers(6, size=(80, 3))
    found = leniency(*first_rater(scores), prompts)
    fit = sm.OLS(scores[:, 0] - scores[:, 1:].mean(axis=1), np.ones(80)).fit(
        cov_type="cluster", cov_kwds={"groups": prompts}, use_t=True
    )
    assert (found.value, found.low, found.high) == pytest.approx([*fit.params, *fit.conf_int()[0]])


def test_too_little_data_gives_a_reason_and_never_a_zero():
    found = leniency(*first_rater([(0, 0)] * 9), np.arange(9))
    assert (found.value, pace(np.zeros(9)).value) == (None, None)
    assert found.reason == "needs 10 shared responses, has 9"
    assert rushing(np.zeros(18), np.zeros(18)).raised is None
    assert one_score(*first_rater([(0, 0)] * 18)).raised is None
    assert rushing(np.full(30, np.nan), np.zeros(30)).reason == "needs 20 timed items, has 0"


@pytest.mark.parametrize(
    ("fast", "characters", "raised"), [(5, 600, True), (4, 600, False), (20, 100, False)]
)
def test_rushing_is_measured_against_the_length(fast, characters, raised):
    seconds = np.where(np.arange(20) < fast, 3, 30)
    assert rushing(seconds, np.full(20, characters)).raised is raised


@pytest.mark.parametrize(
    ("own", "theirs", "raised"), [(18, 14, True), (18, 15, None), (17, 0, False), (20, 20, None)]
)
def test_one_score_is_flagged_only_where_the_others_differ(own, theirs, raised):
    table = [(5 if n < own else 2, 5 if n < theirs else 2) for n in range(20)]
    assert one_score(*first_rater(table)).raised is raised


def test_a_lone_rater_with_one_score_is_flagged():
    assert one_score(*first_rater([(0,)] * 20)).raised is True
