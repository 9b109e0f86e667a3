"""Comments and reasons as a lead may read them: without the model, while their wave is open."""

from dataclasses import dataclass
from datetime import datetime

from analysis.stored.open_weeks import hidden_weeks
from evaluation.masking import ShownPrompt, model_names
from evaluation.models import Prompt, Study, Wave
from ratings.models import Comment, Rater, Rating, Task

COMMENT, CANNOT_RATE = "comment", "cannot_rate"
_RELATED = (
    "task__wave",
    "task__rater",
    *(f"task__response__{to}" for to in ("wave", "model", "prompt")),
)


@dataclass(frozen=True)
class Remark:
    """A comment or a reason. It holds no response, so that a page cannot show too much."""

    kind: str
    text: str
    written_at: datetime
    rater: Rater
    wave: Wave  # in which it was written
    prompt: Prompt
    task_state: str
    model: str | None  # None while blind
    response_week: int | None  # None while blind, and for a pilot's response


def remarks_of(study: Study) -> list[Remark]:
    """All that were ever written, newest first."""
    comments = Comment.objects.filter(task__wave__study=study)
    reasons = Rating.objects.filter(task__wave__study=study).exclude(declined_reason="")
    written = [(c.created_at, COMMENT, c.text, c.task) for c in comments.select_related(*_RELATED)]
    written += [
        (r.created_at, CANNOT_RATE, r.declined_reason, r.task)
        for r in reasons.select_related(*_RELATED)
    ]
    written.sort(key=lambda row: row[:3], reverse=True)
    blind_waves, names = _blind_waves(study), model_names(study)

    def remark(written_at: datetime, kind: str, text: str, task: Task) -> Remark:
        response, prompt = task.response, task.response.prompt
        # A bridge or calibration item is rated in one wave, and comes from another.
        blind = task.wave_id in blind_waves or response.wave_id in blind_waves
        weekly = response.wave.kind == Wave.Kind.WEEKLY
        return Remark(
            kind=kind,
            text=ShownPrompt(prompt, study, names).mask(text).text if blind else text,
            written_at=written_at,
            rater=task.rater,
            wave=task.wave,
            prompt=prompt,
            task_state=task.state,
            model=None if blind else response.model.name,
            response_week=response.wave.number if weekly and not blind else None,
        )

    return [remark(*row) for row in written]


def _blind_waves(study: Study) -> set[int]:
    weeks = study.waves.weekly().filter(number__in=hidden_weeks(study))
    pilots = study.waves.filter(kind=Wave.Kind.PILOT, closed_at=None)
    return {wave.pk for wave in (*weeks, *pilots)}
