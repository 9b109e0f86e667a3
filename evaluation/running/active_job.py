"""A job while it runs: what is left to ask, and storing what comes back."""

import time
from collections import defaultdict, deque
from contextlib import ExitStack, closing
from datetime import datetime
from itertools import islice
from queue import SimpleQueue
from threading import Event

from django.db import transaction
from django.utils import timezone

from evaluation.common.progress import Progress
from evaluation.models import Call
from evaluation.providers import Completion, Failure, ModelUnavailable, open_provider
from evaluation.running.admission import LOOK_AGAIN_SECONDS, Admission, Capped, Claimed
from evaluation.running.batch import Batch
from evaluation.running.job import UNFINISHED, Job
from evaluation.running.units import UnitReader, Waiting, fill_unit

LOOK_AHEAD = 40
READ_AHEAD = 16  # a service's calls, whose texts are in memory before their turn
FAILURES_IN_A_ROW = 8  # after so many calls have used up their attempts, the service is down


class ActiveJob:
    def __init__(
        self, job: Job, admission: Admission, progress: Progress, deadline: datetime | None
    ) -> None:
        self.job, self.admission, self.progress, self.deadline = job, admission, progress, deadline
        self.service = None if job.spec.provider == "local" else job.spec.address
        # Pending before failed, so that prompts which always fail cannot hold up the rest.
        self._unfinished = job.units.filter(status__in=UNFINISHED).order_by("-status", "position")
        self.queue = deque(
            [Waiting(*row)] for row in self._unfinished.values_list(*Waiting._fields)
        )
        self._reader = UnitReader(self._unfinished, READ_AHEAD if self.service else 1)
        self._elsewhere: list[list[Waiting]] = []  # claimed by another run, which may die
        self._is_shared = self._is_looking_again = False
        self.stop = Event()
        self.problem = ""
        self.open_calls = self._failures_in_a_row = 0
        if self.queue:
            progress.add(job.spec.name, len(self.queue))

    def open(self, resources: ExitStack) -> None:
        if self.is_stopped():
            return
        if not self.service:
            verb = "loading" if self.job.pinned else "fetching and loading"
            self.progress.note(f"{self.job.spec.name}: {verb} {self.job.spec.model}")
        try:
            self.provider = open_provider(self.job.spec, self.job.pinned)
            resources.enter_context(closing(self.provider))
            resources.callback(self.stop.set)
            if not self.service:
                self._form_batches()
        except ModelUnavailable as error:
            self.halt(str(error))
            return
        for name, was in self.job.pinned.items():
            if (now := self.provider.pinned.get(name, was)) != was:
                self.progress.note(f"{self.job.spec.name}: {name} was {was} and is now {now}.")

    def _form_batches(self) -> None:
        groups: dict[str, list[Call]] = defaultdict(list)
        for unit in self._unfinished.all():
            groups[self.job.batch_of(unit)].append(unit)
        self.queue = deque(
            [Waiting(units[n].pk, units[n].position, units[n].attempts) for n in batch]
            for units in groups.values()
            for batch in self.provider.batches(list(map(self.job.request, units)))
        )

    def is_stopped(self) -> bool:
        if self.deadline and timezone.now() > self.deadline:
            self.stop.set()
        return self.stop.is_set()

    def has_work(self) -> bool:
        return not self.is_stopped() and bool(self.queue)

    def halt(self, problem: str) -> None:
        if not self.problem:
            self.problem = problem
            self.progress.note(f"{self.job.spec.name}: stopped.")
        self.stop.set()

    def next_batch(self, reports: SimpleQueue[Batch]) -> Batch | None:
        """Claim the next batch. None where it must wait, or another run has seen to it."""
        if self._is_shared and self.service and not self._is_looking_again:
            self._pass_over_taken()
        waiting = self.queue[0]
        attempts = {each.pk: each.attempts for each in waiting}
        stored = self._reader.first_of(self.queue)
        # More attempts than at the start: it has just failed in another run.
        units = [
            stored[pk] for pk, n in attempts.items() if pk in stored and stored[pk].attempts == n
        ]
        requests = [self.job.request(unit) for unit in units]
        batch = Batch(self.provider, self.stop, units, requests, reports)
        try:
            if units and not self._admit(batch, claim=True):
                return None
        except Claimed:
            self._elsewhere.append(waiting)
            units, self._is_shared = [], True
        else:
            if len(units) < len(waiting):
                answered = len(waiting) - len(stored)
                self.progress.advance(self.job.spec.name, answered, len(stored) - len(units))
        self.queue.popleft()
        if not self.queue and self._elsewhere:
            self.queue, self._elsewhere = deque(self._elsewhere), []
            self._reader.forget()
            self._is_looking_again = True
            self.admission.not_before = time.monotonic() + LOOK_AGAIN_SECONDS
        self.open_calls += bool(units)
        return batch if units else None

    def _pass_over_taken(self) -> None:
        """In one query. Trying each would cost every worker as much as all the calls."""
        ahead = [each.pk for (each,) in islice(self.queue, LOOK_AHEAD)][:-1]
        holders = dict(self._unfinished.filter(pk__in=ahead).values_list("pk", "claimed_by"))
        for pk in ahead:
            if pk not in holders:
                self.progress.advance(self.job.spec.name, len(self.queue.popleft()), 0)
            elif holders[pk]:
                self._elsewhere.append(self.queue.popleft())
            else:
                return

    def clear_retry(self, batch: Batch) -> bool:
        """Let a batch go on, to another attempt or to its end. False where it must wait."""
        if batch.lost:
            with transaction.atomic():
                self.admission.settle(batch)
        due = not self.is_stopped() and time.monotonic() >= self.admission.not_before
        if (due and self._admit(batch, claim=False)) or self.stop.is_set():
            batch.cleared.set()
            return True
        return False

    def _admit(self, batch: Batch, *, claim: bool) -> bool:
        try:
            return self.admission.admit(batch, claim=claim)
        except Capped as error:
            self.halt(str(error))
            return False

    def record(self, batch: Batch, outcomes: list[Completion | Failure] | Exception) -> None:
        self.open_calls -= 1
        if isinstance(outcomes, ModelUnavailable):
            self.halt(str(outcomes))
            outcomes = [Failure(str(outcomes))] * len(batch.units)
        elif isinstance(outcomes, Exception):
            raise outcomes
        paid_for = outcomes[0] if isinstance(outcomes[0], Completion) else None
        outcomes = [self._in_time(outcome) for outcome in outcomes]
        answered = sum(isinstance(outcome, Completion) for outcome in outcomes)
        with transaction.atomic():
            for unit, outcome in zip(batch.units, outcomes, strict=True):
                fill_unit(unit, outcome)
            self.admission.settle(batch, paid_for)
            if answered and self.provider.pinned != self.job.pinned:
                self.job.pinned = self.provider.pinned
                self.job.save_pins(self.job.pinned)
        self.progress.advance(self.job.spec.name, answered, len(outcomes) - answered)
        self._watch_for_outage(outcomes[-1])

    def _in_time(self, outcome: Completion | Failure) -> Completion | Failure:
        if isinstance(outcome, Completion) and self.deadline and outcome.called_at > self.deadline:
            return Failure("Asked after the window had ended.", outcome.attempts)
        return outcome

    def _watch_for_outage(self, outcome: Completion | Failure) -> None:
        if not (isinstance(outcome, Failure) and outcome.transient):
            self._failures_in_a_row = 0
            return
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= FAILURES_IN_A_ROW and self.has_work():
            key = getattr(self.job.spec, "ADDRESS_KEY", "model")
            self.halt(
                f"The service seems to be down. Check it, and `{key}` in the study file. "
                f"({outcome.error})"
            )
