"""Filling planned calls of any kind: responses, verdicts, audit items.

Threads only wait for services. The calling thread does the database work, between calls. Claims,
rate limits and spending are in the database, so any number of runs may share units and services.
"""

import math
import time
from collections.abc import Iterable
from contextlib import ExitStack
from datetime import datetime
from queue import Empty, SimpleQueue

from evaluation.common.interrupts import held_signal, interruptible
from evaluation.common.progress import Progress
from evaluation.common.text import counted
from evaluation.common.threads import DaemonThreads
from evaluation.running.active_job import ActiveJob
from evaluation.running.admission import Admission
from evaluation.running.batch import Batch
from evaluation.running.claims import Claimant
from evaluation.running.job import Job
from evaluation.storage.waiting import waiting_for_writers

GRACE_SECONDS = 10  # for calls under way after an interrupt: they are paid for
LONGEST_PAUSE_SECONDS = 0.2


def run_jobs(
    jobs: Iterable[Job], progress: Progress, deadline: datetime | None = None
) -> dict[str, str]:
    """Fill the unfinished units, asking nothing after the deadline.

    Services run side by side, then local models one at a time. Units that another run holds are
    waited for, and taken over if it dies. Returns, by model name, why a model was stopped.
    """
    jobs, claimant = list(jobs), Claimant()
    specs = [job.spec for job in jobs]
    active_jobs = [
        ActiveJob(job, Admission(job, claimant, specs), progress, deadline) for job in jobs
    ]
    services = [active for active in active_jobs if active.queue and active.service]
    local = [[active] for active in active_jobs if active.queue and not active.service]
    for group in filter(None, [services, *local]):
        # Giving up on a locked database would drop answers that are paid for.
        with waiting_for_writers(progress.note), ExitStack() as resources:
            for active in group:
                active.open(resources)
            with claimant:
                _Dispatcher(group, claimant, progress).run()
    return {active.job.spec.name: active.problem for active in active_jobs if active.problem}


class _Dispatcher:
    def __init__(
        self, active_jobs: list[ActiveJob], claimant: Claimant, progress: Progress
    ) -> None:
        self.active_jobs, self.claimant, self.progress = active_jobs, claimant, progress
        self.reports: SimpleQueue[Batch] = SimpleQueue()
        self.batches: dict[Batch, ActiveJob] = {}
        self.retries: list[Batch] = []
        self.threads = DaemonThreads()
        self.give_up_at = math.inf

    def run(self) -> None:
        try:
            with held_signal() as signal:
                while self._is_busy():
                    self.claimant.beat()
                    if signal.received:
                        self._begin_stopping()
                    self.retries = [b for b in self.retries if not self.batches[b].clear_retry(b)]
                    self._receive(0 if self._start_one() else self._pause())
        finally:
            for active in self.active_jobs:
                active.stop.set()
            for batch in self.batches:
                batch.cleared.set()

    def _is_busy(self) -> bool:
        working = bool(self.batches) or any(active.has_work() for active in self.active_jobs)
        return working and time.monotonic() < self.give_up_at

    def _begin_stopping(self) -> None:
        if self.give_up_at < math.inf:
            return
        self.give_up_at = time.monotonic() + GRACE_SECONDS
        for active in self.active_jobs:
            active.stop.set()
        if self.batches:
            calls = counted(len(self.batches), "call")
            self.progress.note(
                f"Stopping: waiting up to {GRACE_SECONDS} s for {calls} in flight. "
                "Interrupt again to stop now."
            )

    def _start_one(self) -> bool:
        """Try the unit that is first in the seeded order. False where no job is ready."""
        ready = [
            active for active in self.active_jobs if active.has_work() and self._has_room(active)
        ]
        active = min(ready, key=lambda active: active.queue[0][0].position, default=None)
        if active and (batch := active.next_batch(self.reports)):
            self.batches[batch] = active
            if active.service:  # a daemon, so that the process need not wait for a slow service
                self.threads.start(batch.ask)
            else:  # on this thread, where a signal can end a batch that takes minutes
                with interruptible(), self.claimant.beating():
                    batch.ask()
        return active is not None

    def _has_room(self, active: ActiveJob) -> bool:
        sharing = [other for other in self.active_jobs if other.service == active.service]
        limit = max(
            other.provider.concurrency for other in sharing if other.has_work() or other is active
        )
        return (
            time.monotonic() >= active.admission.not_before
            and active.open_calls < active.provider.concurrency
            and sum(other.open_calls for other in sharing) < limit
        )

    def _pause(self) -> float:
        now = time.monotonic()
        waits = [active.admission.not_before - now for active in self.active_jobs]
        return min([LONGEST_PAUSE_SECONDS, *(wait for wait in waits if wait > 0)])

    def _receive(self, timeout: float) -> None:
        if not self._is_busy():
            return
        try:
            batch = self.reports.get(timeout=timeout)
        except Empty:
            return
        if batch.outcomes is None:
            self.retries.append(batch)
        else:
            self.batches.pop(batch).record(batch, batch.outcomes)
