"""Each wave on its own: its raters put on one level, and a mean score for every response.

Nothing here looks beyond the wave, which is why a later wave cannot change an earlier alarm.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from analysis.stats.alarm.change import Floats, Indices
from analysis.stats.scores import Ints, Scores

# Where no response has two raters, the share of the scores' variance put down to a rater.
ASSUMED_ERROR_SHARE = 0.25
DECIMALS = 9  # so that 0.1 + 0.2 and 0.3 are one score


@dataclass(frozen=True)
class Raters:
    """The raters of one wave.

    Attributes:
        codes: Their numbers.
        shares: Of the wave's responses; the panel's level is the mean under these weights.
        offsets: How far above that level each one scores.
        covariance: Of the offsets.
    """

    codes: Ints
    shares: Floats
    offsets: Floats
    covariance: Floats

    def mix_variance(self, shares: Floats | Indices) -> Floats:
        """The error left in a mean to which the raters contribute in other shares."""
        excess = shares - self.shares
        return np.asarray(((excess @ self.covariance) * excess).sum(axis=-1))


class Shared(NamedTuple):
    """For each model and pair of raters, the responses that both rated.

    Attributes:
        model: The model of each entry.
        one: One of its two raters.
        other: The other.
        weight: Those responses, each counted as one over its number of ratings.
    """

    model: Indices
    one: Indices
    other: Indices
    weight: Floats


@dataclass(frozen=True)
class Ratings:
    """The ratings of one wave.

    Attributes:
        item: Each one's response, as a place in `Wave.responses`.
        rater: Its rater, as a place in `Raters.codes`.
        residual: Its score, less the rater's offset and the response's mean.
        shared: How much the raters had in common.
    """

    item: Indices
    rater: Indices
    residual: Floats
    shared: Shared


@dataclass(frozen=True)
class Wave:
    """One wave's scores, with its raters put on one level.

    Attributes:
        week: When it was rated.
        raters: Who rated it.
        ratings: What each of them said of each response.
        score_variance: Of all its scores.
        step: A difference between scores that would be no surprise, by this wave.
        responses: Those rated in it, bridge items included, by a number that is the same in every
            wave.
        models: Each response's model.
        counts: Its number of ratings.
        means: Its mean, with the raters' offsets taken out.
        table: The means of its own responses as models × prompts, NaN where unrated.
        shares: Each rater's part in each model's mean, as models × raters.
        mix_variance: By model, the error from an uneven mix of raters.
        at_ends: By model, how much more of its scores than of all lie at an end of the scale.
        bridge_mix_variance: As `mix_variance`, for the bridge items.
    """

    week: int
    raters: Raters
    ratings: Ratings
    score_variance: float
    step: float
    responses: Ints
    models: Ints
    counts: Floats
    means: Floats
    table: Floats
    shares: Floats
    mix_variance: Floats
    at_ends: Floats
    bridge_mix_variance: float


def split_waves(scores: Scores) -> list[Wave]:
    """Split scores by the week in which they were given.

    Args:
        scores: Every rating on one criterion, bridge ratings included.

    Returns:
        The waves in order.
    """
    if not scores.score.size:
        return []
    scores = replace(scores, score=scores.score.astype(float).round(DECIMALS))
    shape = (int(scores.model.max()) + 1, int(scores.prompt.max()) + 1)
    response = (scores.week * shape[0] + scores.model) * shape[1] + scores.prompt
    # One order for any order of the rows, so that sums round alike.
    order = np.lexsort((response * (scores.rater.max() + 1) + scores.rater, scores.rated_week))
    starts = np.flatnonzero(np.diff(scores.rated_week[order])) + 1
    by_wave = np.split(order, starts)
    return [
        _wave(scores.take(rows), response[rows], shape, step)
        for rows, step in zip(by_wave, _steps(scores.score, by_wave), strict=True)
    ]


def _steps(score: Floats, by_wave: list[Indices]) -> Iterator[float]:
    """One point, unless the scores so far show a finer scale: then their spread, or least gap."""
    seen, spread = np.empty(0), 0.0
    for rows in by_wave:
        seen, spread = np.union1d(seen, score[rows]), max(spread, score[rows].std())
        yield float(min(1, max(spread, np.diff(seen).min(initial=1))))


def _wave(scores: Scores, response: Ints, shape: tuple[int, int], step: float) -> Wave:
    responses, first, item = np.unique(response, return_index=True, return_inverse=True)
    codes, rater = np.unique(scores.rater, return_inverse=True)
    counts = np.bincount(item).astype(float)
    own = scores.week == scores.rated_week
    # The bridge items count as one more model, after the last.
    group, groups = np.where(own, scores.model, shape[0]), shape[0] + 1
    weight = 1 / counts[item]
    load = np.bincount(group * len(codes) + rater, weight, groups * len(codes)).reshape(groups, -1)
    sizes = np.maximum(load.sum(axis=1), 1)
    whole = load[:-1].sum(axis=0) if own.any() else load[-1]

    shared = _shared(scores.model, item, rater, weight)
    offsets, covariance = _offsets(scores.score, item, rater, counts, shared)
    shares = whole / whole.sum()
    raters = Raters(codes, shares, offsets - shares @ offsets, covariance)
    levelled = scores.score - raters.offsets[rater]
    means = np.bincount(item, levelled) / counts
    table, fresh = np.full(shape, np.nan), own[first]
    table[scores.model[first][fresh], scores.prompt[first][fresh]] = means[fresh]

    parts = load / sizes[:, None]
    mix = raters.mix_variance(parts) * load.any(axis=1)
    room = np.minimum(scores.score - scores.score.min(), scores.score.max() - scores.score)
    extreme = room < step / 2
    at_ends = np.bincount(group, weight * extreme, groups) / sizes
    return Wave(
        week=int(scores.rated_week[0]),
        raters=raters,
        ratings=Ratings(item, rater, levelled - means[item], shared),
        score_variance=float(scores.score.var()),
        step=step,
        responses=responses,
        models=scores.model[first],
        counts=counts,
        means=means,
        table=table,
        shares=parts[:-1],
        mix_variance=mix[:-1],
        at_ends=at_ends[:-1] - np.average(extreme, weights=weight),
        bridge_mix_variance=float(mix[-1]),
    )


def _shared(model: Ints, item: Indices, rater: Indices, weight: Floats) -> Shared:
    raters = rater.max() + 1
    seats = sparse.csr_array((np.sqrt(weight), (item, model * raters + rater)))
    pairs = (seats.T @ seats).tocoo()
    return Shared(pairs.row // raters, pairs.row % raters, pairs.col % raters, pairs.data)


def _offsets(
    score: Floats, item: Indices, rater: Indices, counts: Floats, shared: Shared
) -> tuple[Floats, Floats]:
    """Least squares on the differences between raters of one response.

    A ridge of one rating settles the raters who share no response with the others: they stay
    at zero, and as uncertain as a single rating is.
    """
    deviation = score - (np.bincount(item, score) / counts)[item]
    information = np.diag(np.bincount(rater) + 1.0)
    np.subtract.at(information, (shared.one, shared.other), shared.weight)
    inverse, totals = np.linalg.inv(information), np.bincount(rater, deviation).astype(float)
    offsets = inverse @ totals
    if df := len(score) - len(counts):
        error = max(float(deviation @ deviation - offsets @ totals), 0) / df
    else:
        error = ASSUMED_ERROR_SHARE * score.var()
    return offsets, error * inverse
