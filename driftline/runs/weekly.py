"""Running the wave that is due in this process, and telling what came of it."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Q
from django.utils import timezone

from analysis.json_types import Entry
from analysis.results import latest
from analysis.stored.updating import alert_if_configured, store_analysis
from driftline.runs.steps import COLLECT, GRADE, JUDGE, STEPS, Step
from evaluation.common.errors import UserError
from evaluation.common.progress import Progress
from evaluation.common.text import counted, minute
from evaluation.grader.run import GraderRun, begin_grading, grader_run
from evaluation.judge.run import JudgeRun, judge_run
from evaluation.models import Response, Study, Wave
from evaluation.running.job import UNFINISHED
from evaluation.running.runner import run_jobs
from evaluation.storage.locks import only_run
from evaluation.waves.collecting import dropped_models
from evaluation.waves.scheduling import plan_due_wave


@dataclass(frozen=True)
class ModelTally:
    name: str
    collected: int
    missing: int
    problem: str  # why responses are missing, with the remedy


@dataclass(frozen=True)
class WaveRun:
    wave: Wave | None  # None before the study's start date
    models: tuple[ModelTally, ...] = ()
    idle_reason: str = ""  # why this run asked nothing
    judging: JudgeRun | None = None  # None where the judge was not asked
    # The `automatic_verdicts` of the analysis. None in a study with a panel, or if it failed.
    verdicts: tuple[Entry, ...] | None = None
    grading: GraderRun | None = None  # None where the grader was not asked
    blocked: bool = False  # an import holds the number of the wave that is due

    @property
    def collected(self) -> int:
        return sum(model.collected for model in self.models)

    @property
    def missing(self) -> int:
        return sum(model.missing for model in self.models)


def run_wave(study: Study, week: int | None = None) -> WaveRun:
    """Start or resume a wave. A model that fails is reported in the result, and raises nothing."""
    with only_run("run_wave", study.name):
        due = plan_due_wave(study, timezone.now(), week)
        if (wave := due.wave) is None:
            return WaveRun(None, idle_reason=due.reason)
        stopped = {step: _take(step, wave, due.deadline) for step in STEPS}
    wave.refresh_from_db()
    judging = None
    if (judge := study.design.judge) and (of_judge := stopped[JUDGE]) is not None:
        judging = judge_run(wave, judge.name, of_judge.get(judge.name, ""))
    problems = (dropped_models(wave) if due.deadline else {}) | (stopped[COLLECT] or {})
    grading = None
    if (grader := study.design.grader) and (of_grader := stopped[GRADE]) is not None:
        grading = grader_run(wave, grader.name, of_grader.get(grader.name, ""))
    tallies = _tallies(wave, problems)
    return WaveRun(wave, tallies, due.reason, judging, _verdicts(study), grading, due.blocked)


def wave_to_grade(study: Study) -> Wave:
    """The latest with answers. Grading outside a wave's run spends from its budget."""
    if study.design.grader is None:
        raise UserError(
            f"The study {study.name!r} has no grader. Add a [grader] table to its study file, as "
            "docs/watching/grader.md shows, and run load_study."
        )
    wave = study.waves.weekly().filter(responses__status=Response.Status.DONE).last()
    if wave is None:
        raise UserError(f"{study} has no answers to grade. Run run_wave or import_responses.")
    return wave


def run_grader(study: Study) -> GraderRun:
    """Grade what lacks a grade, and collect nothing."""
    wave, spec = wave_to_grade(study), study.design.grader
    assert spec
    with only_run("run_wave", study.name), Progress() as progress:
        for warning in begin_grading(study):
            progress.note(warning)
        stopped = _take(GRADE, wave, None) or {}
        for warning in (*store_analysis(study), *alert_if_configured(study)):
            progress.note(warning)
    return grader_run(wave, spec.name, stopped.get(spec.name, ""))


def _verdicts(study: Study) -> tuple[Entry, ...] | None:
    stored = None if study.design.rating.raters_per_response else latest(study)
    return None if stored is None or stored.stale else tuple(stored.document["automatic_verdicts"])


def _take(step: Step, wave: Wave, window_end: datetime | None) -> dict[str, str] | None:
    """Returns, by model name, why a model was stopped, or None where no call was due."""
    deadline, stopped = window_end if step.in_window else None, None
    jobs = step.jobs(wave) if deadline or not step.in_window else []
    with Progress() as progress:
        if calls := sum(job.units.filter(status__in=UNFINISHED).count() for job in jobs):
            doing = step.doing.format(counted(calls, step.noun))
            until = f", until {minute(deadline)} UTC at the latest" if deadline else ""
            progress.note(f"{wave.title}: {doing}{until}.")
            stopped = run_jobs(jobs, progress, deadline)
    for warning in step.then(wave, bool(calls)):
        progress.note(warning)
    return stopped


def _tallies(wave: Wave, problems: dict[str, str]) -> tuple[ModelTally, ...]:
    failed = wave.responses.filter(status=Response.Status.FAILED)
    errors = {
        name: f"For prompt {prompt}: {error}"
        for name, prompt, error in failed.values_list("model__name", "prompt__key", "error")
    }
    counts = wave.responses.values_list("model__name").annotate(
        collected=Count("pk", filter=Q(status=Response.Status.DONE)),
        missing=Count("pk", filter=Q(status__in=UNFINISHED)),
    )
    return tuple(
        ModelTally(name, collected, missing, problems.get(name) or errors.get(name, ""))
        for name, collected, missing in counts.order_by("model__name")
    )
