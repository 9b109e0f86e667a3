import pytest
from pytest import approx

from analysis.stats.change_points import change_points, find_changes
from analysis.stats.errors import NotEstimableError
from analysis.stats.mixed_model import fit_mixed_model
from tests.support.rating_frames import reference_answers, reference_ratings, simulated_ratings


def test_agrees_with_r_on_every_series():
    cases = reference_answers("change_points")
    found = {case["id"]: find_changes(case["y"]) for case in cases}
    assert found == {case["id"]: case["changes"] for case in cases}


@pytest.mark.parametrize("name", ["balanced", "ragged"])
def test_tells_stability_a_trend_and_a_drop_apart(name):
    fit = fit_mixed_model(reference_ratings(name))
    assert change_points(fit, "A") == ()
    assert {change.line_fits_better for change in change_points(fit, "B")} == {True}
    (drop,) = change_points(fit, "C")
    assert (drop.week, drop.line_fits_better) == (6, False)
    assert drop.after - drop.before == approx(-0.55, abs=0.1)


def test_a_change_is_named_by_its_week_when_weeks_are_missing():
    ratings = simulated_ratings(weeks=8, models="A")
    ratings["score"] += 4 * (ratings["week"] >= 5)
    fit = fit_mixed_model(ratings[~ratings["week"].isin([1, 5])])
    assert [change.week for change in change_points(fit, "A")] == [6]


def test_the_limits_can_be_set():
    series = [0, 0, 0, 0, 9, 9, 30, 30, 30]
    assert find_changes(series) == [4, 6]
    assert find_changes(series, max_changes=1) == [6]
    assert find_changes(series, min_segment=4) == [5]


def test_three_weeks_are_too_few():
    with pytest.raises(NotEstimableError, match="needs 4 rated waves and has 3"):
        change_points(fit_mixed_model(simulated_ratings(weeks=3)), "A")
