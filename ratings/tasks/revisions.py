"""Keeping what a rater says of a task or a pair. Nothing is overwritten, or stored twice."""

from typing import Any

from django.utils import timezone

from ratings.models import PairTask, Task


class RatingClosedError(Exception):
    """The task takes no more scores. The message is for the rater."""


def current(task: Task | PairTask) -> Any:
    """The task's latest Rating or Preference, or None while it is unfinished."""
    finished = task.state in (Task.State.RATED, Task.State.DECLINED)
    return task.ratings.get(revision=task.revision) if finished else None


def store(task: Task | PairTask, reason: str = "", **answer: Any) -> bool:
    """Add a revision, which with a reason is "cannot rate". False if it says so already."""
    fields = {**answer, "declined_reason": reason}
    saved = current(task)
    if saved and all(getattr(saved, name) == value for name, value in fields.items()):
        return False
    now = timezone.now()
    seconds = (now - task.shown_at).total_seconds() if task.shown_at and not task.revision else None
    task.state = Task.State.DECLINED if reason else Task.State.RATED
    task.revision += 1
    task.save(update_fields=["state", "revision"])
    task.ratings.create(revision=task.revision, seconds=seconds, created_at=now, **fields)
    return True


def store_comment(task: Task | PairTask, text: str | None) -> None:
    if text:
        task.comments.get_or_create(text=text)


def comments_on(task: Task | PairTask) -> list[str]:
    return list(task.comments.order_by("pk").values_list("text", flat=True))
