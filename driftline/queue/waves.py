"""A queued wave: two tasks for each step, one for its calls and one for what follows them."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone
from procrastinate.contrib.django import app
from procrastinate.types import TimeDeltaParams

from driftline.queue import BETWEEN
from driftline.queue.jobs import join_run, log, queue_calls, unfinished_jobs
from driftline.runs.steps import STEPS, Step
from evaluation.common.errors import UserError
from evaluation.common.text import counted
from evaluation.models import Study, Wave
from evaluation.running.job import UNFINISHED
from evaluation.storage.locks import lock, only_run
from evaluation.waves.scheduling import plan_due_wave

LOOK_AGAIN = TimeDeltaParams(seconds=2)


def queue_wave(study: Study, week: int | None = None) -> str:
    """Plan the wave that is due and hand it to the workers. Returns what to tell the lead."""
    with only_run("run_wave", study.name), transaction.atomic():
        due = plan_due_wave(study, timezone.now(), week)
        if (wave := due.wave) is None:
            return due.reason
        if unfinished_jobs(args__wave=wave.pk):
            queued = f"{wave.title} is in the queue already. It moves on while workers run."
            transaction.set_rollback(True)  # last, since naming a wave takes a query
            return queued
        calls = _queue(STEPS[0], wave, due.deadline.isoformat() if due.deadline else None)
    if due.blocked:
        raise UserError(due.reason)
    return due.reason or f"{wave.title}: queued {counted(calls, STEPS[0].noun)}."


@transaction.atomic
def _queue(step: Step, wave: Wave, until: str | None) -> int:
    calls = 0
    if until or not step.in_window:
        calls = queue_calls(app.tasks[step.name], step.jobs(wave), wave=wave.pk, until=until)
    app.tasks[step.then_name].defer(wave=wave.pk, until=until)
    return calls


def _register(step: Step, following: Step | None) -> None:
    def deadline(until: str | None) -> datetime | None:
        return datetime.fromisoformat(until) if until and step.in_window else None

    @app.task(name=step.name)
    def call(wave: int, models: list[str], until: str | None = None) -> None:
        study = Wave.objects.values_list("study__name", flat=True).get(pk=wave)
        with lock("worker", study, shared=True):  # no amendment once the settings are read
            join_run(step.jobs(Wave.objects.get(pk=wave)), models, deadline(until))

    @app.task(name=step.then_name, queue=BETWEEN)
    def then(wave: int, until: str | None = None) -> None:
        row, end = Wave.objects.get(pk=wave), deadline(until)
        # Once the window is over, a job that nobody took must not keep the raters waiting.
        only = {"status": "doing"} if end and timezone.now() >= end else {}
        with lock("run_wave", row.study.name, wait=False) as held:
            if not held or unfinished_jobs(task_name=step.name, args__wave=wave, **only):
                then.configure(schedule_in=LOOK_AGAIN).defer(wave=wave, until=until)
                return
            if lack := sum(j.units.filter(status__in=UNFINISHED).count() for j in step.jobs(row)):
                log.warning("%s lacks %s.", row, counted(lack, step.noun))
            for warning in step.then(row, until is not None):
                log.warning("%s", warning)
            if following:
                _queue(following, row, until)


for _step, _following in zip(STEPS, [*STEPS[1:], None], strict=True):
    _register(_step, _following)
