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
from threading import Thread

from evaluation.common.interrupts import held_signal, interruptible
from evaluation.common.progress import Progress
from evaluation.common.text import counted
from evaluation.running.active_job import Lane
from evaluation.running.admission import Admission
from evaluation.running.batch import Flight
from evaluation.running.claims import Claimant
from evaluation.running.job import Job

GRACE_SECONDS = 10  # for calls in flight after an interrupt: they are paid for
LONGEST_NAP_SECONDS = 0.2


def run_jobs(
    jobs: Iterable[Job], progress: Progress, deadline: datetime | None = None
) -> dict[str, str]:
    """Fill the unfinished units, asking nothing after the deadline.

    Services run side by side, then local models one at a time. Units that another run holds are
    waited for, and taken over if it dies. Returns, by model name, why a model was stopped.
    """
    jobs, claimant = list(jobs), Claimant()
    specs = [job.spec for job in jobs]
    lanes = [Lane(job, Admission(job, claimant, specs), progress, deadline) for job in jobs]
    services = [lane for lane in lanes if lane.queue and lane.service]
    local = [[lane] for lane in lanes if lane.queue and not lane.service]
    for group in filter(None, [services, *local]):
        with ExitStack() as resources:
            for lane in group:
                lane.open(resources)
            with claimant:
                _Dispatcher(group, claimant, progress).run()
    return {lane.job.spec.name: lane.problem for lane in lanes if lane.problem}


class _Dispatcher:
    def __init__(self, lanes: list[Lane], claimant: Claimant, progress: Progress) -> None:
        self.lanes, self.claimant, self.progress = lanes, claimant, progress
        self.reports: SimpleQueue[Flight] = SimpleQueue()
        self.flights: set[Flight] = set()
        self.retries: list[Flight] = []
        self.give_up_at = math.inf

    def run(self) -> None:
        try:
            with held_signal() as signal:
                while self._is_busy():
                    self.claimant.beat()
                    if signal.received:
                        self._wind_down()
                    self.retries = [f for f in self.retries if not f.lane.clear_retry(f)]
                    self._receive(0 if self._start_one() else self._nap())
        finally:
            for lane in self.lanes:
                lane.stop.set()
            for flight in self.flights:
                flight.cleared.set()

    def _is_busy(self) -> bool:
        working = bool(self.flights) or any(lane.has_work() for lane in self.lanes)
        return working and time.monotonic() < self.give_up_at

    def _wind_down(self) -> None:
        if self.give_up_at < math.inf:
            return
        self.give_up_at = time.monotonic() + GRACE_SECONDS
        for lane in self.lanes:
            lane.stop.set()
        if self.flights:
            calls = counted(len(self.flights), "call")
            self.progress.note(
                f"Stopping: waiting up to {GRACE_SECONDS} s for {calls} in flight. "
                "Interrupt again to stop now."
            )

    def _start_one(self) -> bool:
        """Try the unit that is first in the seeded order. False where no lane is ready."""
        ready = [lane for lane in self.lanes if lane.has_work() and self._has_room(lane)]
        lane = min(ready, key=lambda lane: lane.queue[0][0].position, default=None)
        if lane and (flight := lane.next_flight(self.reports)):
            self.flights.add(flight)
            if lane.service:  # a daemon, so that the process need not wait for a slow service
                Thread(target=flight.fly, daemon=True).start()
            else:  # on this thread, where a signal can end a batch that takes minutes
                with interruptible(), self.claimant.beating():
                    flight.fly()
        return lane is not None

    def _has_room(self, lane: Lane) -> bool:
        sharing = [other for other in self.lanes if other.service == lane.service]
        limit = max(
            other.provider.concurrency for other in sharing if other.has_work() or other is lane
        )
        return (
            time.monotonic() >= lane.admission.not_before
            and lane.in_flight < lane.provider.concurrency
            and sum(other.in_flight for other in sharing) < limit
        )

    def _nap(self) -> float:
        now = time.monotonic()
        waits = [lane.admission.not_before - now for lane in self.lanes]
        return min([LONGEST_NAP_SECONDS, *(wait for wait in waits if wait > 0)])

    def _receive(self, timeout: float) -> None:
        if not self._is_busy():
            return
        try:
            flight = self.reports.get(timeout=timeout)
        except Empty:
            return
        if flight.outcomes is None:
            self.retries.append(flight)
        else:
            self.flights.remove(flight)
            flight.lane.record(flight, flight.outcomes)
