"""The alarm on simulated studies with a known truth. Its error rates are in the benchmarks."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from analysis.stats.alarm import find_alarms, watch
from analysis.stats.alarm.change import Change, Variance
from analysis.stats.simulation import Scenario, Spread, simulate_study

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
    event = {"drop": 0.8, "harsher": 0.6, "replaced": 2, "event_week": 4}
    scores = study(seed, prompts=60, raters=5, bridge=bridge, **event)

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


def with_opposite_tastes(scores):
    """The newcomers like the last model a point less than the others did, and the first more."""
    return shifted(scores, scores.rater >= 3, 1 - scores.model)


@pytest.mark.parametrize(
    "design",
    [
        {},
        {"replaced": 1},
        {"overlap": 0.2},
        {"raters_per_response": 1},
        {"replaced": 2, "bridge": 0},
    ],
    ids=["all", "one rater", "lean", "single ratings", "no bridge"],
)
def test_newcomers_with_other_tastes_are_not_a_change_in_a_model(design):
    scores = with_opposite_tastes(study(weeks=8, **{"replaced": 3} | design))
    assert [alarm for alarm in find_alarms(scores) if alarm.model is not None] == []


def test_a_drop_is_measured_under_newcomers_whose_taste_hides_it():
    scores = study(weeks=7, replaced=3, drop=-1)
    (alarm,) = [a for a in find_alarms(with_opposite_tastes(scores)) if a.model is not None]
    assert (alarm.week, alarm.model, alarm.cause) == (6, 2, "model")
    assert alarm.comparison.change.size == approx(1, abs=0.25)
    assert alarm.comparison.taste.size == approx(-1, abs=0.25)


@pytest.mark.parametrize("design", [{}, {"bridge": 0}, {"models": 1, "replaced": 3}])
def test_tastes_cost_a_steady_panel_or_a_lone_model_nothing(design):
    alarm = find_alarms(study(weeks=6, drop=1.5, spread=Spread(taste=0.3), **design))[0]
    assert (alarm.comparison.taste.size, alarm.comparison.taste.se) == approx((0, 0), abs=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("bridge", [0, 36])
def test_the_interval_of_a_change_of_taste_covers_it_as_often_as_it_says(bridge):
    covered = []
    for seed in range(150):
        scores = study(seed, prompts=60, weeks=2, event_week=2, replaced=2, bridge=bridge)
        tastes = np.random.default_rng([1, seed]).normal(0, 0.2, (3, 5))
        state = watch(shifted(scores, tastes[scores.model, scores.rater], 1), 10**9)
        moves = (tastes[:, 3:] - tastes[:, :2]).sum(axis=1) / 3
        shared = moves[scores.model[scores.week < scores.rated_week]] if bridge else moves
        for model, truth in enumerate(moves - shared.mean()):
            low, high = state.since_alarm(model)[0].taste.interval
            covered.append(low < truth < high)
    assert 0.91 <= np.mean(covered) <= 0.99


@pytest.mark.parametrize("unit", [0.1, 0.001])
def test_a_finer_scale_gives_the_same_alarm_in_its_own_unit(unit):
    scores = study(prompts=60, weeks=7, drop=0.9)
    (whole,), (fine,) = find_alarms(scores), find_alarms(replace(scores, score=scores.score * unit))
    assert (fine.week, fine.model) == (whole.week, whole.model)
    expected = np.array(whole.comparison.change.interval) * unit
    assert fine.comparison.change.interval == approx(expected, rel=0.01)


def test_decimal_scores_with_no_spread_need_the_evidence_that_whole_ones_do():
    def found(prompts):
        scores = study(prompts=prompts, weeks=6)
        late = (scores.model == 2) & (scores.week == 6)
        return events(replace(scores, score=np.where(late, 0.7, 0.8)))

    assert (found(3), found(60)) == ([], [(6, 2, "down", "model")])


def test_a_floats_last_digit_is_no_change():
    scores = study(weeks=6)
    late = (scores.model == 2) & (scores.week == 6)
    assert events(replace(scores, score=np.where(late, 0.1 + 0.2, 0.3))) == []


def test_a_change_of_two_parts_is_welchs_test():
    a, b = np.random.default_rng(0).normal(size=(2, 9)) * [[1], [3]]
    parts = tuple(Variance(sample.var(ddof=1) / 9, 8) for sample in (a, b))
    change, welch = Change(a.mean() - b.mean(), parts), stats.ttest_ind(a, b, equal_var=False)
    assert (change.p, change.df) == approx((welch.pvalue, welch.df))
    assert change.interval == approx(tuple(welch.confidence_interval()))
