"""Storing a study file, for the first time or over an earlier version."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from django.db import transaction

from evaluation.common.errors import UserError
from evaluation.design.schema import Design
from evaluation.judge.identity import judge_under_study, replace_judge
from evaluation.models import Grade, Prompt, Study, StudyModel
from evaluation.providers.permits import grant
from evaluation.running.job import UNFINISHED
from evaluation.storage.locks import lock
from evaluation.studies import renaming, retiring
from evaluation.studies.changes import (
    PROMPT_FIELDS,
    last_entries,
    protocol_changes,
    refuse_impossible,
)
from evaluation.studies.finding import create_study
from evaluation.studies.preregistration import CHANGES_SHOWN, guarding_plan, record_amendment
from evaluation.studies.study_file import StudyPlan, read_study_file

UNDER_WAY = "is under way, and these changes could pass for drift"
SIMULATED = (
    "This study is marked as simulated, for good. For real data, use a study file with another "
    "name and without `simulated`."
)
BUDGET_OF_0_1 = 52  # its default `planned_waves`, whatever the cadence


def load_file(
    path: Path, amendment_reason: str = "", renames: Mapping[str, str] | None = None
) -> tuple[Study, list[str]]:
    """Returns the study, and what its user should know. `renames` has new names by old ones."""
    return load_plan(replace(read_study_file(path), renames=renames or {}), amendment_reason)


def load_plan(plan: StudyPlan, amendment_reason: str = "") -> tuple[Study, list[str]]:
    """`load_file`, for a file that has been read."""
    notes = list(plan.notes)
    with _no_calls(plan.name) if amendment_reason else nullcontext():
        study = load_study(plan, amendment_reason, notes)
    for spec in plan.design.models:
        if spec.provider == "python":
            grant(spec, plan.permits[spec.name])
    mark = [SIMULATED] * study.simulated
    return study, [*notes, *mark, *judge_under_study(study), *_advice(study)]


@contextmanager
def _no_calls(name: str) -> Iterator[None]:
    """A run keeps the old settings, yet its later answers would be filed under the new."""
    runs = {"run_wave": "run_wave", "run_canary": "run_canary", "worker": "A worker"}
    with ExitStack() as held:
        for purpose, who in runs.items():
            if not held.enter_context(lock(purpose, name, wait=False)):
                raise UserError(
                    f"{who} is collecting {name!r}, so it cannot be amended now. "
                    "Let it finish, or stop it, and run load_study again."
                )
        yield


def _advice(study: Study) -> list[str]:
    design, said = study.design, judge_under_study(study, "grader")
    if design.judge and len(design.models) == 1:
        said.append(
            "Warning: the judge compares models in pairs, so with one model it does nothing. To "
            "have a model score single answers, rename [judge] to [grader]: "
            "see docs/watching/grader.md."
        )
    if design.grader and not any(study.rubrics.values()):
        said.append(
            "Warning: the starter's rubrics do not fit these criteria and this scale, so the "
            "grader is told only their names. Describe each score in a file named by `rubrics`."
        )
    return said


@transaction.atomic
def load_study(
    plan: StudyPlan, amendment_reason: str = "", notes: list[str] | None = None
) -> Study:
    """Adds to `notes` what became of the models and prompts that have a history."""
    study = Study.objects.select_for_update().filter(name=plan.name).first()
    plan = _over_imports(study, plan)
    _refuse_stray_checks(plan)
    # First, so that all that follows sees a renamed model as the same one.
    edits = renaming.rename_models(study, plan)
    said = [] if notes is None else notes
    if study:
        said += renaming.check_new_names(study, plan)
        said += retiring.check_new_ids(study, plan)
        said += retiring.cancel_calls(study, plan)
        edits += retiring.retirements(study, plan)
    said += [f"Amended: {edit}." for edit in edits[:CHANGES_SHOWN]]
    if len(edits) > CHANGES_SHOWN:
        said.append(f"Amended: and {len(edits) - CHANGES_SHOWN} more.")
    with guarding_plan(plan.name, amendment_reason, edits) as preregistered:
        if study is None:
            study = create_study(plan.name, plan.design, plan.rubrics)
        else:
            plan = _with_stored_budget(study, plan)
            refuse_impossible(study, plan)
            if not preregistered:
                changes = [*edits, *protocol_changes(study, plan)]
                record_amendment(study, changes, amendment_reason, UNDER_WAY)
            replace_judge(study, plan.design.judge)
            if plan.design.grader is None:
                Grade.objects.filter(wave__study=study, status__in=UNFINISHED).delete()
        _store_models(study, plan)
        _store_prompts(study, plan.prompts)
        Study.objects.filter(pk=study.pk).update(
            settings=plan.design.model_dump(mode="json"),
            rubrics=plan.rubrics,
            simulated=study.simulated or plan.simulated,
        )
    return Study.objects.get(pk=study.pk)


def _refuse_stray_checks(plan: StudyPlan) -> None:
    bank = {prompt.key for prompt in plan.prompts}
    for check in plan.design.recruiting.checks:
        if check.prompt_id not in bank:
            raise UserError(
                f"recruiting.checks: the bank has no prompt {check.prompt_id!r}. A check answers "
                "one of the study's own prompts, so that it looks like any other item."
            )


def _over_imports(study: Study | None, plan: StudyPlan) -> StudyPlan:
    """A file with a grader and no bank adds to a study that imports made."""
    if plan.only is None:
        return plan
    if study is None:
        raise UserError(
            f"The study file has no prompts, and there is no study {plan.name!r} to add its "
            "grader to. Name a bank in `prompts`, or run import_responses first."
        )
    given = plan.design.model_dump(include=set(plan.only))
    design = Design.model_validate(study.design.model_dump() | given)
    own, read_for = design.rating, plan.design.rating
    if "rubrics" in plan.only and (own.scale, own.criteria) != (read_for.scale, read_for.criteria):
        raise UserError(
            f"rubrics: add a [rating] table with the study's criteria, {list(own.criteria)}, and "
            f"its scale, {list(own.scale)}, so that the rubrics are read for those."
        )
    rubrics = plan.rubrics if plan.only & {"rubrics", "rating"} else study.rubrics
    prompts = list(study.prompts.filter(retired=False).order_by("pk"))
    for prompt in prompts:
        prompt.pk = None  # they are stored again by their ids
    return replace(plan, design=design, rubrics=rubrics, prompts=prompts)


def _with_stored_budget(study: Study, plan: StudyPlan) -> StudyPlan:
    """Loading an unchanged file of 0.1.0 again must not move its alarms' thresholds."""
    old, new = study.design, plan.design
    same_cadence = old.schedule.cadence_days == new.schedule.cadence_days
    if not (plan.default_budget and same_cadence and old.analysis.planned_waves == BUDGET_OF_0_1):
        return plan
    analysis = new.analysis.model_copy(update={"planned_waves": BUDGET_OF_0_1})
    return replace(plan, design=new.model_copy(update={"analysis": analysis}))


