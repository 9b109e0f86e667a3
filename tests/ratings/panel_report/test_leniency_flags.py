import numpy as np
import pytest

from ratings.agreement.wave_scores import Scores
from ratings.panel_report.leniency_flags import leniency_flags, leniency_limit


def table(rows):
    """Each row is a rater, a response, its prompt and the score."""
    rater, response, prompt, score = np.transpose(rows)
    unused = np.zeros(len(rows))
    return Scores(unused, rater, response, prompt, unused, unused, unused, score, unused)


def flagged(offsets, rng, responses=90, habits=0.0):
    """Three raters a response, with noise of 0.7 points; `habits` is the SD of their own means."""
    offsets = np.array(offsets) + rng.normal(0, habits, len(offsets))
    scores = []
    for response, quality in enumerate(rng.normal(3, 0.9, responses)):
        raters = rng.permutation(len(offsets))[:3]
        given = (quality + offsets[raters] + rng.normal(0, 0.7, len(raters))).round().clip(0, 5)
        scores += [
            (rater, response, response // 3, int(score))
            for rater, score in zip(raters, given, strict=True)
        ]
    flags = leniency_flags(table(scores), leniency_limit((0, 5)))
    return sorted(rater for rater, flag in flags.items() if flag.raised)


@pytest.mark.parametrize(
    ("offsets", "named"),
    [
        ([-1.6, 0, 0], [0]),
        ([0, 0, 1.2], [2]),
        ([-1.5, 0, 1.5], [0, 2]),
        ([-1.8, -1.8, 0, 0, 0, 0], [0, 1]),
        ([-1.5, 0], [0, 1]),
    ],
)
def test_those_who_stand_out_are_named_and_not_those_beside_them(offsets, named):
    assert flagged(offsets, np.random.default_rng(0), responses=240) == named


@pytest.mark.parametrize("responses", [12, 90])
def test_an_honest_panel_is_seldom_flagged(responses):
    rng = np.random.default_rng(0)
    assert sum(bool(flagged([0, 0, 0], rng, responses, habits=0.2)) for _ in range(100)) <= 5


def test_a_gap_that_may_be_chance_is_no_clean_bill():
    pairs = [(5, 0), (0, 3)] * 6
    scores = [(r, n, n, pair[r]) for n, pair in enumerate(pairs) for r in (0, 1)]
    flag = leniency_flags(table(scores), 0.5)[0]
    assert (flag.raised, flag.reason) == (None, "scores 1.00 points above the others")
