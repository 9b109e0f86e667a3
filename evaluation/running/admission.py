"""Whether a call may begin now: its claim, its money and its turn, all or none."""

import time
from collections.abc import Sequence

from django.db import transaction

from evaluation.design.model_specs import ModelSpec
from evaluation.design.remote_specs import RemoteSpec
from evaluation.providers import Completion
from evaluation.running.batch import Batch
from evaluation.running.claims import Claimant
from evaluation.running.costs import cost_of, reported_tokens, worst_case
from evaluation.running.job import Job
from evaluation.running.pacing import Pace

LOOK_AGAIN_SECONDS = 0.2


class Claimed(Exception):
    """Another run holds the units."""


class Capped(Exception):
    """The call can never fit under the spending cap. The message gives the remedy."""


class Admission:
    def __init__(self, job: Job, claimant: Claimant, others: Sequence[ModelSpec]) -> None:
        self._spec, self._budget, self._claimant = job.spec, job.budget, claimant
        self._pace = None
        self.not_before = 0.0  # on the monotonic clock
        if isinstance(job.spec, RemoteSpec):
            self._pace = Pace(job.spec, [*others, *job.neighbours])
        if job.budget:
            job.budget.open()

    def admit(self, batch: Batch, *, claim: bool) -> bool:
        """False where the call must wait until `not_before`. Raises Claimed or Capped."""
        request, charge, wait = batch.requests[0], batch.charge, 0.0
        amount = 0 if charge else cost_of(self._spec, worst_case(request))
        with transaction.atomic():
            if claim and not self._claimant.claim(batch.units):
                raise Claimed
            if self._budget and amount:
                charge = self._budget.reserve(amount, self._claimant.key)
                if not charge and self._budget.is_exhausted(amount):
                    raise Capped(self._budget.remedy(amount))
                wait = 0 if charge else LOOK_AGAIN_SECONDS
            if self._pace and not wait:
                wait = self._pace.take_turn(request)
            if wait:
                transaction.set_rollback(True)
                self.not_before = time.monotonic() + wait
                return False
        batch.charge = charge
        return True

    def settle(self, batch: Batch, answer: Completion | None = None) -> None:
        """An error costs nothing. A lost reply, or one without a count, keeps its worst case."""
        if self._budget and batch.charge:
            cost = batch.charge.amount if answer or batch.lost else 0
            if answer and (tokens := reported_tokens(answer.usage)):
                cost = cost_of(self._spec, tokens) or 0
            self._budget.settle(batch.charge, cost)
        batch.charge, batch.lost = None, False
