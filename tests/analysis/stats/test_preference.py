"""The confidence sequence, against truths that are known exactly or by simulation."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.stats.preference import standing

KEYS = st.lists(st.sampled_from([-2, -1, 0, 1, 2, None]), max_size=30)


def test_over_every_toss_of_a_fair_coin_a_verdict_has_at_most_5_percent():
    tosses = list(product((-2, 2), repeat=9))
    wrong = sum(standing(each, 9).verdict in ("better", "worse") for each in tosses)
    assert 0 < wrong / len(tosses) <= 0.05


@pytest.mark.slow
def test_the_interval_covers_a_skewed_mean_wherever_it_stops():
    random, keys, chances = np.random.default_rng(0), [-2, 0, 1], [0.15, 0.7, 0.15]
    ends = [standing(random.choice(keys, 60, p=chances).tolist(), 60) for _ in range(400)]
    assert np.mean([end.low < np.dot(keys, chances) < end.high for end in ends]) >= 0.95


@pytest.mark.parametrize(("key", "verdict"), [(2, "better"), (-1, "worse"), (0, "same")])
def test_one_key_throughout_ends_early_and_nothing_later_matters(key, verdict):
    end = standing([key] * 100, 240)
    assert end.verdict == verdict
    assert end.preference == key
    assert 6 <= end.pairs < 50  # five like tosses of a fair coin are 1 in 16
    assert standing([key] * end.pairs + [-2, 2] * 50, 240) == end
    assert standing([key] * (end.pairs - 1), 240).verdict is None


def test_a_wider_margin_is_reached_sooner():
    assert standing([0] * 99, 240, 0.5).pairs < standing([0] * 99, 240).pairs


def test_it_is_undecided_only_when_the_prompts_run_out():
    assert standing([1, None, -1], 4).verdict is None
    end = standing([1, None, -1, None], 4)
    assert (end.verdict, end.read, end.pairs, end.preference) == ("undecided", 4, 2, 0)
    assert standing([None], 1).preference is None


@given(KEYS)
def test_swapping_the_sides_mirrors_the_interval(keys):
    one, other = standing(keys, 30), standing([key and -key for key in keys], 30)
    assert (one.low, one.high, one.read) == (-other.high, -other.low, other.read)
    assert -2 <= one.low <= (one.preference or 0) <= one.high <= 2
    assert (one.verdict == "better") == (one.low > 0) == (other.verdict == "worse")


@pytest.mark.parametrize(("keys", "total"), [([3], 5), ([1, 1], 1)])
def test_what_would_void_the_guarantee_is_refused(keys, total):
    with pytest.raises(ValueError, match="expected at most"):
        standing(keys, total)
