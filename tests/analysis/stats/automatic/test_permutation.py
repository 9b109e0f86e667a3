from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from analysis.stats.automatic.permutation import shift_test


@given(st.integers(0, 40), st.integers(0, 40), st.integers(0, 40))
def test_two_waves_of_pass_or_fail_give_mcnemars_exact_test(up, down, same):
    values = np.array([[0, 1]] * up + [[1, 0]] * down + [[1, 1]] * (same + 1), float).T
    expected = binomtest(up, up + down).pvalue if up + down else 1
    assert shift_test(values, 1).p == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("seed", range(8))
def test_it_equals_counting_every_order_also_with_missing_values(seed):
    random = np.random.default_rng(seed)
    values = random.integers(0, 9, (5, 4)).astype(float)
    values[0], values[1] = 0, 8  # so that rounding to eight steps changes nothing
    values[random.integers(2, 5), 0] = np.nan
    sums = [
        [sum(some) for some in combinations(own[own == own], np.isfinite(own[-2:]).sum())]
        for own in values.T
    ]
    totals, seen = np.array([sum(each) for each in product(*sums)]), np.nansum(values[-2:])
    tail = totals >= seen if seen > totals.mean() else totals <= seen
    assert shift_test(values, 2).p == pytest.approx(min(1, 2 * tail.mean()))


@pytest.mark.parametrize("prompts", [3, 30])
def test_skewed_values_reject_no_more_often_than_the_level(prompts):
    random = np.random.default_rng(0)
    scales = random.lognormal(0, 2, prompts)
    found = [shift_test(random.pareto(1, (4, prompts)) * scales, 1).p for _ in range(400)]
    assert binomtest(sum(p <= 0.05 for p in found), 400, 0.05, "greater").pvalue > 0.01


def test_nothing_to_compare_is_no_evidence():
    assert shift_test(np.ones((3, 9)), 1).p == 1
    assert shift_test(np.array([[1.0] * 30, [np.nan] * 30]), 1).p == 1
