from dataclasses import replace

import numpy as np
import pytest

from analysis.stats.automatic.runs import PROBABILITIES, TOKENS, Memory, Watch
from benchmarks.canary import KINDS, LARGE, SMALL, statuses

LEARNED = ["learning"] * 7


def looks(steps, noise=0.03, a_day=1):
    """Runs whose log probabilities lie these root mean square steps from the first level."""
    random = np.random.default_rng(0)
    level, signs = random.normal(size=(8, 20)), random.choice([-1, 1], size=(8, 20))
    noises = np.broadcast_to(noise, len(steps))
    readings = [
        level + s * signs + random.normal(0, n, (8, 20)) for s, n in zip(steps, noises, strict=True)
    ]
    return watched(readings, a_day)


def watched(readings, a_day=1):
    days = {run: run / a_day for run in range(len(readings))}
    watch, memory, found = Watch(dict(enumerate(readings)), days, PROBABILITIES), Memory(), []
    for run in days:
        found.append(watch.look(run, memory))
        memory = found[-1].memory
    return found


def said(found):
    return [look.status for look in found]


@pytest.mark.parametrize("noise", [0, 0.03])
def test_a_change_is_confirmed_once_with_its_size_and_the_next_is_watched_for_at_once(noise):
    found = looks([0] * 7 + [0.5] * 3 + [0.3] * 9, noise)
    assert said(found) == LEARNED + ["suspect", "suspect", "changed"] * 2 + ["steady"] * 6
    assert [found[9].size, found[12].size] == pytest.approx([0.5, 0.2], abs=0.01)


def test_two_odd_runs_are_no_change():
    assert said(looks([0] * 7 + [1, 1, 0, 1, 0]))[7:] == [
        "suspect", "suspect", "steady", "suspect", "steady",
    ]  # fmt: skip


def test_a_service_that_grows_noisy_is_unstable_until_that_is_learned():
    found = said(looks([0] * 18, noise=[0.02] * 7 + [0.3] * 11))
    assert found[7:] == ["suspect"] * 2 + ["unstable"] * 5 + ["steady"] * 4


def test_a_change_while_learning_is_not_called_steady_until_it_is_forgotten():
    found = said(looks([0] * 3 + [2] * 9))
    assert found[7:] == ["unstable"] * 3 + ["steady"] * 2


def test_a_slow_drift_adds_up():
    assert "changed" in said(looks([0.002 * run for run in range(90)]))


def test_hourly_runs_do_not_take_tomorrows_wobble_for_a_change():
    steps = np.repeat([0, 0.1, -0.1, 0.05, -0.08, 0.1, 0, -0.1], 24)
    assert "changed" not in said(looks(steps, a_day=24))
    assert said(looks([0] * 7 + [LARGE] * 3, a_day=24))[-1] == "changed"


def test_one_probe_that_flips_or_fails_is_no_change():
    readings = np.tile(np.linspace(-1, -5, 20), (14, 8, 1))
    readings[7:, 0] += 3
    readings[::2, 1] = readings[:, 2] = np.nan
    assert said(watched(readings))[7:] == ["steady"] * 7


@pytest.mark.parametrize("scale", [PROBABILITIES, TOKENS], ids=["probabilities", "tokens"])
@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_service_is_quiet_until_it_changes(kind, scale):
    assert "changed" not in statuses(KINDS[kind], scale, 0, 60)
    assert statuses(KINDS[kind], scale, 0, 10, LARGE)[-1] == "changed"


def test_eight_bit_rounding_shows_through_noise_of_its_own_size():
    assert (
        statuses(replace(KINDS["noisy"], noise=SMALL), PROBABILITIES, 0, 10, SMALL)[-1] == "changed"
    )
