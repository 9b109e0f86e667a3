"""Figures on one rater, from arrays in which NaN is unknown. Too little data gives a reason."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from numpy.typing import NDArray

FEWEST_FOR_A_FIGURE = 10
FEWEST_FOR_A_FLAG = 20
# About 1,000 words a minute, some four times the pace of ordinary reading.
SKIMMED_CHARACTERS_A_SECOND = 100
SECONDS_TO_ENTER_SCORES = 1
RUSHED_SHARE = 0.25
ONE_SCORE_SHARE = 0.9
ONE_SCORE_GAP = 0.2


@dataclass(frozen=True)
class Others:
    """For each score, how many other raters gave its response each of the `values`."""

    values: NDArray
    counts: NDArray  # scores × values

    @classmethod
    def of(cls, scores: NDArray, responses: NDArray) -> "Others":
        """From all raters' scores in one wave, where nobody scores a response twice."""
        values = np.unique(scores)
        labels, response_of = np.unique(responses, return_inverse=True)
        value_of = values.searchsorted(scores)
        given = np.zeros((len(labels), len(values)))
        np.add.at(given, (response_of, value_of), 1.0)
        counts = given.take(response_of, axis=0)
        counts[np.arange(len(scores)), value_of] -= 1
        return cls(values, counts)

    def __getitem__(self, rows: NDArray) -> "Others":
        return Others(self.values, self.counts.take(rows, axis=0))

    def mean(self, worth: NDArray) -> NDArray:
        """Of the others' scores, given what each value is worth. NaN where there are none."""
        total = np.einsum("ij,ij->i", self.counts, np.broadcast_to(worth, self.counts.shape))
        with np.errstate(invalid="ignore"):
            return total / np.einsum("ij->i", self.counts)


@dataclass(frozen=True)
class Figure:
    """`reason` says why `value` is None. `count` is the items behind it."""

    value: float | None
    count: int
    low: float | None = None
    high: float | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Flag:
    raised: bool | None  # None: it cannot be told
    reason: str


def leniency(scores: NDArray, others: Others, prompts: NDArray) -> Figure:
    """Mean points above the others on the same responses, with a 95% interval over prompts."""
    gaps = scores - others.mean(others.values)
    shared = ~np.isnan(gaps)
    gaps, count = gaps[shared], int(shared.sum())
    if count < FEWEST_FOR_A_FIGURE:
        return _too_few(count, "shared responses")
    mean = float(gaps.mean())
    # Cluster-robust, since a rater is apt to treat the responses to one prompt alike.
    sums = np.bincount(np.unique(prompts[shared], return_inverse=True)[1], gaps - mean)
    if (groups := len(sums)) < 2:
        return Figure(mean, count)
    from scipy.special import stdtrit

    error = sqrt((sums**2).sum() * groups / (groups - 1)) / count
    margin = float(stdtrit(groups - 1, 0.975)) * error
    return Figure(mean, count, mean - margin, mean + margin)


def agreement(scores: NDArray, others: Others, within: int) -> Figure:
    """The share of the others' scores that lie within so many points of this rater's."""
    return _mean(others.mean(abs(scores[:, None] - others.values) <= within), "shared responses")


def bridge_repeats(changes: NDArray) -> Figure:
    """The share of bridge items on which the rater gave their own earlier score again."""
    return _mean(_known(changes) == 0, "items rated before")


def bridge_shift(changes: NDArray) -> Figure:
    """Mean points above the rater's own earlier scores."""
    return _mean(changes, "items rated before")


def pace(seconds: NDArray) -> Figure:
    """Median seconds an item, so that a break does not count."""
    times = _known(seconds)
    if len(times) < FEWEST_FOR_A_FIGURE:
        return _too_few(len(times), "timed items")
    return Figure(float(np.median(times)), len(times))


def rushing(seconds: NDArray, characters: NDArray) -> Flag:
    """Held against the text and not against the others, who may be rushing too."""
    if (timed := len(_known(seconds))) < FEWEST_FOR_A_FLAG:
        return Flag(None, f"needs {FEWEST_FOR_A_FLAG} timed items, has {timed}")
    skim = SECONDS_TO_ENTER_SCORES + characters / SKIMMED_CHARACTERS_A_SECOND
    too_fast = int((seconds < skim).sum())
    reason = f"{too_fast:,} of {timed:,} items were scored faster than a skim"
    return Flag(too_fast / timed >= RUSHED_SHARE, reason)


def one_score(scores: NDArray, others: Others) -> Flag:
    """Nearly always the same score, unless the others show that the responses may deserve it."""
    if len(scores) < FEWEST_FOR_A_FLAG:
        return Flag(None, f"needs {FEWEST_FOR_A_FLAG} scores, has {len(scores)}")
    values, counts = np.unique(scores, return_counts=True)
    times = int(counts.max())
    score = int(scores[np.isin(scores, values[counts == times])][0])  # of several, the first given
    reason = f"{times:,} of {len(scores):,} scores are {score}"
    if times / len(scores) < ONE_SCORE_SHARE:
        return Flag(False, reason)
    shares = others.mean(others.values == score)
    shared = ~np.isnan(shares)
    if shared.sum() < FEWEST_FOR_A_FIGURE:
        return Flag(True, f"{reason}, with too few shared responses to bear that out")
    own, theirs = (scores[shared] == score).mean(), shares[shared].mean()
    if round(own - theirs, 9) < ONE_SCORE_GAP:
        return Flag(None, f"{reason}, but so are {theirs:.0%} of the others’")
    return Flag(True, f"{reason}, against {theirs:.0%} of the others’")


def _known(values: NDArray) -> NDArray:
    return values[~np.isnan(values)]


def _mean(values: NDArray, noun: str) -> Figure:
    if len(known := _known(values)) < FEWEST_FOR_A_FIGURE:
        return _too_few(len(known), noun)
    return Figure(float(known.mean()), len(known))


def _too_few(count: int, noun: str) -> Figure:
    return Figure(None, count, reason=f"needs {FEWEST_FOR_A_FIGURE} {noun}, has {count}")
