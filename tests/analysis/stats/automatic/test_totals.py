import numpy as np
import pytest
from scipy.stats import ttest_ind

from analysis.stats.automatic.totals import confirmed_changes

STEADY = [0.80, 0.81, 0.79, 0.80, 0.82, 0.78, 0.80, 0.81]


def test_a_fall_is_raised_in_its_third_run_with_students_interval():
    fallen = [0.60, 0.62, 0.61]
    assert confirmed_changes([*STEADY, *fallen[:2]], 0.05, 52) == []
    (change,) = confirmed_changes([*STEADY, *fallen, 0.60, 0.61, 0.59, 0.62], 0.05, 52)
    assert (change.raised, change.before, change.after) == (10, range(8), range(8, 11))
    assert (change.low, change.high) == pytest.approx(
        ttest_ind(fallen, STEADY).confidence_interval()
    )


def test_a_series_with_no_noise_changes_only_where_it_steps():
    changes = confirmed_changes([0.1] * 30 + [0.3] * 3 + [0.1] * 9, 0.05, 52)
    assert [(each.raised, round(each.size, 9)) for each in changes] == [(32, 0.2), (35, -0.2)]


@pytest.mark.parametrize("spike", [[0.1], [0.1, 0.1]])
def test_a_passing_spike_is_no_change(spike):
    assert confirmed_changes(STEADY * 4 + spike + STEADY * 2, 0.05, 52) == []


def test_noise_stays_within_the_budget():
    series = np.random.default_rng(0).normal(size=(100, 20))
    assert sum(bool(confirmed_changes(each, 0.05, 20)) for each in series) <= 5
