"""The alarm on simulated studies with a known truth. Its error rates are in the benchmarks."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from analysis.stats.alarm import find_alarms
from analysis.stats.alarm.change import Change, Variance
from analysis.stats.simulation import Scenario, simulate_study

NO_ENDS = (-99, 99)  # so that a latent drop is the true drop in points


def study(seed=0, **scenario):
    return simulate_study(np.random.default_rng(seed), Scenario(scale=NO_ENDS, **scenario))


def events(scores):
    return [(a.week, a.model, a.direction, a.cause) for a in find_alarms(scores)]


def shifted(scores, where, points):
    return replace(scores, score=scores.score + points * where)


@pytest.mark.parametrize(
    "design",
    [{}, {"overlap": 0.2}, {"raters": 12}, {"bridge": 0}, {"models": 1}],
    ids=["full", "lean", "ragged", "no bridge", "one model"],
)
def test_one_drop_is_one_alarm_whose_interval_holds_the_truth(design):
    (alarm,) = find_alarms(study(drop=0.9, weeks=12, **design))
    last = design.get("models", 3) - 1
    assert (alarm.week, alarm.model, alarm.direction, alarm.cause) == (6, last, "down", "model")
    low, high = alarm.comparison.change.interval
    assert low < -0.9 < high
    assert events(study(weeks=12, **design)) == []


@pytest.mark.slow
def test_the_interval_of_a_drop_covers_it_as_often_as_it_says():
    found = [find_alarms(study(seed, prompts=60, weeks=6, drop=1.2))[-1] for seed in range(150)]
    limits = np.array([alarm.comparison.change.interval for alarm in found])
    assert 0.9 <= ((limits[:, 0] < -1.2) & (limits[:, 1] > -1.2)).mean() <= 0.99


def test_a_harsher_panel_is_named_and_no_model_is_blamed():
    assert events(study(harsher=0.8)) == [(6, None, "down", "raters")]


def test_a_drop_is_found_under_a_panel_that_hides_it():
    found = events(study(drop=0.8, harsher=-0.8))
    assert found == [(6, 2, "down", "model"), (6, None, "up", "raters")]


def test_without_a_bridge_a_shift_of_all_models_has_no_known_cause():
    found = events(study(harsher=0.9, bridge=0))
    assert found == [(6, model, "down", "undetermined") for model in range(3)]


def test_a_recovery_is_measured_from_the_new_level():
    scores = study(drop=1, weeks=12)
    found = events(shifted(scores, (scores.model == 2) & (scores.week >= 10), 1))
    assert found == [(6, 2, "down", "model"), (10, 2, "up", "model")]


def test_missed_weeks_and_a_model_that_joins_late():
    scores = study(drop=0.9)
    kept = ~np.isin(scores.week, (2, 6)) & ~np.isin(scores.rated_week, (2, 6))
    kept &= (scores.model != 2) | (scores.week >= 4)
    assert events(scores.take(kept)) == [(7, 2, "down", "model")]


def test_a_harsh_newcomer_is_not_a_change_in_a_model():
    scores = study(raters=4, bridge=0)
    newcomer = scores.rater == 3
    assert events(shifted(scores, newcomer, -2).take(~newcomer | (scores.week >= 6))) == []


@pytest.mark.parametrize(
    "thin", [{"weeks": 1}, {"prompts": 1}, {"prompts": 2, "raters": 1, "bridge": 1}]
)
def test_thin_or_constant_data_raises_nothing(thin):
    scores = study(**thin)
    assert events(scores) == events(replace(scores, score=scores.score * 0)) == []


@settings(max_examples=10)
@given(st.integers(0, 1000), st.integers(2, 9), st.sampled_from([0, 30]))
def test_a_later_wave_never_changes_an_earlier_alarm(seed, week, bridge):
    scores = study(seed, prompts=60, raters=5, drop=0.8, harsher=0.6, event_week=4, bridge=bridge)

    def told(alarms):
        return [(a.week, a.model, a.cause, a.comparison.change.interval) for a in alarms]

    later = [alarm for alarm in find_alarms(scores) if alarm.week <= week]
    assert told(find_alarms(scores.until(week))) == told(later)


@settings(max_examples=10)
@given(st.integers(0, 1000), st.integers(-5, 50))
def test_row_order_names_and_a_shifted_scale_change_no_alarm(seed, shift):
    scores = study(seed, prompts=60, raters=5, drop=0.8, harsher=0.5)
    rng = np.random.default_rng(seed)
    models, prompts, raters = rng.permutation(3), rng.permutation(60), rng.permutation(5)
    other = replace(
        scores,
        model=models[scores.model],
        prompt=prompts[scores.prompt],
        rater=raters[scores.rater],
        score=scores.score + shift,
    ).take(rng.permutation(len(scores.score)))
    renamed = {(w, m if m is None else models[m], *rest) for w, m, *rest in events(scores)}
    assert set(events(other)) == renamed


def test_a_change_of_two_parts_is_welchs_test():
    a, b = np.random.default_rng(0).normal(size=(2, 9)) * [[1], [3]]
    parts = tuple(Variance(sample.var(ddof=1) / 9, 8) for sample in (a, b))
    change, welch = Change(a.mean() - b.mean(), parts), stats.ttest_ind(a, b, equal_var=False)
    assert (change.p, change.df) == approx((welch.pvalue, welch.df))
    assert change.interval == approx(tuple(welch.confidence_interval()))
