"""Each rater's lasting liking for each model, which moves a model's mean when the raters change.

Tastes are random effects, predicted only from differences between ratings of one response: within
a wave, and across the bridge. A change in a model is in no such difference, so it cannot be
explained away as taste. What a rater adds to every model is leniency, and is handled elsewhere.
"""

from dataclasses import dataclass

import numpy as np

from analysis.stats.alarm.bridge import Bridge, Returned, rated_again
from analysis.stats.alarm.change import PADDING, Change, Floats, Indices, Variance
from analysis.stats.alarm.waves import Wave

# Until the raters have shown their own, a taste's standard deviation is taken as this share of
# the scores', as in the WMT 2023 MQM ratings. The assumption weighs two degrees of freedom.
ASSUMED_TASTE, ASSUMED_DF = 0.1, 2.0
_ROUNDS = 20  # of the fixed point for the tastes' variance


@dataclass(frozen=True)
class Tastes:
    """What was known of the tastes after one wave. A loading is an array of models × raters.

    Attributes:
        shares: The loading of the models' means in each wave.
        bridged: The loading of the bridge's level in each wave.
        known: Picks from a loading the models and raters that were seen so far.
        axes: For each of those models, combinations of raters with independent evidence.
        predicted: The best linear unbiased predictor of the taste along each axis.
        reliability: The share of that taste's variance which the evidence removes.
        variance: Of one rater's taste for one model.
    """

    shares: Floats
    bridged: Floats
    known: tuple[Indices, ...]
    axes: Floats
    predicted: Floats
    reliability: Floats
    variance: Variance

    def in_model(self, model: int, waves: Indices, weights: Floats) -> Floats:
        """The loading of a contrast of one model's means."""
        loading = np.zeros(self.shares.shape[1:])
        loading[model] = weights @ self.shares[waves, model]
        return loading

    def in_bridge(self, waves: Indices, weights: Floats) -> Floats:
        """The loading of a contrast of the bridge's levels."""
        return np.asarray(np.einsum("w,wmr->mr", weights, self.bridged[waves]))

    def effect(self, loading: Floats) -> Change:
        """What tastes add to a contrast: nothing, where the same people rated on both sides."""
        loading = loading[self.known]
        along = ((loading - loading.mean(axis=0))[:, None] @ self.axes)[:, 0]
        left = along**2 * (1 - self.reliability)
        # The error is the evidence's own noise, and the taste that it missed. Only the second
        # rests on the tastes' variance, which few raters estimate poorly.
        noise = Variance(self.variance.value * float(np.vdot(left, self.reliability)))
        missed = self.variance.times(float(np.vdot(left, 1 - self.reliability)))
        return Change(float(np.vdot(along, self.predicted)), (noise, missed))


class TasteTally:
    """Each model's normal equations for its raters' tastes, a wave at a time."""

    def __init__(self, waves: list[Wave]) -> None:
        self._waves, self._now = waves, -1
        self._codes = np.unique(np.concatenate([wave.raters.codes for wave in waves]))
        self._again = rated_again(waves)
        shape = (len(waves[0].table), len(self._codes))
        self._rated_by = np.zeros((len(self._again), len(self._codes)))
        self._shares, self._with_levels = np.zeros((2, len(waves), *shape))
        self._information, self._totals = np.zeros((*shape, shape[1])), np.zeros(shape)
        self._seen = np.zeros(shape, bool)
        self._squares = self._df = self._score_variance = 0.0

    def add_wave(self, bridge: Bridge) -> Tastes:
        """Take in the next wave, given the bridge as it stood after it."""
        self._now += 1
        wave, so_far = self._waves[self._now], slice(self._now + 1)
        raters = np.searchsorted(self._codes, wave.raters.codes)
        self._shares[self._now][:, raters] = wave.shares
        self._score_variance += (wave.score_variance - self._score_variance) / (self._now + 1)
        self._add_within(wave, raters)
        self._add_across(wave, raters[wave.ratings.rater], bridge)

        models, raters = np.flatnonzero(self._seen.any(1)), np.flatnonzero(self._seen.any(0))
        known, with_levels = np.ix_(models, raters), self._with_levels[so_far]
        totals = self._totals - np.einsum("w,wmr->mr", bridge.levels, with_levels)
        values, axes = np.linalg.eigh(self._information[np.ix_(models, raters, raters)])
        error = (self._squares + PADDING * wave.step**2) / max(self._df, 1)
        fit = _predict(
            np.maximum(values, 0) / error,
            (totals[known][:, None] @ axes)[:, 0] / error,
            ASSUMED_TASTE**2 * self._score_variance,
        )
        bridged = np.tensordot(bridge.inverse, with_levels, 1)
        return Tastes(self._shares[so_far], bridged, known, axes, *fit)

    def _add_within(self, wave: Wave, raters: Indices) -> None:
        """The differences between the raters of one response."""
        item, residual, shared = wave.ratings.item, wave.ratings.residual, wave.ratings.shared
        shape, each = self._totals.shape, np.arange(len(self._codes))
        cell = wave.models[item] * len(each) + raters[wave.ratings.rater]
        given = np.bincount(cell, minlength=self._totals.size).reshape(shape)
        self._information[:, each, each] += given
        self._information[shared.model, raters[shared.one], raters[shared.other]] -= shared.weight
        self._totals += np.bincount(cell, residual, self._totals.size).reshape(shape)
        self._seen |= given > 0
        self._squares += float(residual @ residual)
        self._df += len(item) - len(wave.counts)

    def _add_across(self, wave: Wave, rater: Indices, bridge: Bridge) -> None:
        """The differences between a bridge item's new raters and its earlier ones."""
        response = wave.responses[wave.ratings.item]
        kept = np.isin(response, self._again)
        place = np.searchsorted(self._again, response[kept])
        rows = np.searchsorted(self._again, bridge.returned.responses if bridge.returned else [])
        earlier = self._rated_by[rows]
        np.add.at(self._rated_by, (place, rater[kept]), 1)
        if returned := bridge.returned:
            loadings = _as_shares(self._rated_by[rows] - earlier) - _as_shares(earlier)
            models = wave.models[np.searchsorted(wave.responses, returned.responses)]
            self._add_returned(returned, models, loadings)
            residuals = returned.differences - returned.design @ bridge.levels
            self._squares += float(returned.weights @ residuals**2)
            self._df += len(residuals) - 1

    def _add_returned(self, returned: Returned, models: Indices, loadings: Floats) -> None:
        for model in np.unique(models):
            own = models == model
            weighted = loadings[own].T * returned.weights[own]
            self._information[model] += weighted @ loadings[own]
            self._totals[model] += weighted @ returned.differences[own]
            self._with_levels[: self._now + 1, model] += (weighted @ returned.design[own]).T


def _as_shares(counts: Floats) -> Floats:
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def _predict(precision: Floats, totals: Floats, assumed: float) -> tuple[Floats, Floats, Variance]:
    """The tastes along the axes, their reliability, and their variance by the REML equation."""
    free = 1 - 1 / len(precision)  # a rater's tastes add up to zero over the models
    variance = assumed
    for _ in range(_ROUNDS):
        left = variance / (1 + variance * precision)
        predicted, reliability = left * totals, left * precision
        df = ASSUMED_DF + free * float(reliability.sum())
        variance = (ASSUMED_DF * assumed + float(np.vdot(predicted, predicted))) / df
    return predicted, reliability, Variance(variance, df)
