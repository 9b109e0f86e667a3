"""A queued wave: responses, then scores and opening, then verdicts, then alerts."""

from collections.abc import Iterable
from datetime import datetime

from django.db import transaction
from django.utils import timezone
from procrastinate.contrib.django import app
from procrastinate.types import TimeDeltaParams

from analysis.stored.updating import alert_if_configured
from driftline.queue import BETWEEN
from driftline.queue.jobs import log, offer_seats, take_seat, unfinished_jobs
from driftline.runs.weekly import open_collected_waves
from evaluation.common.text import counted
from evaluation.judge.asking import judge_jobs, read_replies
from evaluation.judge.identity import changes_of_judge, judge_under_study
from evaluation.judge.planning import plan_judging
from evaluation.models import Study, Wave
from evaluation.signals import look_up_shutdowns
from evaluation.storage.locks import lock, only_run
from evaluation.waves.assessment import assess_study
from evaluation.waves.collecting import missing_responses, response_jobs
from evaluation.waves.scheduling import take_turn

LOOK_AGAIN = TimeDeltaParams(seconds=2)


def queue_wave(study: Study, week: int | None = None) -> str:
    """Plan the wave that is due and hand it to the workers. Returns what to tell the lead."""
    with only_run("run_wave", study.name), transaction.atomic():
        turn = take_turn(study, timezone.now(), week)
        if (wave := turn.wave) is None:
            return turn.reason
        if unfinished_jobs(args__wave=wave.pk):
            transaction.set_rollback(True)
            return f"Week {wave.number} is in the queue already. It moves on while workers run."
        said, until = turn.reason, (turn.deadline or timezone.now()).isoformat()
        if turn.deadline:
            units = offer_seats(collect, response_jobs(wave), wave=wave.pk, until=until)
            said = f"Week {wave.number}: queued {counted(units, 'response')}."
        after_responses.defer(wave=wave.pk, until=until)
    return said


@app.task(name="collect")
def collect(wave: int, models: list[str], until: str) -> None:
    take_seat(response_jobs(Wave.objects.get(pk=wave)), models, datetime.fromisoformat(until))


@app.task(name="after_responses", queue=BETWEEN)
def after_responses(wave: int, until: str) -> None:
    row = Wave.objects.get(pk=wave)
    # Once the window is over, a seat that nobody took must not keep the raters waiting.
    seats = {} if timezone.now() < datetime.fromisoformat(until) else {"status": "doing"}
    with lock("run_wave", row.study.name, wait=False) as held:
        if not held or unfinished_jobs(task_name=collect.name, args__wave=wave, **seats):
            after_responses.configure(schedule_in=LOOK_AGAIN).defer(wave=wave, until=until)
            return
        look_up_shutdowns(row)
        try:
            _warn(assess_study(row.study))
        finally:
            open_collected_waves(row.study)
        missing = missing_responses(row).count()
        log.info("%s is collected, with %s missing.", row, counted(missing, "response"))
        if row.study.design.judge:
            plan_judging(row)
            _warn(judge_under_study(row.study))
        with transaction.atomic():
            offer_seats(judge, judge_jobs(row), wave=wave)
            after_verdicts.defer(wave=wave)


@app.task(name="judge")
def judge(wave: int, models: list[str]) -> None:
    take_seat(judge_jobs(Wave.objects.get(pk=wave)), models)


@app.task(name="after_verdicts", queue=BETWEEN)
def after_verdicts(wave: int) -> None:
    if unfinished_jobs(task_name=judge.name, args__wave=wave):
        after_verdicts.configure(schedule_in=LOOK_AGAIN).defer(wave=wave)
        return
    row = Wave.objects.get(pk=wave)
    read_replies(row.study)
    if spec := row.study.design.judge:
        _warn(changes_of_judge(row, spec.name))
    _warn(alert_if_configured(row.study))


def _warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        log.warning("%s", warning)
