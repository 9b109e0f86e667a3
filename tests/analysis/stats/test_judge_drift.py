from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from analysis.stats.judge_drift import FixedPairs, judge_alarms, shifts
from benchmarks.judge_alarm import JUDGES, alarm_weeks, simulate

STEADY = "AB" * 15
NAN = float("nan")


def judged(weeks, **columns):
    """A text of verdicts per week, a letter for each fixed pair."""
    rows = [
        {"week": week, "fixed_pair": pair, "verdict": verdict}
        for week, letters in weeks.items()
        for pair, verdict in enumerate(letters)
    ]
    blank = dict.fromkeys(["p_a", "p_b", "p_tie", "p_floor"], NAN)
    return pd.DataFrame(rows).assign(**{"judge": "j", "late": False, **blank, **columns})


def alarms(*weeks, **columns):
    found = judge_alarms(judged(dict(enumerate(weeks, 1)), **columns), 52)
    return [(alarm["week"], alarm["direction"]) for alarm in found]


def test_one_shift_is_one_alarm_and_the_way_back_is_another():
    moved = "A" * 30
    assert alarms(*[STEADY] * 5, *[moved] * 6) == [(6, "up")]
    assert alarms(*[STEADY] * 5, *[moved] * 3, *[STEADY] * 3) == [(6, "up"), (9, "down")]
    assert alarms(*[STEADY] * 52) == alarms(STEADY) == []
    assert judge_alarms(pd.DataFrame(), 52) == []


def test_an_alarm_has_the_contracts_keys_and_the_sign_tests_p_in_week_two():
    [alarm] = judge_alarms(judged({1: STEADY, 3: "B" * 30}), 52)
    p = 2 * binomtest(0, 15).pvalue  # twice, for the two statistics
    assert alarm == pytest.approx(
        {"week": 3, "model": None, "direction": "down", "cause": "judge", "judge": "j"}
        | {"size": -0.5, "movement": 0.5, "p": p}
    )


def test_changes_that_cancel_out_are_an_alarm_and_a_stray_one_is_not():
    assert [week for week, _ in alarms(*[STEADY] * 5, "BA" * 3 + "AB" * 12)] == [6]
    assert alarms(*[STEADY] * 5, "B" + STEADY[1:], STEADY) == []


def test_late_verdicts_raise_no_alarm():
    assert alarms(STEADY, STEADY, "A" * 30, late=lambda rows: rows["week"] == 3) == []


def test_probabilities_show_a_shift_that_verdicts_hide_but_losing_them_is_none():
    def probabilities(later):
        p_a = lambda rows: np.where(rows["week"] < 4, 0.7, later)  # noqa: E731
        return {"p_a": p_a, "p_b": lambda rows: 1 - p_a(rows), "p_floor": lambda r: p_a(r) / 100}

    weeks = ["A" * 30] * 6
    assert alarms(*weeks, **probabilities(0.9)) == [(4, "up")]
    assert alarms(*weeks, **probabilities(0.7001)) == []
    assert alarms(*weeks, **probabilities(NAN)) == []


def test_the_budget_holds_over_every_way_in_which_nine_pairs_can_flip():
    histories = np.array(list(product([0.0, 1.0], repeat=9)))
    none = np.full((9, 2), NAN)
    fired = [
        any(shifts(FixedPairs([1, 2], np.column_stack([1 - last, last]), none), 2))
        for last in histories
    ]
    assert 0 < np.mean(fired) <= 0.05


@pytest.mark.slow
@pytest.mark.parametrize("judge", JUDGES.values(), ids=JUDGES)
def test_false_alarms_are_rare_and_a_real_shift_is_caught(judge):
    quiet = [list(shifts(simulate(seed, 10, *judge), 10)) for seed in range(80)]
    assert np.mean([bool(found) for found in quiet]) <= 0.05
    shifted = [alarm_weeks(simulate(seed, 9, *judge, lean=2)) for seed in range(60)]
    assert np.mean([found in ([6], [7]) for found in shifted]) >= 0.85


@pytest.mark.parametrize("seed", range(5))
def test_a_later_wave_changes_no_earlier_alarm(seed):
    whole = simulate(seed, 12, 1.0, True, lean=1.5)
    found = list(shifts(whole, 52))
    assert found
    for end in range(1, 12):
        known = FixedPairs(whole.weeks[:end], whole.verdicts[:, :end], whole.probabilities[:, :end])
        assert list(shifts(known, 52)) == [shift for shift in found if shift.week <= end]
