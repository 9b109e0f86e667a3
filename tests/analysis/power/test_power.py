import json
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from django.core.management import CommandError
from pytest import approx

from analysis.stats.design_search import Trials, cheapest, ladder
from analysis.stats.mixed_model import fit_mixed_model
from analysis.stats.power import Plan, Question, alarm_weeks, chance
from analysis.stats.simulation import Scenario, simulate_study
from analysis.stats.variances import TYPICAL, before_rounding, from_fit, icc, with_icc
from ratings.models import Rating
from tests.support.factories import command, make_study
from tests.support.rating_frames import simulated_ratings

PROTOCOL = Plan(240, 3, 3, 3, 1.0, 72)
SMALL = Plan(60, 2, 3, 3, 1.0, 30)
QUESTION = Question(d=0.6, week=3, within=1, planned_waves=10, variances=TYPICAL)
QUICK = ("--d=1.5", "--week=2", "--within=1", "--studies=20", "--max-prompts=60")


def power(plan, question, studies, seed=0):
    weeks = list(islice(alarm_weeks(plan, question, seed), studies))
    return chance(weeks, question.last_week).power


def test_ratings_a_week_count_the_bridge_and_the_overlap():
    assert PROTOCOL.ratings == (720 + 72) * 3
    assert replace(PROTOCOL, overlap=0.2, bridge_items=0).ratings == 576 + 144 * 3


def test_simulated_scores_have_the_variances_and_the_d_that_were_asked_for():
    variances = with_icc(TYPICAL, 0.3)
    assert (icc(variances), sum(variances.values())) == approx((0.3, sum(TYPICAL.values())))
    question = replace(QUESTION, variances=variances)
    spread = before_rounding(variances)
    scenario = Scenario(
        prompts=1500, weeks=3, bridge=0, spread=spread, scale=(-99, 99), event_week=3
    )
    scores = simulate_study(np.random.default_rng(0), replace(scenario, drop=question.points))
    fit = fit_mixed_model(pd.DataFrame(scores.columns()), slopes=False)
    for term in ("prompt", "prompt_model", "response", "residual"):
        assert fit.variance_components[term] == approx(variances[term], rel=0.15)
    # Not Hedges' g: with three raters its small-sample factor alone takes off a sixth.
    steady, _, dropped = (row.estimate for row in fit.contrasts if row.week == 3)
    sd = sum(fit.variance_components.values()) ** 0.5
    assert (dropped - steady) / sd == approx(-question.d, abs=0.07)


def test_no_drop_is_rarely_caught_and_a_huge_one_always():
    assert power(SMALL, replace(QUESTION, d=0), 60) <= 0.05
    assert power(SMALL, replace(QUESTION, d=2), 20) == 1


@pytest.mark.slow
def test_the_cheapest_design_holds_on_fresh_studies_and_half_of_it_does_not():
    best = cheapest(SMALL, Trials(QUESTION, 100, 0), 0.8, 300)
    assert power(best, QUESTION, 150, seed=1) > 0.7
    rungs = ladder(SMALL, QUESTION, 300)
    half = [rung for rung in rungs if rung.ratings <= best.ratings / 2][-1]
    assert power(half, QUESTION, 60, seed=1) < 0.6
    assert all(rung.bridge_items > 0 and rung.prompts <= 300 for rung in rungs)


@pytest.mark.parametrize(
    ("design", "assumed"),
    [
        ({}, []),
        ({"weeks": 1}, ["prompt_model", "rater_week"]),
        ({"models": "A"}, ["prompt_model"]),
        ({"weeks": 1, "models": "A"}, ["response", "prompt_model", "rater_week"]),
        ({"raters": 1}, ["response", "rater_week", "rater"]),
    ],
)
def test_a_term_that_a_study_cannot_show_shares_the_variance_that_holds_it(design, assumed):
    fit = fit_mixed_model(simulated_ratings(**design), slopes=False)
    variances, said = from_fit(fit)
    assert said == assumed
    assert all(variances[term] > 0 for term in assumed)
    added = variances["rater"] + variances["rater_week"] if "rater" in assumed else 0
    assert sum(variances.values()) - added == approx(sum(fit.variance_components.values()))


@pytest.mark.django_db
def test_a_study_gives_its_own_design_variances_and_pace(tmp_path):
    ratings = simulated_ratings(prompts=20, weeks=3, models="AB", raters=4)
    ratings["score"] = ratings["score"].round().clip(0, 5).astype(int)
    ratings.to_csv(tmp_path / "r.csv", index=False)
    command("import_ratings", "weekly", tmp_path / "r.csv", "--simulated")
    Rating.objects.update(seconds=30)
    found = json.loads(command("power", "weekly", *QUICK, "--bridge-items=10", "--json"))
    assert found["variances"] == approx(fit_mixed_model(ratings).variance_components, abs=1e-4)
    design = found["design"]
    assert (design["prompts"], design["models"], design["raters"]) == (20, 2, 4)
    assert (design["ratings_per_week"], design["rater_hours_per_week"]) == (150, 1.25)
    assert found["cheapest"]["power"] >= 0.8
    assert "SIMULATED" in command("power", "weekly", *QUICK)


@pytest.mark.django_db
def test_an_unrated_study_and_a_target_out_of_reach_are_explained():
    make_study()
    text = " ".join(command("power", "weekly", *QUICK, "--d=0.05").split())
    assert "No design of up to 60 prompts reaches 80%" in text
    assert "not this study's: there are no ratings yet" in text


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--d=nan"], "--d: give a number from"),
        (["--target=80"], "from 0.05 to 0.99"),
        (["--raters=2", "--raters-per-response=3"], "Raise --raters"),
        (["--week=52"], "past the 52 planned waves"),
        (["--prompts=100000"], "the limit is 500,000"),
    ],
)
def test_an_impossible_question_names_the_remedy(flags, said):
    with pytest.raises(CommandError, match=said):
        command("power", *flags)
