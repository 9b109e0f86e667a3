"""A rater's work: taking the next task, saving its scores, and going back to an earlier one."""

from dataclasses import dataclass
from uuid import UUID

from django.db import transaction

from evaluation.design import schema
from evaluation.models import Wave
from ratings.assignment import assigning, seats
from ratings.blinding import BlindTask, blind
from ratings.calibration.rounds import ends_a_set
from ratings.models import Rater, Task
from ratings.recruiting.progress import move_on_if_recruited
from ratings.tasks import queue, revisions
from ratings.tasks.notices import Notice, notices_for
from ratings.tasks.progress import Progress, progress_and_previous
from ratings.tasks.revisions import RatingClosedError


class InvalidScoresError(Exception):
    def __init__(self, problems: dict[str, list[str]]) -> None:
        super().__init__(problems)
        self.problems = problems


@dataclass(frozen=True)
class NextTask:
    """The task is null when none is left."""

    task: BlindTask | None
    progress: Progress
    previous: str | None
    notices: list[Notice]


@dataclass(frozen=True)
class OwnTask:
    """A task with what you last saved for it."""

    task: BlindTask
    scores: dict[str, int] | None
    declined_reason: str | None
    comments: list[str]
    progress: Progress
    previous: str | None


def next_task(rater: Rater) -> NextTask:
    """The front of the rater's queue, which stays there until it is rated."""
    with transaction.atomic():
        task = queue.take_next(rater)
    return _reply(rater, task, with_notices=True)


def own_task(rater: Rater, task_id: UUID) -> OwnTask:
    """A task to look at again. Raises Task.DoesNotExist if it is not this rater's."""
    tasks = Task.objects.select_related("wave", "response__prompt")
    task = tasks.get(public_id=task_id, rater=rater.pk)
    _require_open(task)
    saved = revisions.current(task)
    progress, previous = progress_and_previous(rater, task)
    return OwnTask(
        task=blind(task, rater.study),
        scores=saved.scores if saved and task.state == Task.State.RATED else None,
        declined_reason=saved.declined_reason if saved and not saved.scores else None,
        comments=revisions.comments_on(task),
        progress=progress,
        previous=previous,
    )


def rate(
    rater: Rater, task_id: UUID, scores: dict[str, object], comment: str | None = None
) -> NextTask:
    """Store scores, unless the task already has these, and hand out the next task.

    Raises Task.DoesNotExist if the task is not this rater's.
    """
    with transaction.atomic():
        task = _lock(rater, task_id)
        _check(scores, rater.study.design.rating)
        if task.state == Task.State.DECLINED:
            _take_seat_back(task)
        revisions.store(task, scores=scores)
        revisions.store_comment(task, comment)
        set_ended = _apply_calibration_gate(rater, task)
        following = queue.take_next(rater)
    return _reply(rater, following, with_notices=set_ended)


def decline(rater: Rater, task_id: UUID, reason: str, comment: str | None = None) -> NextTask:
    """Record "cannot rate", offer the response to another rater, and hand out the next task."""
    with transaction.atomic():
        task = _lock(rater, task_id)
        revisions.store(task, reason, scores={})
        revisions.store_comment(task, comment)
        assigning.offer_again(task)
        set_ended = _apply_calibration_gate(rater, task)
        following = queue.take_next(rater)
    return _reply(rater, following, with_notices=set_ended)


def add_comment(rater: Rater, task_id: UUID, comment: str) -> OwnTask:
    """Tell the lead something about a task, finished or not. Its scores stay as they are."""
    with transaction.atomic():
        revisions.store_comment(_lock(rater, task_id), comment)
    return own_task(rater, task_id)


def _apply_calibration_gate(rater: Rater, task: Task) -> bool:
    """After a rater's last calibration task, so that a pass brings weekly tasks in this reply."""
    if (ended := ends_a_set(task)) and not hasattr(rater, "participant"):
        assigning.seat_panel(rater.study)
    return ended


def _reply(rater: Rater, task: Task | None, with_notices: bool = False) -> NextTask:
    """Built after the commit, so that other raters do not wait for the rendering."""
    if task is None and move_on_if_recruited(rater):
        task = queue.take_next(rater)
    progress, previous = progress_and_previous(rater, task)
    return NextTask(
        task=blind(task, rater.study) if task else None,
        progress=progress,
        previous=previous,
        notices=notices_for(rater) if with_notices or not task else [],
    )


def _lock(rater: Rater, task_id: UUID) -> Task:
    task = queue.lock(rater, task_id)
    _require_open(task)
    return task


def _require_open(task: Task) -> None:
    if task.wave.frozen_at or task.state == Task.State.LEFT_OUT:
        raise RatingClosedError("Rating has ended for this task, so its scores cannot change.")
    if task.state == Task.State.WITHDRAWN:
        raise RatingClosedError("This task has gone to another rater.")


def _take_seat_back(task: Task) -> None:
    """Make room for a rater who had declined, unless their substitute has scored the response."""
    if task.wave.kind != Wave.Kind.WEEKLY:  # calibration has no substitutes
        return
    others = task.wave.tasks.filter(response=task.response_id)
    seated = others.filter(state__in=[Task.State.OPEN, Task.State.RATED])
    if seated.count() < assigning.seats_on(task.wave, task.response_id):
        return
    substitute = seated.filter(seat__isnull=False).order_by("seat").last()
    if substitute is None or substitute.state == Task.State.RATED:
        raise RatingClosedError("Another rater has scored this task in your place.")
    # One who has it on screen keeps it: a spare rating is better than a refused one.
    seats.withdraw(others.filter(pk=substitute.pk, shown_at=None))


def _check(scores: dict[str, object], rules: schema.Rating) -> None:
    remedy = f"Give a whole number from {rules.scale[0]} to {rules.scale[1]}."
    problems = {
        name: [f"This is not a criterion. The criteria are: {', '.join(rules.criteria)}."]
        for name in scores
        if name not in rules.criteria
    }
    for name in rules.criteria:
        score = scores.get(name)
        if score is None:
            problems[name] = [f"This score is missing. {remedy}"]
        elif type(score) is not int or score not in rules.scores:  # True is an int, too
            problems[name] = [remedy]
    if problems:
        raise InvalidScoresError(problems)
