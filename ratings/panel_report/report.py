"""Reading one wave's ratings into a report on its panel, in a fixed number of queries."""

from dataclasses import dataclass

import numpy as np
from django.db.models import F
from numpy.typing import NDArray

from evaluation.models import Wave
from ratings.agreement.alpha import Agreement
from ratings.agreement.wave_scores import Scores, wave_scores
from ratings.closing.wave_facts import RaterProgress, WaveFacts, agreement_of, wave_facts
from ratings.models import Rating
from ratings.panel_report import figures
from ratings.panel_report.figures import Figure, Flag, Others
from ratings.panel_report.leniency_flags import leniency_flags, leniency_limit
from ratings.review.items import Progress, wave_progress

ALPHA_STEPS = 4


@dataclass(frozen=True)
class RaterReport:
    progress: RaterProgress
    leniency: Figure
    same_score: Figure
    within_one: Figure
    bridge_repeats: Figure
    bridge_shift: Figure
    seconds: Figure
    rushing: Flag
    one_score: Flag
    harsh_or_lenient: Flag


@dataclass(frozen=True)
class PanelReport:
    facts: WaveFacts
    alpha_so_far: list[Agreement]  # after each quarter of the ratings; the last is the wave's α
    raters: list[RaterReport]
    safety_review: Progress


def panel_report(wave: Wave) -> PanelReport:
    """All figures are on the primary criterion, from independent ratings."""
    facts, scores = wave_facts(wave), wave_scores(wave)
    ids = dict(wave.study.raters.values_list("name", "pk"))
    flags = leniency_flags(scores.own, leniency_limit(wave.study.design.rating.scale))
    others = Others.of(scores.score, scores.response)
    changes = _bridge_changes(wave, scores)

    def report(progress: RaterProgress) -> RaterReport:
        rater = ids[progress.name]
        rows = np.flatnonzero(scores.rater == rater)
        own = rows[~scores.bridge[rows]]  # the same responses that α rests on
        beside = scores.score[own], others[own]
        leniency = figures.leniency(*beside, scores.prompt[own])
        return RaterReport(
            progress=progress,
            leniency=leniency,
            same_score=figures.agreement(*beside, within=0),
            within_one=figures.agreement(*beside, within=1),
            bridge_repeats=figures.bridge_repeats(changes[rows]),
            bridge_shift=figures.bridge_shift(changes[rows]),
            seconds=figures.pace(scores.seconds[rows]),
            rushing=figures.rushing(scores.seconds[rows], scores.characters[rows]),
            one_score=figures.one_score(scores.score[rows], others[rows]),
            harsh_or_lenient=flags.get(rater) or Flag(None, leniency.reason or ""),
        )

    return PanelReport(
        facts=facts,
        alpha_so_far=[*_earlier_alphas(wave, scores.own), facts.agreement],
        raters=[report(rater) for rater in facts.raters],
        safety_review=wave_progress(wave),
    )


def _bridge_changes(wave: Wave, scores: Scores) -> NDArray:
    """Each score less the one that its rater gave in the response's own wave, or NaN."""
    criterion, bridge = wave.study.design.rating.primary_criterion, scores[scores.bridge]
    originals = Rating.objects.current().filter(
        task__response__in=np.unique(bridge.response).tolist(), task__wave=F("task__response__wave")
    )
    rows = originals.values_list("task__rater", "task__response", "scores")
    given = {(rater, response): each.get(criterion) for rater, response, each in rows}
    earlier = np.full(len(scores), np.nan)
    earlier[scores.bridge] = [
        given.get(seat) for seat in zip(bridge.rater, bridge.response, strict=True)
    ]
    return scores.score - earlier


def _earlier_alphas(wave: Wave, own: Scores) -> list[Agreement]:
    # Imported ratings are untimed, and their order is only that of a file.
    if len(own) < figures.FEWEST_FOR_A_FLAG or np.isnan(own.seconds).all():
        return []
    parts = (own[: len(own) * step // ALPHA_STEPS] for step in range(1, ALPHA_STEPS))
    return [agreement_of(part, wave.study.design) for part in parts]
