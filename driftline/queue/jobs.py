"""Queueing jobs by which workers join a run, and doing one."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from procrastinate.contrib.django.models import ProcrastinateJob
from procrastinate.tasks import Task

from driftline.queue import API, GPU
from evaluation.common.progress import Progress
from evaluation.models import Call
from evaluation.running.job import Job
from evaluation.running.runner import run_jobs

MOST_WORKERS = 32
log = logging.getLogger("driftline.worker")


def queue_calls(task: "Task[Any, Any, Any]", jobs: Sequence[Job], **arguments: Any) -> int:
    """One job for each local model, and many for the services. Returns how many units wait."""
    waiting = {}
    for job in jobs:
        job.units.filter(status=Call.Status.FAILED).update(status=Call.Status.PENDING)
        waiting[job.spec.name] = job.units.filter(status=Call.Status.PENDING).count()
    services = [job.spec.name for job in jobs if job.spec.provider != "local"]
    for name in waiting:
        if waiting[name] and name not in services:
            task.configure(queue=GPU).defer(models=[name], **arguments)
    for _ in range(min(MOST_WORKERS, sum(waiting[name] for name in services))):
        task.configure(queue=API).defer(models=list(services), **arguments)
    return sum(waiting.values())


def join_run(jobs: Iterable[Job], models: list[str], deadline: datetime | None = None) -> None:
    """Failed units wait for the next --queue, or every worker would ask them again."""
    pending = [
        replace(job, units=job.units.filter(status=Call.Status.PENDING))
        for job in jobs
        if job.spec.name in models
    ]
    with Progress() as progress:
        for name, problem in run_jobs(pending, progress, deadline).items():
            log.warning("%s: %s", name, problem)


def unfinished_jobs(**only: object) -> int:
    return ProcrastinateJob._default_manager.filter(status__in=("todo", "doing"), **only).count()
