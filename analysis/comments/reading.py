"""Comments and reasons as a lead may read them: without the model, while their wave is open."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from analysis.stored.open_weeks import hidden_weeks
from evaluation.masking import ShownPrompt, model_names
from evaluation.models import Prompt, Study, Wave
from ratings.models import Comment, PairComment, PairTask, Preference, Rater, Rating, Task

COMMENT, CANNOT_RATE = "comment", "cannot_rate"
CHECK_ITEM = "(check item)"  # in place of a model, since the lead wrote it
_RELATED = (
    "task__wave",
    "task__rater",
    *(f"task__response__{to}" for to in ("wave", "model", "prompt")),
)
_RELATED_TO_PAIRS = (
    "task__rater",
    "task__pair__base__prompt",
    *(
        f"task__pair__comparison__{s}_{to}"
        for s in ("base", "candidate")
        for to in ("model", "wave")
    ),
)


@dataclass(frozen=True)
class Remark:
    """A comment or a reason. It holds no response, so that a page cannot show too much."""

    kind: str
    text: str
    written_at: datetime
    rater: Rater
    wave: Wave  # in which it was written; for a pair, the candidate's
    prompt: Prompt
    task_state: str
    model: str | None  # None while blind
    response_week: int | None  # None while blind, and for a pilot's response
    comparison: str | None = None  # for a pair: both sides, but not which was on the left


def remarks_of(study: Study) -> list[Remark]:
    """All that were ever written, newest first."""
    blind_waves, names = _blind_waves(study), model_names(study)

    def remark(written_at: datetime, kind: str, text: str, task: Task) -> Remark:
        response, prompt = task.response, task.response.prompt
        # A bridge or calibration item is rated in one wave, and comes from another.
        blind = task.wave_id in blind_waves or response.wave_id in blind_waves
        weekly = response.wave.kind == Wave.Kind.WEEKLY
        is_check = task.wave.kind == Wave.Kind.CHECKS
        return Remark(
            kind=kind,
            text=ShownPrompt(prompt, study, names).mask(text).text if blind else text,
            written_at=written_at,
            rater=task.rater,
            wave=task.wave,
            prompt=prompt,
            task_state=task.state,
            model=None if blind else CHECK_ITEM if is_check else response.model.name,
            response_week=response.wave.number if weekly and not blind else None,
        )

    def on_pair(written_at: datetime, kind: str, text: str, task: PairTask) -> Remark:
        sides = task.pair.comparison
        return Remark(
            kind=kind,
            text=text,
            written_at=written_at,
            rater=task.rater,
            wave=sides.candidate_wave,
            prompt=task.pair.base.prompt,
            task_state=task.state,
            model=None,
            response_week=None,
            comparison=f"{sides.base_model}@{sides.base_wave.number} with "
            f"{sides.candidate_model}@{sides.candidate_wave.number}",
        )

    on_tasks = _written(study, Comment.objects.all(), Rating.objects.all(), _RELATED)
    on_pairs = _written(
        study, PairComment.objects.all(), Preference.objects.all(), _RELATED_TO_PAIRS
    )
    remarks = [remark(*row) for row in on_tasks] + [on_pair(*row) for row in on_pairs]
    return sorted(remarks, key=lambda r: (r.written_at, r.kind, r.text), reverse=True)


def _written(
    study: Study, comments: QuerySet[Any], answers: QuerySet[Any], related: tuple[str, ...]
) -> list[tuple[datetime, str, str, Any]]:
    comments = comments.filter(task__rater__study=study).select_related(*related)
    reasons = answers.filter(task__rater__study=study).exclude(declined_reason="")
    return [(c.created_at, COMMENT, c.text, c.task) for c in comments] + [
        (r.created_at, CANNOT_RATE, r.declined_reason, r.task)
        for r in reasons.select_related(*related)
    ]


def _blind_waves(study: Study) -> set[int]:
    weeks = study.waves.weekly().filter(number__in=hidden_weeks(study))
    others = study.waves.filter(kind__in=[Wave.Kind.PILOT, Wave.Kind.VOID], closed_at=None)
    return {wave.pk for wave in (*weeks, *others)}
