"""Names that release 0.1.0 offered here: the figures on one rater, from a list of their work."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ratings.panel_report import figures
from ratings.panel_report.figures import Figure, Flag, Others

FEWEST_FOR_A_FIGURE = figures.FEWEST_FOR_A_FIGURE
FEWEST_FOR_A_FLAG = figures.FEWEST_FOR_A_FLAG
SECONDS_TO_ENTER_SCORES = figures.SECONDS_TO_ENTER_SCORES
SKIMMED_CHARACTERS_A_SECOND = figures.SKIMMED_CHARACTERS_A_SECOND
RUSHED_SHARE = figures.RUSHED_SHARE
ONE_SCORE_SHARE = figures.ONE_SCORE_SHARE
ONE_SCORE_GAP = figures.ONE_SCORE_GAP


@dataclass(frozen=True)
class Scored:
    """One rater's work on one task."""

    prompt: int
    score: int
    others: tuple[int, ...] = ()  # the other raters' scores on it in this wave
    bridge: bool = False
    earlier: int | None = None  # on a bridge item, this rater's score in the response's own wave
    seconds: float | None = None
    characters: int = 0


def leniency(work: Sequence[Scored]) -> Figure:
    own = [item for item in work if not item.bridge]
    return figures.leniency(_column(own, "score"), _others(own), _column(own, "prompt"))


def agreement(work: Sequence[Scored], within: int) -> Figure:
    own = [item for item in work if not item.bridge]
    return figures.agreement(_column(own, "score"), _others(own), within)


def bridge_repeats(work: Sequence[Scored]) -> Figure:
    return figures.bridge_repeats(_column(work, "score") - _column(work, "earlier"))


def bridge_shift(work: Sequence[Scored]) -> Figure:
    return figures.bridge_shift(_column(work, "score") - _column(work, "earlier"))


def pace(work: Sequence[Scored]) -> Figure:
    return figures.pace(_column(work, "seconds"))


def rushing(work: Sequence[Scored]) -> Flag:
    return figures.rushing(_column(work, "seconds"), _column(work, "characters"))


def one_score(work: Sequence[Scored]) -> Flag:
    return figures.one_score(_column(work, "score"), _others(work))


def _column(work: Sequence[Scored], name: str) -> NDArray:
    return np.array([getattr(item, name) for item in work], float)


def _others(work: Sequence[Scored]) -> Others:
    values = sorted({score for item in work for score in item.others})
    counts = np.array([[item.others.count(value) for value in values] for item in work], float)
    return Others(np.array(values, float), counts.reshape(len(work), len(values)))
