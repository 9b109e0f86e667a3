"""Storing a study file, for the first time or over an earlier version."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from django.db import transaction

from evaluation.common.errors import UserError
from evaluation.judge.identity import judge_under_study, replace_judge
from evaluation.models import Prompt, Response, Study, StudyModel
from evaluation.running.job import UNFINISHED
from evaluation.storage.locks import lock
from evaluation.studies.changes import PROMPT_FIELDS, protocol_changes, refuse_impossible
from evaluation.studies.finding import create_study
from evaluation.studies.preregistration import guarding_plan, record_amendment
from evaluation.studies.study_file import StudyPlan, read_study_file

UNDER_WAY = "is under way, and these changes could pass for drift"
BUDGET_OF_0_1 = 52  # its default `planned_waves`, whatever the cadence


def load_file(path: Path, amendment_reason: str = "") -> tuple[Study, list[str]]:
    """Returns the study, and what its user should know."""
    plan = read_study_file(path)
    # A running wave keeps the old settings, yet its later answers would be filed under the new.
    no_wave = lock("run_wave", plan.name, wait=False) if amendment_reason else nullcontext(True)
    with no_wave as is_idle:
        if not is_idle:
            raise UserError(
                f"run_wave is collecting {plan.name!r}, so it cannot be amended now. "
                "Let the wave finish, or stop it, and run load_study again."
            )
        study = load_study(plan, amendment_reason)
    return study, [*plan.notes, *judge_under_study(study)]


@transaction.atomic
def load_study(plan: StudyPlan, amendment_reason: str = "") -> Study:
    study = Study.objects.select_for_update().filter(name=plan.name).first()
    with guarding_plan(plan.name, amendment_reason) as preregistered:
        if study is None:
            study = create_study(plan.name, plan.design, plan.rubrics)
        else:
            plan = _with_stored_budget(study, plan)
            refuse_impossible(study, plan)
            if not preregistered:
                record_amendment(study, protocol_changes(study, plan), amendment_reason, UNDER_WAY)
            replace_judge(study, plan.design.judge)
        _store_models(study, plan)
        _store_prompts(study, plan.prompts)
        Study.objects.filter(pk=study.pk).update(
            settings=plan.design.model_dump(mode="json"), rubrics=plan.rubrics
        )
    return Study.objects.get(pk=study.pk)


def _with_stored_budget(study: Study, plan: StudyPlan) -> StudyPlan:
    """Loading an unchanged file of 0.1.0 again must not move its alarms' thresholds."""
    old, new = study.design, plan.design
    same_cadence = old.schedule.cadence_days == new.schedule.cadence_days
    if not (plan.default_budget and same_cadence and old.analysis.planned_waves == BUDGET_OF_0_1):
        return plan
    analysis = new.analysis.model_copy(update={"planned_waves": BUDGET_OF_0_1})
    return replace(plan, design=new.model_copy(update={"analysis": analysis}))


def _store_models(study: Study, plan: StudyPlan) -> None:
    before = {spec.name: spec for spec in study.design.models}
    for spec in plan.design.models:
        model, _ = StudyModel.objects.get_or_create(study=study, name=spec.name)
        was = dict(before.get(spec.name, spec))
        _release_pins(model, {key for key, value in spec if was.get(key) != value})
    dropped = study.study_models.filter(name__in=before).exclude(
        name__in=[spec.name for spec in plan.design.models]
    )
    Response.objects.filter(model__in=dropped, status__in=UNFINISHED).delete()
    dropped.filter(responses=None).delete()


def _release_pins(model: StudyModel, changed: set[str]) -> None:
    """What the file now sets differently is pinned afresh; with other weights, all of it."""
    if changed & {"provider", "model", "revision"}:
        changed = set(model.pinned)
    model.pinned = {key: value for key, value in model.pinned.items() if key not in changed}
    model.save(update_fields=["pinned"])


def _store_prompts(study: Study, prompts: list[Prompt]) -> None:
    for prompt in prompts:
        prompt.study = study
    Prompt.objects.bulk_create(
        prompts, update_conflicts=True, unique_fields=["study", "key"], update_fields=PROMPT_FIELDS
    )
    kept = {prompt.key for prompt in prompts}
    for prompt in study.prompts.only("key", "study"):
        if prompt.key not in kept:
            prompt.responses.filter(status__in=UNFINISHED).delete()
            prompt.delete()
