"""Verdicts on made-up measures whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analysis.comparing.build import build_comparison, build_comparisons
from analysis.comparing.document import comparison_document
from analysis.comparing.question import Question, Side, find_side
from analysis.frames.ratings import RATING_COLUMNS
from analysis.outcomes.inputs import Inputs
from analysis.typeset.markdown import as_markdown
from evaluation.common.errors import UserError
from evaluation.common.wave_names import WaveNames
from evaluation.design.schema import Design

DESIGN = Design()
CRITERION = DESIGN.rating.primary_criterion
EMPTY = Inputs(
    study="s", simulated=True, design=DESIGN, ratings=pd.DataFrame(columns=list(RATING_COLUMNS))
)
MODELS, WAVES = (Side("old", 1), Side("new", 1)), (Side("old", 1), Side("old", 2))
NOISE = np.random.default_rng(0).normal(0, 0.03, (2, 200))


def unit(side, index):
    place = {"week": side.week, "model": side.model}
    return place | {"prompt": f"p{index:03}", "domain": ("even", "odd")[index % 2]}


def scored(**gaps):
    """Imported measures on which the candidate is so much higher. Less `cost` is better."""
    rows = [
        unit(side, index) | {"measure": name, "value": value, "lower_is_better": name == "cost"}
        for name, gap in gaps.items()
        for side, values in zip(MODELS, (0.5 + NOISE[0], 0.5 + NOISE[1] + gap), strict=True)
        for index, value in enumerate(values)
    ]
    return pd.DataFrame(rows)


def rated(side, scores, rated_week=None, rater="r1"):
    given = {"rater": rater, "criterion": CRITERION, "rated_week": rated_week or side.week}
    return [unit(side, index) | given | {"score": score} for index, score in enumerate(scores)]


def compared(sides=MODELS, margins=None, **frames):
    inputs = replace(EMPTY, **{name: pd.DataFrame(rows) for name, rows in frames.items()})
    return build_comparison(inputs, Question(*sides, margins or {}))


def written(result):
    return as_markdown(comparison_document(result, EMPTY.wave_names, {}))


@pytest.mark.parametrize(
    ("gaps", "margins", "verdict"),
    [
        ({"right": -0.2}, {}, "worse"),
        ({"cost": -0.2}, {}, "better"),
        ({"right": 0.2, "cost": 0.2}, {}, "mixed"),
        ({"right": 0}, {}, "same"),
        ({"right": -0.02}, {}, "worse"),
        ({"right": -0.02}, {"*": 0.05}, "same"),
        ({"right": -0.2}, {"right": 0.05}, "worse"),
        ({"right": 0}, {"right": 0.001}, "undecided"),
    ],
)
def test_verdicts(gaps, margins, verdict):
    result = compared(margins=margins, imported_scores=scored(**gaps))

    assert (result["verdict"], result["by"]) == (verdict, ["scores"])
    assert (verdict == "undecided") == ((result["prompts_needed"] or 0) > 200)


def test_holm_domains_and_the_prompts_that_moved():
    gap = np.where(np.arange(200) % 2, -0.05, 0) - 0.3 * (np.arange(200) == 7)
    result = compared(imported_scores=scored(right=gap, cost=0))
    cost, right = result["measures"]
    odd = stats.ttest_rel((NOISE[1] + gap)[1::2], NOISE[0][1::2])

    assert (right["p_holm"], cost["p_holm"]) == pytest.approx((2 * right["p"], cost["p"]), abs=0)
    assert (result["domains"][-1]["low"], result["domains"][-1]["high"]) == pytest.approx(
        odd.confidence_interval()
    )
    assert result["prompts"][0]["prompt"] == "p007"


def test_a_length_is_only_different_and_a_changed_prompt_is_no_obstacle():
    answers = [
        unit(side, n)
        | {"setup": side.week, "length": 50 * side.week + n, "cut_off": 0, "refusal": 0}
        for side in WAVES
        for n in range(30 - side.week)
    ]
    result = compared(WAVES, answers=answers)

    assert result["verdict"] == "different"
    assert "Left out: 1 prompt with no answer from old in week 2." in result["notes"]


def test_peoples_verdict_stands_only_once_they_have_decided():
    def with_people(count):
        ratings = rated(MODELS[0], [2, 3] * count) + rated(MODELS[1], [3, 3] * count)
        result = compared(ratings=ratings, imported_scores=scored(right=-0.2))
        return result["verdict"], result["by"], [each["verdict"] for each in result["verdicts"]]

    assert with_people(20) == ("better", ["people"], ["better", "worse"])
    assert with_people(2) == ("worse", ["scores"], ["undecided", "worse"])


@pytest.mark.parametrize("model", ["old", "new"])
@pytest.mark.parametrize(("drop", "verdict"), [(0, "same"), (1, "worse")])
def test_the_bridge_takes_a_harsher_panel_out(model, drop, verdict):
    quality, sides = np.resize([3, 4, 5, 4], 60), (Side("old", 1), Side(model, 2))
    ratings = rated(sides[0], quality) + rated(sides[1], quality - 1 - drop)
    bridged = compared(sides, ratings=ratings + rated(sides[0], quality[:40] - 1, rated_week=2))
    (measure,) = bridged["measures"]

    assert (measure["difference"], measure["panel_shift"]) == pytest.approx((-drop, -1))
    assert [row["difference"] for row in bridged["domains"]] == pytest.approx([-drop] * 2)
    assert bridged["verdict"] == verdict
    assert "undecided" in (said := compared(sides, ratings=ratings)["sentence"])
    assert "no bridge" in said


@pytest.mark.parametrize("model", ["old", "new"])
@pytest.mark.parametrize(("drop", "verdict"), [(0, "same"), (1, "worse")])
def test_the_bridge_takes_a_harsher_grader_out(model, drop, verdict):
    def graded(rows):
        return compared(sides, grades=pd.DataFrame(rows).rename(columns={"rater": "setup"}))

    quality, sides = np.resize([3, 4, 5, 4], 60), (Side("old", 1), Side(model, 2))
    grades = rated(sides[0], quality) + rated(sides[1], quality - 1 - drop)
    bridged = graded(grades + rated(sides[0], [*quality[:40] - 1, np.nan], rated_week=2))
    (measure,) = bridged["measures"]

    assert (measure["difference"], measure["panel_shift"]) == pytest.approx((-drop, -1))
    assert (bridged["verdict"], bridged["by"]) == (verdict, ["judge"])
    assert "The grader's own shift" in written(bridged)
    assert "so the grader may be what changed" in graded(grades)["sentence"]


def test_an_interval_beside_zero_that_decides_nothing_is_explained():
    """Five of 40 answers turn wrong. t leaves out zero, but five coins fall alike once in 16."""
    rows = [
        unit(side, n) | {"measure": "right", "value": float(n >= wrong), "lower_is_better": False}
        for side, wrong in zip(MODELS, (0, 5), strict=True)
        for n in range(40)
    ]
    result = compared(imported_scores=rows)

    assert (result["verdict"], result["measures"][0]["p"]) == ("undecided", pytest.approx(1 / 16))
    assert "The interval leaves out zero for right" in written(result)


def test_a_shares_interval_is_printed_within_what_a_share_can_move():
    base, candidate = [1.0, 0.0, 1.0], [0.0, 1.0, 1.0]
    rows = [
        unit(side, n) | {"measure": "right", "value": value, "lower_is_better": False}
        for side, values in zip(MODELS, (base, candidate), strict=True)
        for n, value in enumerate(values)
    ]
    result = compared(imported_scores=rows)
    (measure,) = result["measures"]

    assert (measure["low"], measure["high"]) == pytest.approx(
        stats.ttest_rel(candidate, base).confidence_interval()
    )
    assert "(-100.0 to +100.0)" in written(result).replace("−", "-")


def test_three_full_marks_on_each_side_do_not_make_them_the_same():
    ratings = rated(MODELS[0], [5] * 3) + rated(MODELS[1], [5] * 3)

    assert compared(ratings=ratings)["verdict"] == "undecided"


def test_a_harsh_rater_of_one_side_makes_it_no_worse():
    quality = np.resize([3, 4, 5], 60)
    ratings = rated(MODELS[0], quality) + rated(MODELS[1], quality)
    result = compared(ratings=ratings + rated(MODELS[1], quality - 2, rater="harsh"))

    assert (result["measures"][0]["difference"], result["verdict"]) == (-1, "undecided")


@pytest.mark.parametrize(("verdicts", "gap"), [("AB", -1), ("BA", 1), ("AA", 0)])
def test_a_judge_counts_both_orders_alike(verdicts, gap):
    judged = {"judge": "j", "source_week": 1, "human": None}
    rows = [
        unit(first, n) | judged | {"model_a": first.model, "model_b": second.model, "verdict": said}
        for (first, second), said in zip((MODELS, MODELS[::-1]), verdicts, strict=True)
        for n in range(20 if first.model == "new" else 25)
    ]
    result = compared(judgments=rows)

    assert [(m["prompts"], m["difference"], m["by"]) for m in result["measures"]] == [
        (20, gap, "judge")
    ]
    assert result["notes"] == ["Left out: 5 prompts that j did not judge in both orders."]


def test_values_without_a_partner_are_named():
    result = compared(imported_scores=scored(right=0).iloc[:-3])

    assert result["notes"] == ["Left out: right, on 3 prompts where only one side has a value."]


def test_a_name_may_hold_an_at_sign():
    weeks = {"m": {1, 2}, "m@2": {3, 4}}
    found = [find_side(text, weeks, WaveNames()) for text in ("m", "m@1", "m@2", "m@2@3", "m@02")]

    assert found == [Side("m", 2), Side("m", 1), Side("m@2", 4), Side("m@2", 3), Side("m", 2)]
    for text, problem in (
        ("x", "These have: m, m@2"),
        ("m@9", "It has weeks 1–2"),
        ("m@", "no wave"),
    ):
        with pytest.raises(UserError, match=problem):
            find_side(text, weeks, WaveNames())


def test_what_cannot_be_compared_is_named():
    scores = scored(right=0)
    for problem, asked in (
        ("totals cannot be paired", {"imported_scores": scores.assign(prompt="")}),
        ("Their measures are: right", {"imported_scores": scores, "margins": {"wrong": 1}}),
        ("cannot be used", {"margins": {"*": 5}}),
        ("Both sides are old@1", {"sides": (MODELS[0],) * 2}),
    ):
        with pytest.raises(UserError, match=problem):
            compared(**asked)
    assert build_comparisons(EMPTY, [Question(*MODELS)])[0]["verdict"] is None
