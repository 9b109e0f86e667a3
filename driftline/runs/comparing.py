"""Collecting two models of a study file afresh, and checking that enough came back to compare."""

from dataclasses import replace
from itertools import count
from pathlib import Path

from analysis.json_types import Entry
from driftline.runs.weekly import WaveRun, run_wave
from evaluation.common.errors import UserError
from evaluation.common.text import comma_list, counted
from evaluation.models import Study
from evaluation.running.job import UNFINISHED
from evaluation.storage.locks import lock
from evaluation.studies.loading import load_plan
from evaluation.studies.study_file import StudyPlan, read_study_file

_STEM = 56  # of a name's 64 characters, which leaves room for a number


def load_sides(file: Path, base: str, candidate: str) -> tuple[Study, list[str]]:
    """A study of its own with only these two models, and what its user should know.

    So no kept answer stands in for today's code, any edit of the file is allowed, and a study that
    is being watched gets no wave from a branch.
    """
    plan = _with_only(read_study_file(file), file, base, candidate)
    with lock("compare", plan.name):
        taken = set(Study.objects.values_list("name", flat=True))
        numbered = (f"{plan.name[:_STEM]}-{number}" for number in count(2))
        name = next(n for n in numbered if n not in taken) if plan.name in taken else plan.name
        study, notes = load_plan(replace(plan, name=name))
    if name != plan.name:
        notes.append(f"{plan.name} is left as it is. This run is stored as the study {name}.")
    return study, notes


def _with_only(plan: StudyPlan, file: Path, base: str, candidate: str) -> StudyPlan:
    specs = {spec.name: spec for spec in plan.design.models}
    for side in (base, candidate):
        if side not in specs:
            stored = " To compare stored waves, give the study's name in place of its file."
            raise UserError(
                f"{file} has no model named {side!r}. Its models are: {comma_list(specs)}."
                + stored * ("@" in side)
            )
    if base == candidate:
        raise UserError(f"Both sides are {base}. Name two models of {file}.")
    changed = {
        "models": type(plan.design.models)((specs[base], specs[candidate])),
        "schedule": plan.design.schedule.model_copy(update={"start_date": None}),
    }
    return replace(plan, design=plan.design.model_copy(update=changed))


def collect_sides(study: Study, most_missing: float) -> WaveRun:
    run = run_wave(study)
    lacking = [
        f"{_lack(model.name, model.missing, model.collected + model.missing)} {model.problem}"
        for model in run.models
        if model.missing > most_missing * (model.collected + model.missing)
    ]
    if run.wave and run.judging and not lacking:
        planned, missing = run.wave.judgments.count(), run.judging.tally.missing
        lacking += [run.judging.problem.partition("\n")[0]] * (missing > most_missing * planned)
    _refuse(lacking, most_missing)
    return run


def require_answers(study: Study, sides: list[Entry], most_missing: float) -> None:
    """For stored waves. A side that mostly failed must not pass for one that is no worse."""
    lacking = []
    for side in sides:
        wave = study.waves.weekly().get(number=side["week"])
        planned = wave.responses.filter(model__name=side["model"], sample=0)
        missing, total = planned.filter(status__in=UNFINISHED).count(), planned.count()
        if missing > most_missing * total:
            name = f"{side['model']}@{wave.number}"
            lacking.append(f"{_lack(name, missing, total)} Collect them with run_wave.")
    _refuse(lacking, most_missing)


def _lack(name: str, missing: int, total: int) -> str:
    return f"{name} lacks {missing:,} of {counted(total, 'answer')}."


def _refuse(lacking: list[str], most_missing: float) -> None:
    if lacking:
        why = f"There is no verdict: more than {100 * most_missing:g}% is missing (--max-missing)."
        raise UserError("\n  ".join([why, *lacking]))
