"""Giving a model another name, and noticing an edit that only looks like another model."""

import shlex

from evaluation.canary.asking import setup_of
from evaluation.common.errors import UserError
from evaluation.common.text import comma_list
from evaluation.design.model_specs import ModelSpec
from evaluation.models import Study, StudyModel
from evaluation.providers.permits import permit_name
from evaluation.running.job import UNFINISHED
from evaluation.studies.changes import last_entries
from evaluation.studies.study_file import StudyPlan


def has_history(model: StudyModel) -> bool:
    return model.responses.exists() or model.imported_scores.exists() or _was_probed(model)


def _was_probed(model: StudyModel) -> bool:
    return model.study.canary_runs.filter(model=model.name).exists()


def rename_models(study: Study | None, plan: StudyPlan) -> list[str]:
    """Carry out `plan.renames`, and return the amendment's lines. Use inside a transaction."""
    changes = []
    for old, new in plan.renames.items():
        if study is None:
            raise UserError(f"There is no study {plan.name!r} yet. Leave out --rename.")
        if old in study.model_histories().get(new, [])[:-1]:
            continue  # the same command was run before
        _rename(_checked(study, plan, old, new), new)
        changes.append(f"model {old}: renamed to {new}")
    return changes


def _checked(study: Study, plan: StudyPlan, old: str, new: str) -> StudyModel:
    in_file = [spec.name for spec in plan.design.models]
    if (model := study.study_models.filter(name=old).first()) is None:
        known = comma_list(sorted(study.model_histories()))
        raise UserError(f"--rename: {study} has no model {old!r}. Its models: {known}.")
    if old in in_file or new not in in_file:
        raise UserError(f"--rename: first change the name {old!r} to {new!r} in the study file.")
    # A name that was only loaded, and has nothing under it yet, gives way.
    other = study.study_models.filter(name=study.present_names().get(new, new)).first()
    if other and other != model:
        if other.former_names or has_history(other):
            raise UserError(
                f"--rename: {new!r} has a history of its own, and two series cannot be joined. "
                "Choose another name."
            )
        other.delete()
    elif study.canary_runs.filter(model=new).exists():
        raise UserError(f"--rename: {new!r} has canary runs of its own. Choose another name.")
    return model


def _rename(model: StudyModel, new: str) -> None:
    study, old = model.study, model.name
    runs = study.canary_runs.filter(model=old)
    if was := last_entries(study).get(old):
        entry = _renamed(study, was, new)
        runs.filter(setup=setup_of(was)).update(setup=setup_of(entry))
        stored = entry.model_dump(mode="json")
        if model.last_entry:
            model.last_entry = stored
        else:
            others = [each for each in study.settings["models"] if each["name"] != new]
            study.settings["models"] = [stored if each["name"] == old else each for each in others]
            study.save(update_fields=["settings"])
            del study.design
    runs.update(model=new)
    for side in ("base", "candidate"):  # an ended comparison has the names among its figures
        for ended in study.comparisons.filter(**{f"{side}_model": model}).exclude(ended_at=None):
            ended.outcome[side] = new
            ended.save(update_fields=["outcome"])
    model.name, model.former_names = new, [*model.former_names, old]
    model.save()


def _renamed(study: Study, spec: ModelSpec, name: str) -> ModelSpec:
    permit = {"permit": permit_name(study.name, name)} if spec.provider == "python" else {}
    return spec.model_copy(update={"name": name, **permit})


def check_new_names(study: Study, plan: StudyPlan) -> list[str]:
    """Refuse a name that was given up. Returns warnings of new names that may be renames."""
    present, entries, warnings = study.present_names(), last_entries(study), []
    loaded, in_file = ({spec.name for spec in d.models} for d in (study.design, plan.design))
    gone = [
        model.name
        for model in study.study_models.exclude(name__in=in_file).order_by("pk")
        if model.responses.exclude(status__in=UNFINISHED).exists() or _was_probed(model)
    ]
    for spec in plan.design.models:
        if (now := present.get(spec.name)) == spec.name:
            continue
        if now:
            raise UserError(
                f"The model {spec.name!r} was renamed to {now!r}. Call it that in the study "
                f"file, or take the old name back with {_flags(now, spec.name)}."
            )
        for old in filter(entries.__contains__, gone):
            if old in loaded or entries[old].model == spec.model:
                warnings.append(
                    f"Warning: {spec.name!r} starts a series of its own. If it is {old!r} under "
                    f"a new name, load the file again with {_flags(old, spec.name)} before it is "
                    "asked anything."
                )
    return warnings


def _flags(old: str, new: str) -> str:
    return f'{shlex.join(["--rename", old, new])} --amend "REASON"'
