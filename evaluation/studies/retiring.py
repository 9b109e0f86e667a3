"""Models and prompts that leave the study file: what is called off, and what stays on record."""

from django.db.models import Q
from django.utils import timezone

from evaluation.common.errors import UserError
from evaluation.common.text import counted
from evaluation.design.rubrics import ANY_DOMAIN
from evaluation.models import Prompt, Response, Study
from evaluation.running.job import UNFINISHED
from evaluation.studies.study_file import StudyPlan
from evaluation.tables.lookalikes import ONLY_IN_SPELLING, alike_ids


def cancel_calls(study: Study, plan: StudyPlan) -> list[str]:
    """Call off what a wave is still waiting for. In a wave that is over, a gap is history."""
    models = {spec.name for spec in study.design.models} - {s.name for s in plan.design.models}
    kept = {prompt.key for prompt in plan.prompts}
    prompts = [pk for pk, key in study.prompts.values_list("pk", "key") if key not in kept]
    answered = Response.objects.filter(wave__study=study).exclude(status__in=UNFINISHED)
    collecting = study.waves.filter(
        Q(window_ends_at=None)
        | Q(window_ends_at__gte=timezone.now())
        | ~Q(pk__in=answered.values("wave")),  # such a wave is planned afresh
        imported=False,
        frozen_at=None,
    )
    leaving = Q(model__name__in=models) | Q(prompt__in=prompts)
    calls, _ = Response.objects.filter(leaving, wave__in=collecting, status__in=UNFINISHED).delete()
    said = f"Called off {counted(calls, 'unanswered call')} that a wave was still waiting for."
    return [said] if calls else []


def with_history(study: Study) -> set[str]:
    """The ids of the prompts that can be retired, but not deleted."""
    asked = Response.objects.filter(wave__study=study).values("prompt")
    return set(study.prompts.filter(pk__in=asked).values_list("key", flat=True))


def retirements(study: Study, plan: StudyPlan) -> list[str]:
    """An amendment's line for each prompt that the file retires or brings back."""
    kept, asked, changes = {prompt.key for prompt in plan.prompts}, with_history(study), []
    for prompt in study.prompts.only("key", "domain", "retired", "study").order_by("pk"):
        if prompt.key in kept:
            changes += [f"prompt {prompt.key}: asked again"] * prompt.retired
        elif prompt.key in asked:
            _require_rubrics(study, plan, prompt)
            changes += [f"prompt {prompt.key}: retired"] * (not prompt.retired)
    return changes


def check_new_ids(study: Study, plan: StudyPlan) -> list[str]:
    """A spreadsheet that saves `7` as `7.0` would retire a prompt and start its series anew."""
    texts = {prompt.key: prompt.text for prompt in plan.prompts}
    old = dict(study.prompts.values_list("key", "text"))
    new = {key: place for place, key in enumerate(texts) if key not in old}
    if not new:
        return []
    leaving, said = with_history(study) - texts.keys(), []
    for key, other in alike_ids([*leaving, *new], new):
        if other not in leaving:
            continue  # both are in the bank, whose reader has named them
        doubt = f"new prompt_id {key!r} differs from the study's {other!r} {ONLY_IN_SPELLING}"
        if texts[key].split() == old[other].split():
            raise UserError(f"The {doubt}, and has its text. Spell it as before, or clearly apart.")
        said.append(f"Warning: the {doubt}. Their texts differ, so they are separate prompts.")
    return said[:1]


def _require_rubrics(study: Study, plan: StudyPlan, prompt: Prompt) -> None:
    """Its answers may still be rated, as bridge items too."""
    old, new = (
        rubrics.get(prompt.domain, {}) | rubrics.get(ANY_DOMAIN, {})
        for rubrics in (study.rubrics, plan.rubrics)
    )
    for name in plan.design.rating.criteria:
        if name in old and name not in new:
            raise UserError(
                f"The answers to the retired prompt {prompt.key!r} still need a rubric for "
                f"{name}. Keep [{prompt.domain or ANY_DOMAIN}.{name}] in the rubrics."
            )
