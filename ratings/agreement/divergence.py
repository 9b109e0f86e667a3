"""Which responses of a wave the raters differ on, and how many of them have a consensus."""

from dataclasses import dataclass

import numpy as np

from evaluation.models import Wave
from ratings.agreement.wave_scores import wave_scores
from ratings.models import Consensus, Meeting


@dataclass(frozen=True)
class Adjudication:
    """The meeting's agenda or, before it opens, what the agenda would be."""

    meeting: Meeting | None
    divergent: int
    agreed: int


def score_ranges(wave: Wave, criterion: str) -> dict[int, int]:
    """Highest minus lowest score, by response id. Bridge ratings are no part of it."""
    own = wave_scores(wave, criterion).own
    order = np.argsort(own.response)
    responses, starts = np.unique(own.response[order], return_index=True)
    scores = own.score[order].astype(int)
    ranges = np.maximum.reduceat(scores, starts) - np.minimum.reduceat(scores, starts)
    return dict(zip(responses.tolist(), ranges.tolist(), strict=True))


def least_range(ranges: dict[int, int], wanted: int) -> int:
    """Where no response has the wanted range, every difference is divergent."""
    return wanted if any(width >= wanted for width in ranges.values()) else 1


def adjudication(wave: Wave) -> Adjudication:
    rules = wave.study.design.rating
    meeting = Meeting.objects.filter(wave=wave).first()
    criterion = meeting.criterion if meeting else rules.primary_criterion
    if meeting:
        agenda = set(meeting.items.values_list("response", flat=True))
    else:
        ranges = score_ranges(wave, criterion)
        least = least_range(ranges, rules.divergence)
        agenda = {response for response, width in ranges.items() if width >= least}
    agreed = Consensus.objects.filter(response__wave=wave, criterion=criterion)
    settled = agenda & set(agreed.values_list("response", flat=True))
    return Adjudication(meeting, len(agenda), len(settled))
