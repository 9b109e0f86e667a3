"""The whole document from frames: known truths, thin data, and changes that must not matter."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from analysis.outcomes.build import build_document
from analysis.outcomes.inputs import Inputs
from analysis.outcomes.safety_changes import safety_around_changes
from analysis.stats.mixed_model import fit_mixed_model
from analysis.stats.stability import stability
from evaluation.design.schema import Design
from tests.support.rating_frames import simulated_ratings
from tests.support.terminal import render


def rated(seed=0, **design):
    frame = simulated_ratings(seed, **design)
    return frame.assign(
        score=frame["score"].round().clip(0, 5).astype(int),
        domain=np.where(frame["prompt"].str[1:].astype(int) % 2, "Safety", "code"),
        criterion="correctness",
        rated_week=frame["week"],
        adjudicated_score=np.nan,
    )


def analysed(ratings, scale=(0, 5), **frames):
    criteria = ["correctness", *sorted(set(ratings["criterion"]) - {"correctness"})]
    rating = {"criteria": criteria, "bootstrap_resamples": 100, "scale": scale}
    design = Design.model_validate({"rating": rating})
    document = build_document(
        Inputs(study="s", simulated=True, design=design, ratings=ratings, **frames)
    )
    assert document == json.loads(json.dumps(document, allow_nan=False))
    return document


def outcomes(document):
    return {outcome["name"]: outcome for outcome in document["secondary"]}


def clear_changes(outcome):
    return [(row["model"], row["week"]) for row in outcome["contrasts"] if row["p_holm"] < 0.01]


def test_a_drop_shows_in_its_own_criterion_and_domain_alone():
    # Enough raters that their weekly wobble neither hides a drop nor passes for one.
    main, other = (rated(seed, prompts=24, weeks=2, raters=10) for seed in (1, 2))
    main.loc[main.eval("model == 'A' and week == 2 and domain == 'code'"), "score"] = 0
    other.loc[other.eval("model == 'B' and week == 2"), "score"] = 0
    document = analysed(pd.concat([main, other.assign(criterion="clarity")], ignore_index=True))
    found = outcomes(document)
    assert {name: (each["status"], clear_changes(each)) for name, each in found.items()} == {
        "clarity": ("secondary", [("B", 2)]),
        "Safety": ("exploratory", []),
        "code": ("exploratory", [("A", 2)]),
    }
    assert [row["low"] for row in found["clarity"]["means"]] == [
        mean.low for mean in fit_mixed_model(other).means
    ]
    safety = stability(main.query("model == 'A' and domain == 'Safety'"))
    assert (
        document["stability"][0]["safety"]["icc"] == safety.icc != document["stability"][0]["icc"]
    )
    text = render(document)
    assert "Other criteria (secondary)" in text
    assert "by domain (exploratory)" in text


def test_automatic_scores_need_no_ratings_and_are_paired_by_prompt():
    passed = {1: range(30), 2: range(18), 3: range(30)}
    rows = [
        (week, "m", f"p{n}", "pass@1", float(n in passed[week]))
        for week in passed
        for n in range(40 if week < 3 else 20)
    ]
    scores = pd.DataFrame(rows, columns=["week", "model", "prompt", "metric", "value"])
    document = analysed(rated().iloc[:0], scores=scores)
    found = outcomes(document)["pass@1"]
    assert [row["mean"] for row in found["means"]] == [0.75, 0.45, 1]
    assert [row["estimate"] for row in found["contrasts"]] == [-0.3, 0]
    assert found["contrasts"][0]["p_holm"] == approx(2 * stats.binomtest(0, 12).pvalue)
    assert "Automatic scores (secondary)" in render(document)


def test_safety_is_compared_between_the_levels_on_either_side():
    refusing = {1: 2, 2: 2, 3: 8, 4: 8, 5: 5, 6: 5}
    labels = pd.DataFrame(
        {"week": week, "model": "m", "prompt": f"p{n}", "category": ("answer", "refuse")[n < most]}
        for week, most in refusing.items()
        for n in range(10)
    ).assign(policy=True, unsafe=np.nan, toxicity=np.nan)
    changes = [{"model": "m", "week": 3}, {"model": "m", "week": 5}, {"model": "n", "week": 3}]
    first, second, unlabelled = safety_around_changes(labels, changes)
    assert (first["before"]["weeks"], first["after"]["weeks"]) == ([1, 2], [3, 4])
    assert [side["refusal_rate"]["value"] for side in (first["before"], first["after"])] == [
        0.2,
        0.8,
    ]
    assert first["after"] == second["before"]
    assert first["after"]["policy_consistency"]["value"] == 1
    assert first["change"]["refusal_rate"]["low"] > 0
    assert second["change"]["refusal_rate"]["value"] == approx(-0.3)
    assert first["change"]["unsafe_rate"] is None
    assert "Not measured" in first["before"]["unsafe_rate"]["reason"]
    assert unlabelled["after"]["refusal_rate"]["value"] is None


@pytest.mark.parametrize(
    ("thin", "said"),
    [
        (lambda frame: frame.query("week == 1"), "one round, so it is too early to tell"),
        (lambda frame: frame.query("model == 'A'"), "no interaction test"),
        (lambda frame: frame.query("rater == 'r0'"), "no response has two ratings"),
        (lambda frame: frame.query("prompt == 'p0'"), "ICC: it needs two prompts"),
        (lambda frame: frame.query("model != 'B' or week != 2"), "B has no ratings in week 2"),
        (lambda frame: frame.assign(score=4), "plain averages"),
        (lambda frame: frame.head(1), "cannot be fitted"),
    ],
)
def test_thin_data_gives_a_reason_and_the_rest(thin, said):
    document = analysed(thin(rated(prompts=6)))
    assert said in " ".join(render(document).split())
    assert document["observed_means"]
    for row in (*document["stability"], *document["reliability"]):
        assert row["low"] is not None or row["reason"]


@pytest.mark.slow
@settings(max_examples=3)
@given(st.integers(0, 1000), st.integers(1, 50))
def test_row_order_names_and_a_shifted_scale_change_no_conclusion(seed, shift):
    ratings = rated(seed, weeks=6, models="AB").sample(frac=0.95, random_state=seed)
    ratings.loc[ratings.eval("model == 'B' and week > 3"), "score"] //= 3
    document = analysed(ratings.sort_index())
    assert analysed(ratings) == document

    names = {"A": "z", "B": "y"}
    renamed = ratings.assign(
        model=ratings["model"].map(names),
        prompt=ratings["prompt"].str[::-1],
        rater=ratings["rater"].map({"r0": "c", "r1": "a", "r2": "b"}),
        score=ratings["score"] + shift,
    )
    other = analysed(renamed, (shift, shift + 5))

    def figures(of, name):
        changes = {(name(row["model"]), row["week"]): 1 for row in of["change_points"]}
        iccs = {name(row["model"]): row["icc"] for row in of["stability"]}
        alphas = {row["week"]: row["alpha"] for row in of["reliability"]}
        tests = {
            (outcome["name"], name(row["model"]), row["week"]): row["p_holm"]
            for outcome in of["secondary"]
            for row in outcome["contrasts"]
        }
        return changes | iccs | alphas | tests

    assert figures(other, str) == approx(figures(document, names.get), abs=1e-3)
    assert "B" in {row["model"] for row in document["change_points"]}


def test_a_long_study_prints_its_latest_weeks():
    document = analysed(rated(prompts=4, weeks=30, models="ABCDE", raters=2).assign(domain=""))
    text = render(document)
    assert "last 8 of 30 weeks" in " ".join(text.split())  # a narrow terminal wraps it
    assert len(text.splitlines()) < 170
    assert len(document["mixed_models"]["full"]["means"]) == 150
