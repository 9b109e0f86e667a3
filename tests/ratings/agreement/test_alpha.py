import csv
import json
from pathlib import Path

import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratings.agreement.alpha import ALL_EQUAL, NO_PAIRS, ONE_CLUSTER, Agreement, alpha_interval

REFERENCE = Path(__file__).parents[2] / "data" / "reference"
LEVELS = ["nominal", "ordinal", "interval"]


def ragged_ratings(seed, prompts=15, values=(0, 1, 2, 3, 4, 5)):
    """Three responses a prompt, each with one to four ratings near its true score."""
    rng = np.random.default_rng(seed)
    units = np.repeat(np.arange(prompts * 3), rng.integers(1, 5, prompts * 3))
    ranks = rng.integers(len(values), size=prompts * 3)[units] + rng.integers(-1, 2, len(units))
    scores = np.array(values)[ranks.clip(0, len(values) - 1)]
    return scores, units, np.array([f"p{unit // 3:03}" for unit in units])


@pytest.mark.parametrize(
    ("level", "published"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849)]
)
def test_krippendorffs_worked_example(level, published):
    """Four observers and twelve units, from "Computing Krippendorff's Alpha-Reliability"."""
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    scores = [np.nan if mark == "." else int(mark) for row in observers for mark in row]
    units = list(range(12)) * 4
    result = alpha_interval(scores, units, units, level=level)
    assert result.alpha == pytest.approx(published, abs=5e-4)
    assert result.ratings == 41


def test_weekly_alpha_matches_r():
    with (REFERENCE / "ragged.csv").open() as file:
        rows = list(csv.DictReader(file))
    for expected in json.loads((REFERENCE / "ragged.json").read_text())["reliability"]:
        week = [row for row in rows if int(row["week"]) == expected["week"]]
        result = alpha_interval(
            [int(row["score"]) for row in week],
            [row["model"] + row["prompt"] for row in week],
            [row["prompt"] for row in week],
        )
        assert result.alpha == pytest.approx(expected["alpha"], abs=1e-6)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("values", [(0, 1, 2, 3, 4, 5), (-3, 0, 1, 10, 97)])
def test_interval_matches_the_package_called_in_a_loop(level, values):
    scores, units, prompts = ragged_ratings(1, values=values)
    by_prompt = {}
    for unit in np.unique(units):
        counts = [(scores[units == unit] == value).sum() for value in values]
        if sum(counts) > 1:
            by_prompt.setdefault(prompts[units == unit][0], []).append(counts)
    blocks = list(by_prompt.values())
    draws = [
        krippendorff.alpha(
            value_counts=np.vstack([blocks[pick] for pick in picks]),
            value_domain=values,
            level_of_measurement=level,
        )
        for picks in np.random.default_rng(7).integers(len(blocks), size=(200, len(blocks)))
    ]
    result = alpha_interval(scores, units, prompts, level=level, resamples=200, seed=7)
    assert [result.low, result.high] == pytest.approx(np.percentile(draws, [2.5, 97.5]), abs=1e-12)


@given(st.integers(0, 10_000), st.sampled_from(LEVELS))
def test_row_order_and_unit_labels_change_nothing(seed, level):
    scores, units, prompts = ragged_ratings(seed)
    order = np.random.default_rng(seed).permutation(len(scores))
    relabelled = [f"u{1000 - unit}" for unit in units[order]]
    assert alpha_interval(scores, units, prompts, level=level, resamples=100) == alpha_interval(
        scores[order], relabelled, prompts[order].astype(object), level=level, resamples=100
    )


def test_batch_size_changes_nothing(monkeypatch):
    whole = alpha_interval(*ragged_ratings(2))
    monkeypatch.setattr("ratings.agreement.alpha._CELLS_PER_BATCH", 250)
    batched = alpha_interval(*ragged_ratings(2))
    assert (batched.low, batched.high) == pytest.approx((whole.low, whole.high), abs=1e-12)


def test_interval_covers_the_truth_when_responses_to_a_prompt_are_alike():
    """Raters report the true score or guess, which makes α the square of the chance of truth."""
    rng = np.random.default_rng(0)
    units = np.repeat(np.arange(240), 3)
    covered = 0
    for _ in range(200):
        truth = np.repeat(rng.integers(6, size=80), 9)
        careful = rng.random(720) < np.repeat(rng.choice([0.6, 1.0], 80), 9)
        scores = np.where(careful, truth, rng.integers(6, size=720))
        result = alpha_interval(scores, units, units // 3, resamples=300)
        covered += result.low <= (0.6**2 + 1) / 2 <= result.high
    assert 0.90 <= covered / 200 <= 0.99


@pytest.mark.parametrize(
    ("scores", "units", "reason"),
    [
        ([], [], NO_PAIRS),
        ([3, 3], [1, 2], NO_PAIRS),
        ([0, 0, 0, 0], [1, 1, 2, 2], ALL_EQUAL),
        ([5, 5, 1], [1, 1, 2], ALL_EQUAL),
    ],
)
def test_undefined_alpha_has_a_reason(scores, units, reason):
    assert alpha_interval(scores, units, units) == Agreement(None, None, None, len(scores), reason)


def test_one_prompt_gives_alpha_without_an_interval():
    result = alpha_interval([1, 1, 4, 4], [1, 1, 2, 2], ["p"] * 4)
    assert result == Agreement(1.0, None, None, 4, ONE_CLUSTER)


@pytest.mark.filterwarnings("error")
def test_resamples_without_variation_are_left_out():
    assert alpha_interval([1, 1, 4, 4], [1, 1, 2, 2], list("aabb")) == Agreement(1.0, 1.0, 1.0, 4)
