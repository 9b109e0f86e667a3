"""A rater's work on pairs: taking the next, saving a preference, and going back."""

from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.db.models import F

from ratings.blinding import BlindPair, blind_pair
from ratings.models import Comparison, Pair, PairTask, Preference, Rater, Task
from ratings.pairs import pool
from ratings.pairs.comparisons import look_again
from ratings.pairs.notices import notices_beside_pairs
from ratings.recruiting.progress import move_on_if_recruited
from ratings.tasks import revisions
from ratings.tasks.notices import Notice

_ENDED = "This pair is no longer needed, and what was saved for it cannot change."


@dataclass(frozen=True)
class PairProgress:
    """The pairs that you have finished, and the most that you can still get."""

    done: int
    left: int


@dataclass(frozen=True)
class NextPair:
    """The pair is null when none is left."""

    pair: BlindPair | None
    progress: PairProgress
    previous: str | None
    notices: list[Notice]


@dataclass(frozen=True)
class OwnPair:
    """A pair with what you last saved for it."""

    pair: BlindPair
    preference: int | None
    declined_reason: str | None
    comments: list[str]
    progress: PairProgress
    previous: str | None


def next_pair(rater: Rater) -> NextPair:
    task = pool.take_next(rater)
    if shortened := pool.leave_out_declined(rater.study_id):
        for comparison_id in shortened:
            look_again(comparison_id)
        task = pool.take_next(rater)  # in case that ended its comparison
    if task is None and move_on_if_recruited(rater):
        task = pool.take_next(rater)
    return NextPair(
        blind_pair(task, rater.study) if task else None,
        *_progress_and_previous(rater, task),
        notices_beside_pairs(rater),
    )


def own_pair(rater: Rater, pair_id: UUID) -> OwnPair:
    """A pair to look at again. Raises PairTask.DoesNotExist if it is not this rater's."""
    task = rater.pair_tasks.get(public_id=pair_id)
    saved = revisions.current(task)
    return OwnPair(
        blind_pair(task, rater.study),
        saved and saved.preference,
        (saved and saved.declined_reason) or None,
        revisions.comments_on(task),
        *_progress_and_previous(rater, task),
    )


def prefer(rater: Rater, pair_id: UUID, preference: int, comment: str | None = None) -> NextPair:
    """Store a preference, from -2 for the left to 2 for the right, and hand out the next pair."""
    return _finish(rater, pair_id, preference, "", comment)


def decline(rater: Rater, pair_id: UUID, reason: str, comment: str | None = None) -> NextPair:
    """Record "cannot rate", return the pair to the pool, and hand out the next."""
    return _finish(rater, pair_id, None, reason, comment)


def add_comment(rater: Rater, pair_id: UUID, comment: str) -> OwnPair:
    with transaction.atomic():
        revisions.store_comment(_lock(rater, pair_id)[0], comment)
    return own_pair(rater, pair_id)


def _finish(
    rater: Rater, pair_id: UUID, preference: int | None, reason: str, comment: str | None
) -> NextPair:
    """A first answer is always kept, though its pair was taken over or the comparison has ended."""
    with transaction.atomic():
        task, comparison = _lock(rater, pair_id)
        changed = revisions.store(task, reason, preference=preference)
        if changed and comparison.ended_at is None:
            _settle(task.pair)
        elif changed and task.revision > 1:
            raise revisions.RatingClosedError(_ENDED)  # which takes the revision back
        revisions.store_comment(task, comment)
    look_again(comparison.pk)
    return next_pair(rater)


def _lock(rater: Rater, pair_id: UUID) -> tuple[PairTask, Comparison]:
    """Locks the whole comparison, so that nothing changes while its end is being decided."""
    own = rater.pair_tasks.filter(public_id=pair_id)
    comparison_id = own.values_list("pair__comparison", flat=True).get()
    comparison = Comparison.objects.select_for_update().get(pk=comparison_id)
    return own.get(), comparison


def _settle(pair: Pair) -> None:
    """The judgment that counts is the latest revision by the first rater who gave one."""
    standing = Preference.objects.filter(
        task__pair=pair, task__state=Task.State.RATED, revision=F("task__revision")
    ).order_by("pk")
    revised = standing.filter(task=pair.judgment.task_id).first() if pair.judgment else None
    pair.judgment = revised or standing.first()
    pair.state = Pair.State.JUDGED if pair.judgment else Pair.State.WAITING
    pair.save(update_fields=["judgment", "state"])


def _progress_and_previous(rater: Rater, task: PairTask | None) -> tuple[PairProgress, str | None]:
    """With the id of the last finished pair that was shown before `task` and can be revised."""
    finished = rater.pair_tasks.exclude(state=Task.State.OPEN)
    earlier = finished.filter(shown_at__lt=task.shown_at) if task else finished
    previous = earlier.filter(pair__comparison__ended_at=None).order_by("shown_at").last()
    progress = PairProgress(
        finished.count(), pool.available_to(rater)[: pool.batch_left(rater)].count()
    )
    return progress, str(previous.public_id) if previous else None
