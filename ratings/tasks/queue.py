"""A rater's queue: the task at its front, and the lock on the one that is being saved."""

from uuid import UUID

from django.db.models import F, QuerySet
from django.utils import timezone

from ratings.blinding import COLUMNS
from ratings.models import Rater, Task

# Positions are drawn from 0 up. Those below are for the task on screen, then for calibration.
ON_SCREEN = -(2**63)

# Every rating runs these, and building a query costs more than running it.
_OPEN = Task.objects.filter(state=Task.State.OPEN)
_QUEUED = (
    _OPEN.filter(wave__frozen_at=None)
    .order_by("position")
    .select_related("response__prompt")
    .only("shown_at", *COLUMNS)
)
# Locks the wave's row too, so that no rating slips in behind a freeze.
_LOCKED = (
    Task.objects.select_for_update()
    .select_related("wave")
    .only("rater", "response", "state", "revision", "shown_at", "wave__kind", "wave__frozen_at")
)


def has_tasks(rater: Rater) -> bool:
    return _QUEUED.filter(rater=rater.pk).exists()


def take_next(rater: Rater) -> Task | None:
    """The front of the queue, marked as shown so that its seat stays with this rater."""
    while (task := _QUEUED.filter(rater=rater.pk).first()) and task.shown_at is None:
        task.shown_at = timezone.now()
        # Its seat may have gone to another rater since it was read.
        if _OPEN.filter(pk=task.pk).update(shown_at=task.shown_at):
            break
    return task


def put_first(tasks: QuerySet[Task]) -> None:
    """Move tasks ahead of their raters' others, but behind the one on screen."""
    behind = tasks.filter(state=Task.State.OPEN, shown_at=None, position__gte=0)
    queues = Task.objects.filter(rater__in=behind.values("rater"), state=Task.State.OPEN)
    queues.filter(shown_at__isnull=False).update(position=ON_SCREEN)
    behind.update(position=-1 - F("position"))


def lock(rater: Rater, task_id: UUID) -> Task:
    """Hold a task until the transaction ends. Raises Task.DoesNotExist if it is another's."""
    return _LOCKED.get(rater=rater.pk, public_id=task_id)
