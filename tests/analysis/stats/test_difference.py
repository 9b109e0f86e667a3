import numpy as np
import pytest
from scipy import stats

from analysis.stats.difference import paired_difference


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("binary", [False, True])
def test_the_interval_and_p_are_scipys(seed, binary):
    rng = np.random.default_rng(seed)
    base, candidate = rng.normal(0.2, 1, (2, 8 + 30 * seed))
    if binary:
        base, candidate = (base > 0) * 1.0, (candidate > 0.4) * 1.0
    found, test = (
        paired_difference(base, candidate, binary=binary),
        stats.ttest_rel(candidate, base),
    )
    flips = stats.binomtest(int((candidate > base).sum()), int((candidate != base).sum()))

    assert (found.low, found.high) == pytest.approx(test.confidence_interval())
    assert found.p == pytest.approx(flips.pvalue if binary else test.pvalue)


def test_few_equal_answers_are_not_within_a_margin():
    def equal(count):
        return paired_difference(np.ones(count), np.ones(count), binary=True)

    # The rule of three asks for about 3 / 0.05 prompts.
    assert equal(10).prompts_needed(0.05, 0.05) == (None, pytest.approx(60, abs=4))
    assert [equal(count).within(0.05) for count in (10, 56, 57, 58)] == [False, False, False, True]


def test_one_difference_throughout_gets_the_sign_test():
    found = paired_difference(np.arange(6.0), np.arange(6.0) + 2)

    assert found.p == stats.binomtest(6, 6).pvalue
    assert found.low < found.difference == 2 < found.high


def test_as_many_prompts_as_forecast_do_decide():
    differences = np.random.default_rng(1).normal(0, 1, 50)
    differences += 0.1 - differences.mean()
    needed, _ = paired_difference(np.zeros(50), differences).prompts_needed(0.01, 0.05)
    p = [
        stats.ttest_1samp(np.resize(differences, n), 0).pvalue
        for n in (needed // 100 * 50, needed // 50 * 50 + 50)
    ]

    assert p[0] > 0.05 > p[1]


def test_no_interval_holds_a_zero_that_p_rules_out():
    scores = np.linspace(0.2, 0.8, 16)
    found = [paired_difference(scores[:n], scores[:n] - 0.01, reach=1) for n in range(2, 17)]
    for count in range(2, 17):
        for up, down in ((u, d) for u in range(count) for d in range(u + 1, count - u + 1)):
            base = np.repeat([0.0, 1, 1], [up, down, count - up - down])
            candidate = np.repeat([1.0, 0, 1], [up, down, count - up - down])
            found.append(paired_difference(base, candidate, binary=True))

    assert max(each.high for each in found if each.p < 0.05) < 0
