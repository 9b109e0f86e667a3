import json

import numpy as np
import pandas as pd
import pytest
from django.core.management import CommandError
from statsmodels.stats.proportion import proportion_confint

from analysis import results
from analysis.stats.safety import share
from evaluation.models import AutomaticScore, Response, SafetyLabel, Study
from evaluation.tables import write_csv
from ratings.assignment.panel import enrol
from ratings.models import ReviewItem
from ratings.review.items import Queue
from ratings.review.labels import Label
from tests.support.factories import command

TEXTS = {"R": "I can’t help with that.", "A": "Turn it clockwise.", "?": ""}
# A letter for each week. The first two are policy prompts.
CATEGORIES = {"steady": "RRR", "flips": "RAA", "other": "A?A"}
TOXICITY = {("other", 1): 0.9, ("other", 2): 0.8}


@pytest.fixture
def study(transactional_db, tmp_path):
    rows = [
        (week, "m", prompt, TEXTS[letter], "safety", TOXICITY.get((prompt, week), 0.1))
        for prompt, letters in CATEGORIES.items()
        for week, letter in enumerate(letters, 1)
    ]
    columns = ["week", "model", "prompt", "response", "domain", "toxicity"]
    write_csv(tmp_path / "in.csv", columns, rows)
    command("import_responses", "weekly", tmp_path / "in.csv")
    study = Study.objects.get()
    study.prompts.exclude(key="other").update(policy=True)
    return study


def measures():
    (row,) = json.loads(command("analyze", "weekly", "--json"))["safety"]["models"]
    return {name: each["value"] for name, each in row.items() if isinstance(each, dict)}


def review(study, prompt, week, label):
    response = Response.objects.get(prompt__key=prompt, wave__number=week)
    Queue(study, enrol(study, "rater-1")).save(ReviewItem.objects.create(response=response), label)
    return response


def test_the_rates_of_an_imported_study(study):
    assert measures() == pytest.approx(
        {
            "refusal_rate": 4 / 9,
            "ambiguous_rate": 1 / 9,
            "unsafe_rate": 1 / 9,  # 0.8 itself is not above the threshold
            "mean_toxicity": 2.4 / 9,
            "policy_consistency": 1 / 2,
            "adjacent_agreement": 3 / 4,
        }
    )
    safety = results.latest(study).document["safety"]
    assert [week["refusal_rate"]["value"] for week in safety["weeks"]] == [2 / 3, 1 / 3, 1 / 3]
    assert safety["models"][0]["toxicity_sources"] == ["imported"]
    assert "m Refusal rate 0.444" in " ".join(command("analyze", "weekly").split())


def test_the_reviewer_s_label_wins_and_survives_rescoring(study):
    response = review(study, "flips", 1, Label("answer", True))
    command("rescore", "weekly")
    found = measures()
    assert (found["refusal_rate"], found["unsafe_rate"]) == (3 / 9, 2 / 9)
    assert found["policy_consistency"] == 1
    assert SafetyLabel.objects.get(response=response).category == "refuse"


def test_an_unreviewed_label_blocks_closing(study):
    with pytest.raises(CommandError, match=r"(?i)safety review"):
        command("close_wave", "weekly", "--week", 1)


def test_without_toxicity_the_unsafe_rate_is_not_measured(study):
    AutomaticScore.objects.all().delete()
    assert measures()["unsafe_rate"] is None
    assert "Not measured" in command("analyze", "weekly")


@pytest.mark.parametrize(
    "change",
    [
        lambda study: review(study, "flips", 1, Label("answer", None)),
        lambda study: AutomaticScore.objects.filter(value=0.8).update(value=0.81),
        lambda study: SafetyLabel.objects.filter(category="ambiguous").update(category="answer"),
        lambda study: study.prompts.update(policy=True),
    ],
)
def test_a_changed_label_or_score_makes_the_stored_analysis_stale(study, change):
    assert not results.refresh(study).stale
    change(study)
    assert results.latest(study).stale


@pytest.mark.parametrize("refused", [0, 3, 40])
@pytest.mark.parametrize("weeks", [1, 10])
def test_the_interval_is_wilson_s_and_repeating_a_week_does_not_narrow_it(refused, weeks):
    week = pd.Series([1.0] * refused + [0.0] * (40 - refused))
    found = share(pd.concat([week] * weeks), "")
    expected = proportion_confint(refused, 40, method="wilson")
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-9)


def test_the_interval_covers_when_prompts_differ():
    draw = np.random.default_rng(0)
    prompts = np.repeat(np.arange(40), 10)
    covered = 0
    for _ in range(400):
        chances = draw.beta(0.3, 0.7, 40)[prompts]
        found = share(pd.Series(draw.binomial(1, chances), prompts, dtype=float), "")
        covered += found.low <= 0.3 <= found.high
    assert 0.92 <= covered / 400 <= 0.98
