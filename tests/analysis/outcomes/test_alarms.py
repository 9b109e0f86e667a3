"""Alarms and verdicts as the analysis reports them."""

import numpy as np
import pandas as pd
from pytest import approx

from analysis.outcomes.alarm_text import plan_sentences
from analysis.outcomes.alarms import alarm_keys
from analysis.outcomes.inputs import Inputs
from analysis.stats.simulation import Scenario, simulate_study
from evaluation.common.wave_names import WaveNames
from evaluation.design.schema import Design
from tests.support.rating_frames import REFERENCE


def simulated(seed=0, **scenario):
    scores = simulate_study(np.random.default_rng(seed), Scenario(scale=(-99, 99), **scenario))
    frame = pd.DataFrame(scores.columns())
    return frame.assign(
        model=frame["model"].map(dict(enumerate("ABC"))),
        domain=np.where(frame["prompt"] % 2, "odd", "even"),
        prompt="p" + frame["prompt"].astype(str),
        criterion="correctness",
    )


def keys(ratings, open_weeks=(), **analysis):
    design = Design.model_validate({"analysis": analysis})
    inputs = {"study": "s", "simulated": True, "design": design, "ratings": ratings}
    return alarm_keys(Inputs(**inputs, open_weeks=frozenset(open_weeks)))


def test_the_reference_study_tells_its_known_story():
    table = pd.read_csv(REFERENCE / "balanced.csv").rename(columns={"prompt_id": "prompt"})
    found = keys(table.assign(criterion="correctness", rated_week=table["week"]))
    alarms = [(a["model"], a["direction"], a["week"]) for a in found["alarms"]]
    assert [alarm for alarm in alarms if alarm[0] != "B"] == [("C", "down", 6)]
    assert {direction for model, direction, _ in alarms if model == "B"} <= {"up"}
    assert found["verdicts"][0]["status"] == "no_change"


def test_an_alarm_names_the_domain_and_the_prompts_that_moved():
    ratings = simulated(weeks=6)
    late = ratings.eval("model == 'C' and week == 6")
    ratings.loc[late & (ratings["domain"] == "odd"), "score"] -= 1
    ratings.loc[late & (ratings["prompt"] == "p7"), "score"] -= 4
    (alarm,) = keys(ratings)["alarms"]
    odd, even = alarm["domains"]
    assert (odd["domain"], odd["size"], even["size"]) == (
        "odd",
        approx(-1, 0.2),
        approx(0, abs=0.2),
    )
    assert alarm["prompts"][0]["prompt"] == "p7"
    assert alarm["sentence"].startswith("C dropped 0.5")
    assert "in week 6" in alarm["sentence"]


def test_decimal_scores_are_not_cut_to_whole_points():
    ratings = simulated(weeks=6, drop=1)
    (alarm,) = keys(ratings.assign(score=ratings["score"] / 10))["alarms"]
    assert alarm["low"] < -0.1 < alarm["high"] < -0.08
    assert alarm["taste_shift"] is None


def test_an_alarm_says_how_much_was_the_new_raters_taste():
    ratings = simulated(weeks=6, drop=1, replaced=3)
    ratings["score"] += (ratings["rater"] >= 3) * ratings["model"].map({"A": 1, "B": 0, "C": -1})
    (alarm,) = [alarm for alarm in keys(ratings)["alarms"] if alarm["model"]]
    assert (alarm["size"], alarm["taste_shift"]["size"]) == approx((-1, -1), abs=0.25)
    assert "its taste for this model" in alarm["sentence"]


def test_what_no_alarm_rules_out_is_never_less_than_the_truth_and_shrinks_with_data():
    bounds = [keys(simulated(seed, drop=0.1))["verdicts"][2]["rules_out"] for seed in range(20)]
    assert min(bounds) > 0.1
    assert max(bounds) < keys(simulated(prompts=10, bridge=10))["verdicts"][2]["rules_out"]


def test_the_alarm_waits_for_a_week_that_is_still_being_rated():
    found = keys(simulated(drop=1, weeks=7), open_weeks=[6])
    assert found["alarms"] == []
    assert found["alarm_plan"]["waiting_weeks"] == [6, 7]
    assert "has not looked at weeks 6–7" in next(plan_sentences(found["alarm_plan"], WaveNames()))


def test_one_week_gives_no_verdict_and_a_study_past_its_plan_says_so():
    verdict = keys(simulated(weeks=1))["verdicts"][0]
    assert (verdict["status"], verdict["rules_out"]) == ("unknown", None)
    assert "only one week" in verdict["sentence"]
    found = keys(simulated(drop=1), planned_waves=4)
    assert found["alarms"][0]["past_plan"]
    assert "planned 4" in next(plan_sentences(found["alarm_plan"], WaveNames()))
