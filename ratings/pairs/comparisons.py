"""Opening a comparison by people, and ending it."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from evaluation.common.errors import UserError
from evaluation.common.seeds import derive_seed
from evaluation.models import Response, StudyModel, Wave
from ratings.models import Comparison, Pair

Side = tuple[StudyModel, Wave]

# Sent with `comparison`, open and locked, whenever its judgments may have changed. A receiver
# may call end_comparison. What it raises is logged, and costs no rater their work.
judged = Signal()


def open_comparison(base: Side, candidate: Side, *, margin: float, opened_by: str) -> Comparison:
    """The comparison of these sides, made if there is none. One that exists keeps its margin."""
    (base_model, base_wave), (candidate_model, candidate_wave) = base, candidate
    if base == candidate:
        raise UserError("Both sides are the same. Name two models, or two waves of one.")
    study = base_model.study
    sides = (base_model.name, base_wave.number, candidate_model.name, candidate_wave.number)
    with transaction.atomic():
        comparison, is_new = Comparison.objects.get_or_create(
            study=study,
            base_model=base_model,
            base_wave=base_wave,
            candidate_model=candidate_model,
            candidate_wave=candidate_wave,
            defaults={
                "margin": margin,
                "seed": derive_seed(study.design.seed, "comparison", *sides),
                "opened_by": opened_by,
            },
        )
        if is_new:
            Pair.objects.bulk_create(_pairs(comparison, _answers(base), _answers(candidate)))
    look_again(comparison.pk)  # identical answers can settle it at once
    comparison.refresh_from_db()
    return comparison


def look_again(comparison_id: int) -> None:
    """Let the receivers of `judged` decide whether a comparison is over."""
    with transaction.atomic():
        comparison = Comparison.objects.select_for_update().get(pk=comparison_id)
        if comparison.ended_at is None:
            judged.send_robust(Comparison, comparison=comparison)


def end_comparison(comparison: Comparison, verdict: str, outcome: Mapping[str, Any]) -> bool:
    """Hand out no more of its pairs. False if it had ended already, and then nothing changes."""
    still_open = Comparison.objects.filter(pk=comparison.pk, ended_at=None)
    ended = still_open.update(ended_at=timezone.now(), verdict=verdict, outcome=dict(outcome))
    comparison.refresh_from_db()
    return bool(ended)


def _answers(side: Side) -> dict[str, Response]:
    model, wave = side
    answers = wave.responses.rateable().filter(model=model).exclude(prompt__text="")
    return {answer.prompt.key: answer for answer in answers.select_related("prompt")}


def _pairs(
    comparison: Comparison, base: dict[str, Response], candidate: dict[str, Response]
) -> list[Pair]:
    seed = comparison.seed
    keys = sorted(base.keys() & candidate, key=lambda key: (derive_seed(seed, "order", key), key))
    if not keys:
        raise UserError(
            "People have nothing to compare: no prompt has its text and an answer from both "
            "sides. Collect both with run_wave, or add the texts with import_responses."
        )
    return [
        Pair(
            comparison=comparison,
            place=place,
            base=base[key],
            candidate=candidate[key],
            candidate_left=derive_seed(seed, "left", key) % 2 == 1,
            state=_first_state(base[key], candidate[key]),
        )
        for place, key in enumerate(keys, 1)
    ]


def _first_state(base: Response, candidate: Response) -> Pair.State:
    identical = base.text.strip() == candidate.text.strip()
    return Pair.State.IDENTICAL if identical else Pair.State.WAITING
