"""Krippendorff's α, with a 95% interval from a bootstrap of whole prompts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import krippendorff
import numpy as np
from numpy.typing import ArrayLike, NDArray

Level = Literal["nominal", "ordinal", "interval"]

NO_PAIRS = "no response has two ratings"
ALL_EQUAL = "all scores are equal"
ONE_CLUSTER = "an interval needs two prompts with responses that were rated twice"
FEWEST_SHARED = 5

_CELLS_PER_BATCH = 2_500_000  # resamples × prompts held in memory at once


@dataclass(frozen=True)
class Agreement:
    """`reason` says why α or its interval is None. `ratings` counts unpaired ones too."""

    alpha: float | None
    low: float | None
    high: float | None
    ratings: int
    reason: str | None = None


def alpha_interval(
    scores: ArrayLike,
    units: ArrayLike,
    clusters: ArrayLike,
    *,
    level: Level = "ordinal",
    resamples: int = 1000,
    seed: int = 0,
) -> Agreement:
    """α of one score per row, where `units` labels its response and `clusters` its prompt.

    The result depends on neither the order of the rows nor how the units are labelled.
    A NaN score is a missing one.
    """
    given = np.asarray(scores, dtype=float)
    present = ~np.isnan(given)
    ratings = int(present.sum())
    values, counts, cluster_of = _count_matrix(
        given[present], np.asarray(units)[present], np.asarray(clusters)[present]
    )
    if len(values) < 2:
        return Agreement(None, None, None, ratings, ALL_EQUAL if len(values) else NO_PAIRS)
    alpha = float(
        krippendorff.alpha(value_counts=counts, value_domain=values, level_of_measurement=level)
    )
    if cluster_of.max() == 0:
        return Agreement(alpha, None, None, ratings, ONE_CLUSTER)
    draws = _bootstrap(values, counts, cluster_of, level, resamples, seed)
    # A resample whose scores are all equal has no α, and is left out.
    low, high = np.nanpercentile(draws, [2.5, 97.5])
    return Agreement(alpha, float(low), float(high), ratings)


def _count_matrix(
    scores: NDArray, units: NDArray, clusters: NDArray
) -> tuple[NDArray, NDArray, NDArray]:
    """Of the units rated twice or more: the values, units × values counts, each one's cluster."""
    _, unit_of, sizes = np.unique(units, return_inverse=True, return_counts=True)
    paired = sizes[unit_of] > 1
    values, value_of = np.unique(scores[paired], return_inverse=True)
    _, first_row, unit_of = np.unique(unit_of[paired], return_index=True, return_inverse=True)
    counts = np.zeros((len(first_row), len(values)), dtype=np.int64)
    np.add.at(counts, (unit_of, value_of), 1)
    labels = clusters[paired][first_row].tolist()  # NumPy is slower at sorting text
    places = {label: place for place, label in enumerate(sorted(set(labels), key=str))}
    cluster_of = np.fromiter(map(places.get, labels), int, len(labels))
    # One order for any labelling, so that sums round alike to the last bit.
    order = np.lexsort((*counts.T, cluster_of))
    return values, counts[order], cluster_of[order]


def _bootstrap(
    values: NDArray, counts: NDArray, cluster_of: NDArray, level: Level, resamples: int, seed: int
) -> NDArray:
    # Units with the same counts are interchangeable, and a short scale has few such kinds.
    order = np.lexsort(counts.T)
    starts = np.flatnonzero(np.diff(counts[order], axis=0, prepend=-1).any(axis=1))
    kinds, members = counts[order[starts]], np.split(cluster_of[order], starts[1:])
    clusters = int(cluster_of.max()) + 1
    batch = max(1, _CELLS_PER_BATCH // max(clusters, len(kinds)))
    draw = _kept_picks if resamples <= batch else _picks
    draws = []
    for picked in draw(clusters, resamples, batch, seed):
        weights = np.array([picked[own].sum(axis=0, dtype=np.uint32) for own in members], float)
        draws.append(_weighted_alphas(values, kinds, weights.T, level))
    return np.concatenate(draws)


def _picks(clusters: int, resamples: int, batch: int, seed: int) -> Iterator[NDArray]:
    """In batches, how many times each cluster (a row) is picked in each resample."""
    generator = np.random.default_rng(seed % 2**64)
    for done in range(0, resamples, batch):
        picks = (
            generator.integers(clusters, size=clusters) for _ in range(resamples - done)[:batch]
        )
        # About once each, and so never near 256 times.
        times = [np.bincount(row, minlength=clusters).astype(np.uint8) for row in picks]
        yield np.ascontiguousarray(np.transpose(times))


@lru_cache(maxsize=8)
def _kept_picks(clusters: int, resamples: int, batch: int, seed: int) -> list[NDArray]:
    """A new rating seldom changes the number of prompts, and drawing costs most of the time."""
    return list(_picks(clusters, resamples, batch, seed))


def _weighted_alphas(values: NDArray, counts: NDArray, weights: NDArray, level: Level) -> NDArray:
    """α for each row of `weights`, which says how many times each unit counts."""
    counts = counts.astype(float)
    sizes = counts.sum(axis=1)
    totals = weights @ counts
    ratings = totals.sum(axis=1)
    if level == "nominal":
        within = sizes**2 - (counts**2).sum(axis=1)
        overall = ratings**2 - (totals**2).sum(axis=1)
    else:
        # The ordinal distance is the interval distance between mid-ranks, and the squared
        # distances over all pairs of m numbers add up to twice m Σx² − (Σx)².
        x = totals.cumsum(axis=1) - totals / 2 if level == "ordinal" else values[None] - values[0]
        within = sizes * (x**2 @ counts.T) - (x @ counts.T) ** 2
        overall = ratings * (totals * x**2).sum(axis=1) - (totals * x).sum(axis=1) ** 2
    observed = (weights * within / (sizes - 1)).sum(axis=1)
    varied = (totals > 0).sum(axis=1) > 1
    return 1 - (ratings - 1) * observed / np.where(varied, overall, np.nan)


def alpha_text(agreement: Agreement, threshold: float) -> str:
    alpha = agreement.alpha
    if alpha is None:
        return f"α is undefined: {agreement.reason}"
    # Never "0.670 is below 0.67".
    digits = next(
        n for n in range(3, 13) if (round(alpha, n) < threshold) == is_below(alpha, threshold)
    )
    if agreement.low is None:
        return f"α = {alpha:.{digits}f} ({agreement.reason})"
    return f"α = {alpha:.{digits}f} (95% interval {agreement.low:.3f} to {agreement.high:.3f})"


def is_below(alpha: float, threshold: float) -> bool:
    return round(alpha, 12) < threshold  # rounding error must not fail an exact tie


def too_few_shared(units: ArrayLike) -> str:
    """Why α cannot speak for these ratings, given each one's response. Blank where it can."""
    _, times_rated = np.unique(units, return_counts=True)
    shared = int((times_rated > 1).sum())
    if 0 < shared < min(FEWEST_SHARED, len(times_rated)):
        return (
            f"only {shared} of the {len(times_rated):,} rated responses "
            f"{'has' if shared == 1 else 'have'} two ratings, and α needs {FEWEST_SHARED}"
        )
    return ""
