"""Putting planned answers to the grader, and reading its replies."""

from django.db import transaction

from evaluation.common.seeds import derive_seed
from evaluation.design.grader_spec import ServiceGrader
from evaluation.grader.planning import current_grader, grades_of
from evaluation.grader.prompt import instructions, material, reply_format, scales_of
from evaluation.grader.replies import read_scores
from evaluation.masking import ShownPrompt, model_names
from evaluation.models import Grade, Grader, Study, Wave
from evaluation.providers import Request
from evaluation.running.job import Job
from evaluation.running.spending import wave_budget


def grader_jobs(wave: Wave) -> list[Job]:
    """All that `plan_grading` laid out, of earlier waves too, under this wave's spending cap."""
    study = wave.study
    if (spec := study.design.grader) is None:
        return []
    grader, names = current_grader(study, spec), model_names(study)
    temperature, max_tokens = spec.temperature, spec.max_tokens
    if isinstance(spec, ServiceGrader) and spec.json_schema:
        extra = {"response_format": reply_format(study)} | spec.extra_body
        spec = spec.model_copy(update={"extra_body": extra})

    def request_for(grade: Grade) -> Request:
        prompt = grade.response.prompt
        shown = ShownPrompt(prompt, study, names)  # what a rater sees, and no more
        message = material(shown.text, prompt.reference, shown.mask(grade.response.text).text)
        return Request(
            system=instructions(study, prompt.domain),
            prompt=message,
            temperature=temperature,
            top_p=1,
            max_tokens=max_tokens,
            # Not from the week: a bridge item must be the same request every time.
            seed=derive_seed(study.design.seed, "grader", message),
        )

    job = Job(
        spec=spec,
        units=grader.grades.prefetch_related("response__prompt"),
        request_for=request_for,
        pinned=grader.pinned,
        save_pins=lambda pins: Grader.objects.filter(pk=grader.pk).update(pinned=pins),
        budget=wave_budget(wave),
        neighbours=study.design.called_models,
    )
    return [job]


def read_grades(study: Study) -> None:
    """Store each new reply's scores, once, so that a later parser changes no published result."""
    unread = grades_of(study).filter(status=Grade.Status.DONE, read=False)
    scales = scales_of(study)
    while some := list(unread.values_list("pk", "text", "finish_reason")[:100]):
        with transaction.atomic():
            for pk, text, ending in some:
                scores = read_scores(text, scales, cut_off=ending == "length")
                Grade.objects.filter(pk=pk).update(scores=scores, read=True)
