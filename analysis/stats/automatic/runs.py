"""The canary's run-to-run test: is this run further from the baseline than its own runs are?

A reading has a row for each probe and a column for each token. A probe that got too few answers
is a row of NaN. The limits are set by simulation, in `benchmarks/canary.py`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, pairwise
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from analysis.stats.automatic.totals import CONFIRMING_RUNS

LEARNING_RUNS = 7
BASELINE_RUNS = 28  # then it stands still, so that a slow drift adds up
ABOUT_A_DAY = 0.8
CLEAR = 1.5  # times the limit. Below it, the runs of one day share a wobble, and count once
# In days. Runs that span more than an hour can meet a daily wobble that they have not yet learned.
YOUNG = (1 / 24, 6)
TAIL = 0.01  # of one steady run's distance
LEAST_AGREEMENT = 0.15  # what confirming runs must share, as a part of the noise's variance

Status = Literal["learning", "steady", "suspect", "changed", "unstable"]


@dataclass(frozen=True)
class Scale:
    """What distances mean for one kind of reading.

    Attributes:
        columns: How many of the baseline's likeliest tokens are averaged. None sums them all.
        least_ratio: Of the limit to the usual distance.
        least_limit: For a service that repeats itself exactly.
        wobble: What a noisy service is allowed while its baseline is young.
        blind: With a limit above this, even another model could pass.
    """

    columns: int | None
    least_ratio: float
    least_limit: float
    wobble: float
    blind: float


# Mean log probabilities. A distance is their root mean square difference.
PROBABILITIES = Scale(columns=15, least_ratio=1.5, least_limit=0.02, wobble=0.25, blind=1.0)
# The square roots of half of each token's share. A distance is then Hellinger's, from 0 to 1.
TOKENS = Scale(columns=None, least_ratio=1.15, least_limit=0.1, wobble=0.0, blind=0.7)


@dataclass(frozen=True)
class Memory:
    """All that one run hands to the next. Runs are named by their numbers.

    Attributes:
        baseline: The runs that show what is usual.
        outside: The latest runs in a row that were beyond the limit.
        carried: The limit before the last change.
    """

    baseline: tuple[int, ...] = ()
    outside: tuple[int, ...] = ()
    carried: float | None = None


@dataclass(frozen=True)
class Look:
    """What one run showed.

    Attributes:
        status: The verdict.
        memory: For the next run.
        distance: From the baseline's centre. None while learning.
        limit: The most that noise explains.
        size: Of a change: the distance between the two levels.
    """

    status: Status
    memory: Memory
    distance: float | None = None
    limit: float | None = None
    size: float | None = None


class Watch:
    """Judges runs in order. `readings` and `days` need hold only a run and those in its memory."""

    def __init__(
        self, readings: Mapping[int, np.ndarray], days: Mapping[int, float], scale: Scale
    ) -> None:
        self._readings, self._days, self._scale = readings, days, scale
        self._level = cache(lambda runs: _Level(self._stacked(runs), scale))

    def look(self, run: int, memory: Memory) -> Look:
        baseline = memory.baseline
        if len(baseline) < LEARNING_RUNS and memory.carried is None:
            return Look("learning", Memory((*baseline, run)))
        level, limit = self._level(baseline), self._limit(run, memory)
        distance = float(level.distances(self._readings[run]))
        if distance > limit:
            return self._beyond(run, memory, distance, limit)
        if limit > self._scale.blind:  # moving on lets it forget a change in its first runs
            return Look("unstable", Memory((*baseline, run)[-LEARNING_RUNS:]), distance, limit)
        memory = Memory(self._joined(baseline, run), (), memory.carried)
        return Look("steady", memory, distance, limit)

    def _joined(self, baseline: tuple[int, ...], run: int) -> tuple[int, ...]:
        """A steady run joins, so that in the end the baseline has one run from each day."""
        if self._are_days_apart(baseline[-1], run) and len(baseline) >= LEARNING_RUNS:
            crowded = [b for a, b in pairwise(baseline) if not self._are_days_apart(a, b)]
            kept = [each for each in baseline if each not in crowded[-1:]]
            return (*kept, run)[:BASELINE_RUNS]
        if len(baseline) < LEARNING_RUNS or self._age(baseline, run) <= YOUNG[0]:
            return (*baseline, run)[:BASELINE_RUNS]
        return baseline

    def _are_days_apart(self, earlier: int, later: int) -> bool:
        return self._days[later] - self._days[earlier] >= ABOUT_A_DAY

    def _age(self, baseline: tuple[int, ...], run: int) -> float:
        return self._days[run] - self._days[baseline[0]]

    def _limit(self, run: int, memory: Memory) -> float:
        own, runs = self._level(memory.baseline).limit, len(memory.baseline)
        is_young = YOUNG[0] < self._age(memory.baseline, run) < YOUNG[1]
        if memory.carried is not None and (is_young or runs < LEARNING_RUNS):
            return max(own, memory.carried)
        is_noisy = own > self._scale.least_limit
        return max(own, self._scale.wobble) if is_young and is_noisy else own

    def _beyond(self, run: int, memory: Memory, distance: float, limit: float) -> Look:
        outside = (*memory.outside, run)
        is_marginal = distance < CLEAR * limit and self._are_days_apart(memory.baseline[0], run)
        if is_marginal and memory.outside and not self._are_days_apart(memory.outside[-1], run):
            return Look("suspect", memory, distance, limit)
        if len(outside) < CONFIRMING_RUNS:
            return Look("suspect", replace(memory, outside=outside), distance, limit)
        latest = outside[-CONFIRMING_RUNS:]
        if size := self._level(memory.baseline).shared_step(self._stacked(latest)):
            return Look("changed", Memory(latest, (), limit), distance, limit, size)
        # The service has grown noisier. In the end, these runs are what is usual for it.
        relearned = len(outside) == LEARNING_RUNS
        memory = Memory(outside) if relearned else replace(memory, outside=outside)
        return Look("unstable", memory, distance, limit)

    def _stacked(self, runs: tuple[int, ...]) -> np.ndarray:
        return np.stack([self._readings[run] for run in runs])


class _Level:
    """A baseline's centre, and how far its own runs lie from that."""

    def __init__(self, readings: np.ndarray, scale: Scale) -> None:
        self._runs = runs = len(readings)
        self._centre = _mean(readings, axis=0)
        self._weights = np.ones_like(self._centre)
        if scale.columns:
            likeliest = (-self._centre).argsort(kind="stable").argsort() < scale.columns
            self._weights = likeliest / likeliest.sum(-1, keepdims=True)
        self._variance = self._scatter(readings)
        # A run of the baseline helped to make the centre, and a new one did not.
        usual = self.distances(readings) * np.sqrt((runs + 1) / (runs - 1))
        reach = -stdtrit(max(runs, LEARNING_RUNS) - 1, TAIL) * np.sqrt(1 + 1 / runs)
        bound = usual.mean() + reach * usual.std(ddof=1)
        self.limit = float(max(bound, scale.least_ratio * usual.mean(), scale.least_limit))

    def distances(self, readings: np.ndarray) -> np.ndarray:
        """Without the probe that moved most: one near a tie can flip for no reason."""
        squares = self._by_probe((readings - self._centre) ** 2)
        others = np.nansum(squares, -1) - np.fmax.reduce(squares, -1, initial=0)
        return np.sqrt(others / np.maximum(np.isfinite(squares).sum(-1) - 1, 1))

    def shared_step(self, readings: np.ndarray) -> float:
        """The size of the step that these runs have in common, or 0 where they disagree.

        Noise drops out of the product of two runs' departures, except for the centre's own.
        """
        pairs = combinations(readings - self._centre, 2)
        products = _mean(self._by_probe(np.stack([one * other for one, other in pairs])), axis=-1)
        shared = products - self._variance / self._runs
        noise = max(self._variance, self._scatter(readings))
        return float(np.sqrt(shared.mean())) if shared.min() > LEAST_AGREEMENT * noise else 0.0

    def _scatter(self, readings: np.ndarray) -> float:
        squares = self._by_probe((readings - _mean(readings, axis=0)) ** 2)
        return float(_mean(squares.ravel(), axis=0) * len(readings) / (len(readings) - 1))

    def _by_probe(self, values: np.ndarray) -> np.ndarray:
        return (values * self._weights).sum(-1)


def _mean(values: np.ndarray, axis: int) -> np.ndarray:
    """Of what is known. Unlike nanmean, silent where nothing is."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis) / np.isfinite(values).sum(axis)
