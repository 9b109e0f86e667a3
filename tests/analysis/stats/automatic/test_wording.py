from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from analysis.stats.automatic.wording import direction_test, features, novelty_test
from tests.support.changing_answers import Answerer


def test_the_p_value_is_that_of_trying_every_swap():
    model = Answerer(1, 9)
    old, new = features(model.texts()), features(model.texts("well ")[:6] + model.texts()[6:])
    moves = (new - old).astype(float)
    moves /= np.linalg.norm(moves, axis=1, keepdims=True)
    lengths = [np.linalg.norm(np.array(signs) @ moves) for signs in product((1, -1), repeat=9)]
    expected = np.mean(np.array(lengths) >= lengths[0] - 1e-9)
    assert 0.004 < expected < 0.3
    flips = 10 / (level := 2 * expected)
    spread = np.sqrt(expected / flips) + 1 / flips
    assert direction_test([old, new], 1, level).p == pytest.approx(expected, abs=2 * spread)


def test_an_unchanged_model_is_rejected_no_more_often_than_the_level():
    rejected = np.zeros(2)
    for seed in range(150):
        model = Answerer(seed, 12)
        waves = [features(model.texts()) for _ in range(3)]
        rejected += [test(waves, 1, 0.1).p <= 0.1 for test in (direction_test, novelty_test)]
    assert binomtest(int(rejected.max()), 150, 0.1, "greater").pvalue > 0.01


def test_answers_that_each_change_in_their_own_way_are_caught():
    waves = [features(Answerer(seed, 30).texts()) for seed in (0, 0, 1)]
    assert direction_test(waves, 1, 1e-4).p > 1e-4
    assert novelty_test(waves, 1, 1e-4).p == pytest.approx(3.0**-30, abs=1e-13)


def test_a_missing_answer_is_left_out_and_an_empty_one_is_not():
    old = features(Answerer(0, 30).texts())
    assert direction_test([old, features([None] * 30)], 1, 1e-4).p == 1
    assert direction_test([old, features([""] * 30)], 1, 1e-4).p <= 1e-4


def test_text_without_spaces_is_split_into_characters():
    old = [f"答案是{n}。" for n in range(30)]
    waves = [features(old), features([f"我认为{text}" for text in old])]
    assert direction_test(waves, 1, 1e-4).p <= 1e-4


def test_the_four_real_changes_show_in_forty_prompts(shared):
    answers = pd.read_csv(shared / "public/llmdrift/responses.csv", keep_default_na=False)
    for _, rows in answers.groupby(["model", "domain"]):
        texts = rows.pivot(index="prompt_id", columns="week", values="response").head(40)
        assert (
            direction_test([features(texts[week].tolist()) for week in (1, 2)], 1, 3e-4).p <= 3e-4
        )
