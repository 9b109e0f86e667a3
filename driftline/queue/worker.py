"""Taking jobs from the queue, one at a time.

Procrastinate's own worker would run a job on another thread, where no signal can end a local batch,
and would stop when the database restarts. This loop uses its job manager instead.
"""

import json
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import TypeVar

from asgiref.sync import async_to_sync
from django.db import InterfaceError, OperationalError, connection
from django.utils import timezone
from procrastinate.contrib.django import app
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job, Status

from driftline.queue import BETWEEN, audits, waves  # noqa: F401  (they register the tasks)
from driftline.queue.jobs import log, unfinished_jobs
from evaluation.common.interrupts import held_signal
from evaluation.storage.versions import prepare_database

T = TypeVar("T")

BEAT_SECONDS, STALLED_SECONDS = 2, 15
POLL_SECONDS, RECONNECT_SECONDS = 0.25, 2
MOST_ATTEMPTS = 10  # or a job that kills its worker would go round for ever
_DATABASE_LOST = (OperationalError, InterfaceError, ConnectorException)


def work(queues: list[str], *, until_idle: bool = False) -> None:
    while True:
        try:
            prepare_database()  # another machine may have upgraded it while it was away
            with _registered() as worker:
                _take_jobs(worker, [*queues, BETWEEN], until_idle)
            return
        except _DATABASE_LOST as error:
            cause = str(error.__cause__ or error).partition("\n")[0]
            log.warning("Lost the database (%s). Trying again in %d s.", cause, RECONNECT_SECONDS)
            connection.close()
            time.sleep(RECONNECT_SECONDS)


def _take_jobs(worker: int, queues: list[str], until_idle: bool) -> None:
    while True:
        _requeue_stalled()
        if job := _await(app.job_manager.fetch_job, queues, worker):
            _run(_decoded(job))
        elif until_idle and not unfinished_jobs(queue_name__in=queues):
            return
        else:
            time.sleep(POLL_SECONDS)


def _run(job: Job) -> None:
    """An interrupt or a lost database leaves the job unfinished, to be found stalled."""
    try:
        app.tasks[job.task_name](**job.task_kwargs)
        status = Status.SUCCEEDED
    except _DATABASE_LOST:
        raise
    except Exception:
        log.exception("%s failed. What it stored is kept; --queue resumes it.", job.call_string)
        status = Status.FAILED
    _await(app.job_manager.finish_job, job, status, delete_job=True)


def _requeue_stalled() -> None:
    manager = app.job_manager
    stalled = _await(manager.get_stalled_jobs, seconds_since_heartbeat=STALLED_SECONDS)
    for job in map(_decoded, stalled):
        with suppress(ConnectorException):  # another worker was quicker
            if job.attempts < MOST_ATTEMPTS:
                _await(manager.retry_job, job, retry_at=timezone.now())
                log.info("Put %s back in the queue: its worker is gone.", job.call_string)
            else:
                _await(manager.finish_job, job, Status.FAILED, delete_job=True)
                log.error("Gave up on %s: its worker died each time.", job.call_string)


def _await(call: Callable[..., Awaitable[T]], *arguments: object, **named: object) -> T:
    """A signal waits for the call: raised inside it, it would break every later one."""
    with held_signal():
        return async_to_sync(call)(*arguments, **named)


def _decoded(job: Job) -> Job:
    """Django's connection hands JSON over as text."""
    return job.evolve(task_kwargs=json.loads(str(job.task_kwargs)))


@contextmanager
def _registered() -> Iterator[int]:
    worker, done = _await(app.job_manager.register_worker), Event()

    def keep_beating() -> None:
        while not done.wait(BEAT_SECONDS):
            try:
                _await(app.job_manager.update_heartbeat, worker)
            except _DATABASE_LOST:
                connection.close()
        connection.close()

    Thread(target=keep_beating, daemon=True).start()
    try:
        yield worker
    finally:
        done.set()
        with suppress(*_DATABASE_LOST):
            _await(app.job_manager.unregister_worker, worker)
