"""Reading one wave's ratings into a report on its panel, in a fixed number of queries."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import F
from django.db.models.functions import Length

from evaluation.models import Wave
from ratings.agreement.alpha import Agreement, alpha_interval
from ratings.closing.wave_facts import RaterProgress, WaveFacts, wave_facts
from ratings.models import Rating
from ratings.panel_report import measures
from ratings.panel_report.leniency_flags import Score, leniency_flags, leniency_limit
from ratings.panel_report.measures import Figure, Flag, Scored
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


class _Row(NamedTuple):
    rater: str
    response: int
    prompt: int
    prompt_key: str
    bridge: bool
    characters: int
    score: int
    seconds: float | None


def panel_report(wave: Wave) -> PanelReport:
    """All figures are on the primary criterion, from independent ratings."""
    facts, rows = wave_facts(wave), _rows(wave)
    work = _work_by_rater(rows, _earlier_scores(wave))
    flags = leniency_flags(
        [Score(row.rater, row.response, row.prompt, row.score) for row in rows if not row.bridge],
        leniency_limit(wave.study.design.rating.scale),
    )
    return PanelReport(
        facts=facts,
        alpha_so_far=[*_earlier_alphas(wave, rows), facts.agreement],
        raters=[
            _rater_report(rater, work[rater.name], flags.get(rater.name)) for rater in facts.raters
        ],
        safety_review=wave_progress(wave),
    )


def _rows(wave: Wave) -> list[_Row]:
    """Each task's current score with the time of its first, in the order of first scoring."""
    criterion = wave.study.design.rating.primary_criterion
    revisions = Rating.objects.filter(task__wave=wave, declined_reason="")
    seconds: dict[int, float | None] = {}
    for task, taken in revisions.order_by("created_at", "pk").values_list("task", "seconds"):
        seconds.setdefault(task, taken)
    order = {task: place for place, task in enumerate(seconds)}
    current = Rating.objects.current().filter(task__wave=wave)
    found = current.annotate(characters=Length("task__response__text")).values_list(
        "task",
        "task__rater__name",
        "task__response",
        "task__response__prompt",
        "task__response__prompt__key",
        "task__response__wave",
        "characters",
        "scores",
    )
    # A task rated between the two queries has no place yet, and goes last.
    in_order = sorted(found, key=lambda row: order.get(row[0], len(order)))
    return [
        _Row(rater, response, prompt, key, home != wave.pk, size, scores[criterion], seconds.get(t))
        for t, rater, response, prompt, key, home, size, scores in in_order
        if criterion in scores
    ]


def _earlier_scores(wave: Wave) -> dict[tuple[str, int], int | None]:
    """By rater and bridge item, the score that they gave in the response's own wave."""
    criterion = wave.study.design.rating.primary_criterion
    bridge = wave.tasks.exclude(response__wave=wave).values("response")
    originals = Rating.objects.current().filter(
        task__response__in=bridge, task__wave=F("task__response__wave")
    )
    rows = originals.values_list("task__rater__name", "task__response", "scores")
    return {(rater, response): scores.get(criterion) for rater, response, scores in rows}


def _work_by_rater(
    rows: list[_Row], earlier: dict[tuple[str, int], int | None]
) -> dict[str, list[Scored]]:
    by_response = defaultdict(list)
    for row in rows:
        by_response[row.response].append(row)
    work = defaultdict(list)
    for row in rows:
        scored = Scored(
            prompt=row.prompt,
            score=row.score,
            others=tuple(r.score for r in by_response[row.response] if r.rater != row.rater),
            bridge=row.bridge,
            earlier=earlier.get((row.rater, row.response)),
            seconds=row.seconds,
            characters=row.characters,
        )
        work[row.rater].append(scored)
    return work


def _rater_report(progress: RaterProgress, work: list[Scored], flag: Flag | None) -> RaterReport:
    leniency = measures.leniency(work)
    return RaterReport(
        progress=progress,
        leniency=leniency,
        same_score=measures.agreement(work, within=0),
        within_one=measures.agreement(work, within=1),
        bridge_repeats=measures.bridge_repeats(work),
        bridge_shift=measures.bridge_shift(work),
        seconds=measures.pace(work),
        rushing=measures.rushing(work),
        one_score=measures.one_score(work),
        harsh_or_lenient=flag or Flag(None, leniency.reason or ""),
    )


def _earlier_alphas(wave: Wave, rows: list[_Row]) -> list[Agreement]:
    own, design = [row for row in rows if not row.bridge], wave.study.design
    # Imported ratings are untimed, and their order is only that of a file.
    if len(own) < measures.FEWEST_FOR_A_FLAG or all(row.seconds is None for row in own):
        return []
    parts = (own[: len(own) * step // ALPHA_STEPS] for step in range(1, ALPHA_STEPS))
    return [
        alpha_interval(
            [row.score for row in part],
            [row.response for row in part],
            [row.prompt_key for row in part],
            level=design.rating.alpha_level,
            resamples=design.rating.bootstrap_resamples,
            seed=design.seed,
        )
        for part in parts
    ]
