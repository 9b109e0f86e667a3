"""The weekly run: collect the wave that is due, score and judge it, and open it for rating."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Q
from django.utils import timezone

from evaluation.common.progress import Progress
from evaluation.common.text import counted
from evaluation.judge import JudgeRun, judge_wave
from evaluation.models import Response, Study, Wave
from evaluation.running.job import UNFINISHED
from evaluation.signals import look_up_shutdowns
from evaluation.storage.locks import only_run
from evaluation.waves.assessment import assess_study
from evaluation.waves.collecting import collect_wave, missing_responses
from evaluation.waves.scheduling import take_turn
from ratings.assignment.assigning import open_for_rating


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

    @property
    def collected(self) -> int:
        return sum(model.collected for model in self.models)

    @property
    def missing(self) -> int:
        return sum(model.missing for model in self.models)


def run_wave(study: Study, week: int | None = None) -> WaveRun:
    """Start or resume a wave. A model that fails is reported in the result, and raises nothing."""
    with only_run("run_wave", study.name):
        turn = take_turn(study, timezone.now(), week)
        wave = turn.wave
        problems = _collect(wave, turn.deadline) if wave and turn.deadline else {}
        try:
            for warning in assess_study(study):
                Progress().note(warning)
            judging = judge_wave(wave) if wave else None
        finally:  # raters need neither scores nor the judge, whatever becomes of those
            open_collected_waves(study)
    if wave is None:
        return WaveRun(None, idle_reason=turn.reason)
    wave.refresh_from_db()
    return WaveRun(wave, _tallies(wave, problems), turn.reason, judging)


def _collect(wave: Wave, deadline: datetime) -> dict[str, str]:
    with Progress() as progress:
        calls = counted(missing_responses(wave).count(), "response")
        progress.note(
            f"Week {wave.number}: collecting {calls}, "
            f"until {deadline:%Y-%m-%d %H:%M} UTC at the latest."
        )
        problems = collect_wave(wave, progress, deadline)
    look_up_shutdowns(wave)
    return problems


def open_collected_waves(study: Study) -> None:
    """Earlier ones too: a run may have been killed between collecting and opening."""
    for wave in study.waves.weekly().filter(imported=False, frozen_at=None):
        if wave.responses.rateable().exists():
            open_for_rating(wave)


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
