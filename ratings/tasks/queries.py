"""Where a rater stands: the front of their queue, what lies behind them, and their pace."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from statistics import fmean
from typing import Any
from uuid import UUID

from django.db.models import BigIntegerField, Count, DateTimeField, QuerySet, UUIDField
from django.utils import timezone

from evaluation.models import Wave
from ratings.blinding import COLUMNS
from ratings.models import Rater, Task
from ratings.prepared import Prepared, Slot

FINISHED = (Task.State.RATED, Task.State.DECLINED)
RECENT_TASKS = 20
FEWEST_FOR_A_PACE = 3
BREAK_SECONDS = 600  # a longer stay on one task is a break, and no part of the pace


@dataclass(frozen=True)
class Progress:
    """Your tasks in all that is open for rating. The time is null until you have a pace."""

    done: int
    left: int
    seconds_left: int | None


def take_next(rater: Rater) -> Task | None:
    """The front of the queue, marked as shown so that its seat stays with this rater."""
    task = _front.first(rater=rater.pk)
    if task and task.shown_at is None:
        task.shown_at = timezone.now()
        task.save(update_fields=["shown_at"])
    return task


def lock(rater: Rater, task_id: UUID) -> Task:
    """Hold a task until the transaction ends. Raises Task.DoesNotExist if it is another's."""
    if task := _locked.first(rater=rater.pk, id=task_id):
        return task
    raise Task.DoesNotExist


def finished_before(rater: Rater, moment: datetime | None) -> str | None:
    """The id of the last finished task that was shown before `moment` and can still be revised."""
    found = _last_finished.first(rater=rater.pk, before=moment or timezone.now())
    return str(found) if found else None


def progress(rater: Rater) -> Progress:
    counts: Counter[str] = Counter()
    for _, state, number in _counts(rater=rater.pk, study=rater.study_id):
        counts[state] += number
    left, pace = counts[Task.State.OPEN], _seconds_per_task(rater)
    done = sum(counts[state] for state in FINISHED)
    return Progress(done, left, None if pace is None else round(left * pace))


def _seconds_per_task(rater: Rater) -> float | None:
    moments = _recently_shown(rater=rater.pk)
    stays = [(later - earlier).total_seconds() for later, earlier in pairwise(moments)]
    working = [seconds for seconds in stays if seconds <= BREAK_SECONDS]
    return fmean(working) if len(working) >= FEWEST_FOR_A_PACE else None


def _own_tasks() -> QuerySet[Task]:
    return Task.objects.filter(rater=Slot("rater", BigIntegerField()))


@Prepared
def _front() -> QuerySet[Task]:
    queue = _own_tasks().filter(state=Task.State.OPEN, wave__frozen_at=None).order_by("position")
    return queue.select_related("wave", "response__prompt").only("shown_at", *COLUMNS)[:1]


@Prepared
def _last_finished() -> QuerySet[Task, UUID]:
    finished = _own_tasks().filter(state__in=FINISHED, wave__frozen_at=None)
    earlier = finished.filter(shown_at__lt=Slot("before", DateTimeField()))
    return earlier.order_by("-shown_at").values_list("public_id", flat=True)[:1]


@Prepared
def _counts() -> QuerySet[Task, Any]:
    waves = Wave.objects.filter(study=Slot("study", BigIntegerField()), frozen_at=None)
    # Grouped in the order of the rater_progress index, which then answers alone.
    return _own_tasks().filter(wave__in=waves).values_list("wave", "state").annotate(Count("pk"))


@Prepared
def _recently_shown() -> QuerySet[Task, Any]:
    shown = _own_tasks().filter(shown_at__isnull=False).order_by("-shown_at")
    return shown.values_list("shown_at", flat=True)[: RECENT_TASKS + 1]


@Prepared
def _locked() -> QuerySet[Task]:
    # Locks the wave's row too, so that no rating slips in behind a freeze.
    task = _own_tasks().filter(public_id=Slot("id", UUIDField()))
    return task.select_for_update().select_related("wave")
