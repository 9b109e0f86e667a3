"""The panel's level in each wave, as the responses that were rated again measure it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from analysis.stats.alarm.change import PADDING, Change, Floats, Indices, Variance
from analysis.stats.alarm.waves import Wave
from analysis.stats.scores import Ints

MIN_ITEMS = 5  # a wave with fewer has no bridge
_NEGLIGIBLE = 1e-8


@dataclass(frozen=True)
class Returned:
    """The responses that one wave rated again.

    Attributes:
        responses: Their numbers.
        design: How each wave's level enters each difference, as responses × waves.
        differences: Each one's new mean, less the mean of its earlier ratings.
        weights: The variance of one rating, over that of the difference.
    """

    responses: Ints
    design: Floats
    differences: Floats
    weights: Floats


@dataclass(frozen=True)
class Bridge:
    """The panel's level in each wave. Only differences between linked waves mean anything.

    Attributes:
        levels: In points, by wave.
        covariance: Of the levels.
        df: The degrees of freedom.
        groups: Equal for the waves that are linked.
        inverse: Of the normal equations, whose totals it turns into levels.
        returned: What the latest wave added to them, if anything.
    """

    levels: Floats
    covariance: Floats
    df: float
    groups: Indices
    inverse: Floats
    returned: Returned | None

    def linked(self, before: Indices, after: Indices) -> Indices:
        """Those of `before` that can be compared with all of `after`."""
        group = self.groups[after[-1]]
        return before[(self.groups[before] == group) & (self.groups[after] == group).all()]

    def shift(self, waves: Indices, weights: Floats) -> Change:
        variance = float(weights @ self.covariance[waves][:, waves] @ weights)
        return Change(float(weights @ self.levels[waves]), (Variance(variance, self.df),))


def bridges(waves: list[Wave], *, pooled: bool = True) -> Iterator[Bridge]:
    """The bridge as it stood after each wave: weighted least squares on all items so far.

    An item's new mean is set against the mean of all its earlier ratings. Such differences are
    uncorrelated even where an item comes back many times.

    Args:
        waves: From `split_waves`.
        pooled: Whether a rating errs alike in every wave. A model that grades does not: it repeats
            itself until it changes, and its quiet waves would hide how uncertain that change is.
            Each difference then brings its own squared residual (the sandwich estimator).

    Yields:
        A bridge for each wave, which uses no later one.
    """
    responses = rated_again(waves)
    counts, means = _by_wave(waves, responses)
    information, totals = np.zeros((len(waves), len(waves))), np.zeros(len(waves))
    scatter = np.zeros_like(information)
    squares, weight_sum, items = 0.0, 0.0, 0
    mix = np.array([wave.bridge_mix_variance for wave in waves])
    for now in range(len(waves)):
        known, returned = slice(now + 1), None
        rows = np.flatnonzero(counts[:, now])
        rows = rows[counts[rows, :now].any(axis=1)]
        if len(rows) >= MIN_ITEMS:
            earlier = counts[rows, :now].sum(axis=1)
            design = np.c_[-counts[rows, :now] / earlier[:, None], np.ones(len(rows))]
            differences = (design * means[rows, known]).sum(axis=1)
            weights = 1 / (1 / counts[rows, now] + 1 / earlier)
            information[known, known] += (design.T * weights) @ design
            totals[known] += (design.T * weights) @ differences
            squares += weights @ differences**2
            weight_sum, items = weight_sum + weights.sum(), items + len(rows)
            returned = Returned(responses[rows], design, differences, weights)
        inverse, rank, groups = _invert(information[known, known])
        levels, df = inverse @ totals[known], max(items - rank, 1)
        padding = PADDING * waves[now].step ** 2 * weight_sum / max(items, 1)
        error = (squares - levels @ totals[known] + padding) / df
        covariance = error * inverse
        if not pooled:
            scatter[known, known] += _scatter(returned, levels, padding) if returned else 0
            covariance = inverse @ scatter[known, known] @ inverse
        yield Bridge(levels, covariance + np.diag(mix[known]), df, groups, inverse, returned)


def _scatter(returned: Returned, levels: Floats, padding: float) -> Floats:
    """The variance of what one wave adds to the normal equations' totals."""
    design, weights = returned.design, returned.weights
    squares = weights * (returned.differences - design @ levels) ** 2
    errors = (squares * len(weights) + padding) / (len(weights) - 1)
    return np.asarray((design.T * weights * errors) @ design)


def rated_again(waves: list[Wave]) -> Ints:
    """Find the responses that were rated in more than one wave.

    Args:
        waves: The waves to look through.

    Returns:
        Their codes, in order.
    """
    responses, times = np.unique(np.concatenate([w.responses for w in waves]), return_counts=True)
    return np.asarray(responses[times > 1])


def _by_wave(waves: list[Wave], again: Ints) -> tuple[Floats, Floats]:
    """The number of their ratings and the mean, as responses × waves."""
    counts, means = np.zeros((2, len(again), len(waves)))
    for index, wave in enumerate(waves):
        shown = np.isin(wave.responses, again, assume_unique=True)
        rows = np.searchsorted(again, wave.responses[shown])
        counts[rows, index], means[rows, index] = wave.counts[shown], wave.means[shown]
    return counts, means


def _invert(information: Floats) -> tuple[Floats, int, Indices]:
    """The pseudo-inverse, its rank, and a label shared by waves whose difference is estimable."""
    values, vectors = np.linalg.eigh(information)
    seen = values > _NEGLIGIBLE * max(values[-1], 1)
    unseen = vectors[:, ~seen] @ vectors[:, ~seen].T
    apart = unseen.diagonal() + unseen.diagonal()[:, None] - 2 * unseen
    inverse = (vectors[:, seen] / values[seen]) @ vectors[:, seen].T
    return inverse, int(seen.sum()), (apart < _NEGLIGIBLE).argmax(axis=1)
