"""Which raters are harsh or lenient, without blaming those who only look so beside them."""

from math import isclose

import numpy as np

from ratings.agreement.wave_scores import Scores
from ratings.panel_report.figures import Figure, Flag, Others, leniency

SHARE_OF_SCALE = 0.1  # half a point on 0 to 5


def leniency_limit(scale: tuple[int, int]) -> float:
    return SHARE_OF_SCALE * (scale[1] - scale[0])


def leniency_flags(scores: Scores, limit: float) -> dict[int, Flag]:
    """By rater. Raised where the whole interval of their leniency is past `limit` points.

    One harsh rater makes the rest look lenient. So the furthest out is flagged first, and another
    only if they are past the limit on the same side without that rater's scores too.
    """
    overall = remaining = _leniencies(scores)
    flags: dict[int, Flag] = {}
    while gaps := {
        rater: abs(figure.value or 0)
        for rater, figure in remaining.items()
        if _side(figure, limit) * _side(overall[rater], limit) > 0
    }:
        widest = max(gaps.values())
        # Two raters alone are equally far from each other, and both are named.
        for rater in (rater for rater, gap in gaps.items() if isclose(gap, widest)):
            flags[rater] = Flag(True, _distance(overall[rater], "the others"))
        remaining = _leniencies(scores[~np.isin(scores.rater, list(flags))])
    others = "the raters who are not flagged" if flags else "the others"
    return flags | {rater: _not_raised(each, limit, others) for rater, each in remaining.items()}


def _leniencies(scores: Scores) -> dict[int, Figure]:
    others = Others.of(scores.score, scores.response)
    rows = {rater: np.flatnonzero(scores.rater == rater) for rater in np.unique(scores.rater)}
    return {
        int(rater): leniency(scores.score[own], others[own], scores.prompt[own])
        for rater, own in rows.items()
    }


def _side(figure: Figure, limit: float) -> int:
    if figure.low is None or figure.high is None:
        return 0
    return (figure.low > limit) - (figure.high < -limit)


def _not_raised(figure: Figure, limit: float, others: str) -> Flag:
    if figure.value is None:
        return Flag(None, figure.reason or "")
    return Flag(False if abs(figure.value) <= limit else None, _distance(figure, others))


def _distance(figure: Figure, others: str) -> str:
    points = round(figure.value or 0, 2)
    if not points:
        return f"scores level with {others}"
    return f"scores {abs(points):.2f} points {'above' if points > 0 else 'below'} {others}"