def _store_models(study: Study, plan: StudyPlan) -> None:
    before = last_entries(study)
    for spec in plan.design.models:
        model, _ = StudyModel.objects.get_or_create(study=study, name=spec.name)
        was = dict(before.get(spec.name, spec))
        model.last_entry = {}
        _release_pins(model, {key for key, value in spec if was.get(key) != value})
    dropped = study.study_models.filter(name__in=before).exclude(
        name__in=[spec.name for spec in plan.design.models]
    )
    for model in dropped:
        if renaming.has_history(model):
            model.last_entry = before[model.name].model_dump(mode="json")
            model.save(update_fields=["last_entry"])
        else:
            model.delete()


def _release_pins(model: StudyModel, changed: set[str]) -> None:
    """What the file now sets differently is pinned afresh; with other weights, all of it."""
    if changed & {"provider", "model", "revision"}:
        changed = set(model.pinned)
    model.pinned = {key: value for key, value in model.pinned.items() if key not in changed}
    model.save(update_fields=["pinned", "last_entry"])


def _store_prompts(study: Study, prompts: list[Prompt]) -> None:
    for prompt in prompts:
        prompt.study = study
    Prompt.objects.bulk_create(
        prompts,
        update_conflicts=True,
        unique_fields=["study", "key"],
        update_fields=[*PROMPT_FIELDS, "retired"],
    )
    kept, asked = {prompt.key for prompt in prompts}, retiring.with_history(study)
    for prompt in study.prompts.only("key", "study"):
        if prompt.key in kept:
            continue
        if prompt.key in asked:
            study.prompts.filter(pk=prompt.pk).update(retired=True)
        else:
            prompt.delete()
