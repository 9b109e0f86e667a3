"""Designs that cannot support every term or result, and changes that must not matter."""

import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from analysis.stats.errors import NotEstimableError
from analysis.stats.mixed_model import fit_mixed_model
from analysis.stats.terms import FULL, SIMPLE
from tests.support.rating_frames import simulated_ratings

seeds = st.integers(0, 10_000)


@pytest.mark.parametrize(
    ("design", "dropped"),
    [
        ({}, ()),
        ({"weeks": 1}, ("prompt_model", "rater_week")),
        ({"models": "A"}, ("prompt_model",)),
        ({"raters": 1}, ("rater", "response", "rater_week")),
        ({"prompts": 1}, ("prompt", "response", "prompt_model")),
        ({"weeks": 1, "models": "A"}, ("response", "prompt_model", "rater_week")),
        ({"weeks": 1, "models": "A", "raters": 1}, FULL),
    ],
)
def test_unidentified_terms_are_dropped_and_named(design, dropped):
    ratings = simulated_ratings(**design)
    fit = fit_mixed_model(ratings)
    assert fit.dropped_terms == dropped
    assert set(fit.variance_components) == {*FULL, "residual"} - set(dropped)
    assert all(f"The {term} term is dropped" in " ".join(fit.notes) for term in dropped)
    observed = ratings.groupby(["model", "week"])["score"].mean()
    assert [mean.mean for mean in fit.means] == approx(observed.tolist())


def test_a_new_rater_each_week_cannot_be_told_from_the_week():
    ratings = simulated_ratings(raters=1)
    fit = fit_mixed_model(ratings.assign(rater=ratings["week"]), SIMPLE)
    assert fit.dropped_terms == ("rater",)
    assert "waves' means" in fit.notes[0]


def test_one_week_has_means_only():
    fit = fit_mixed_model(simulated_ratings(weeks=1))
    assert (fit.interaction, fit.contrasts, fit.trends) == (None, (), ())
    assert "With one wave" in fit.notes[-1]


def test_one_model_has_no_interaction():
    fit = fit_mixed_model(simulated_ratings(models="A"))
    assert (fit.interaction, fit.trend_interaction, len(fit.contrasts)) == (None, None, 3)
    assert "needs two models" in fit.notes[-1]


def test_late_models_are_compared_with_their_own_first_week():
    ratings = simulated_ratings()
    ratings = ratings[ratings["week"] >= ratings["model"].map({"A": 1, "B": 3, "C": 4})]
    fit = fit_mixed_model(ratings)
    compared = [(c.model, c.week, c.baseline_week) for c in fit.contrasts]
    assert compared == [("A", 2, 1), ("A", 3, 1), ("A", 4, 1), ("B", 4, 3)]
    assert [trend.model for trend in fit.trends] == ["A", "B"]
    assert (len(fit.means), fit.interaction.df1) == (7, 1)
    assert "B has no ratings in weeks 1, 2, and so no mean there." in fit.notes
    assert "C has one wave, and so no contrast or slope." in fit.notes


def test_a_variance_at_zero_is_flagged():
    ratings = simulated_ratings()
    ratings["score"] -= ratings.groupby("rater")["score"].transform("mean")
    fit = fit_mixed_model(ratings, SIMPLE)
    assert (fit.singular, fit.variance_components["rater"]) == (True, 0)
    assert fit.notes == ("The rater variance is estimated at zero.",)


def test_unanimous_raters_count_as_one():
    ratings = simulated_ratings()
    ratings["score"] = ratings.groupby(["week", "model", "prompt"])["score"].transform("first")
    fit = fit_mixed_model(ratings)
    assert fit.contrasts == fit_mixed_model(ratings[ratings["rater"] == "r0"]).contrasts
    assert "agreed on every response" in fit.notes[0]


@pytest.mark.parametrize(
    ("score", "reason"),
    [
        (lambda frame: np.nan, "no ratings"),
        (lambda frame: 5, "all scores are equal"),
        (lambda frame: frame["week"], "do not vary within"),
        (lambda frame: frame["prompt"].factorize()[0], "reproduces every score"),
        (lambda frame: frame["rater"].factorize()[0], "reproduces every score"),
    ],
)
def test_scores_without_noise_give_a_reason(score, reason):
    with pytest.raises(NotEstimableError, match=reason):
        fit_mixed_model(simulated_ratings().assign(score=score))


def test_too_many_rater_weeks_are_refused():
    with pytest.raises(NotEstimableError, match="the limit is 5,000"):
        fit_mixed_model(simulated_ratings(prompts=2, weeks=2, models="A", raters=2600))


@pytest.mark.slow
@given(seeds, st.integers(1, 30))
def test_any_scrap_of_data_gives_finite_numbers_or_a_reason(seed, rows):
    ratings = simulated_ratings(seed, prompts=3, weeks=3).sample(rows, random_state=seed)
    try:
        fit = fit_mixed_model(ratings.round())
    except NotEstimableError as error:
        assert str(error)
    else:
        json.dumps(asdict(fit), allow_nan=False)
        assert all(mean.low < mean.mean < mean.high for mean in fit.means)


@pytest.mark.slow
@settings(max_examples=8)
@given(seeds, st.floats(-100, 100), st.floats(0.1, 20))
def test_row_order_names_and_scale_change_no_conclusion(seed, shift, stretch):
    ratings = simulated_ratings(seed).sample(frac=0.8, random_state=seed)
    fit = fit_mixed_model(ratings)
    assert fit_mixed_model(ratings.sort_index()) == fit

    names = {"A": "z", "B": "y", "C": "x"}
    other = fit_mixed_model(
        ratings.assign(
            model=ratings["model"].map(names),
            prompt=ratings["prompt"].str[::-1],
            rater=ratings["rater"].map({"r0": "c", "r1": "a", "r2": "b"}),
            score=ratings["score"] * stretch + shift,
        )
    )
    assert other.interaction.p == approx(fit.interaction.p, rel=0.01)
    renamed = {(contrast.model, contrast.week): contrast for contrast in other.contrasts}
    for contrast in fit.contrasts:
        twin = renamed[names[contrast.model], contrast.week]
        expected = (contrast.estimate, contrast.p_holm, contrast.g)
        assert (twin.estimate / stretch, twin.p_holm, twin.g) == approx(expected, abs=1e-4)
