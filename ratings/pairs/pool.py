"""Who gets which pair. A rater holds one at a time, and an abandoned one returns to the pool."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from ratings.models import Comparison, Pair, PairTask, Participant, Rater, Recruitment, Task

# The test cannot read past a pair that waits, so this is the longest that one person delays it.
HOLD = timedelta(minutes=5)
MOST_DECLINES = 2


def available_to(rater: Rater) -> QuerySet[Pair]:
    """The pairs that a rater may get, in the order of getting them. Nothing else decides this."""
    if batch_left(rater) == 0:
        return Pair.objects.none()
    declined = rater.pair_tasks.filter(state=Task.State.DECLINED)
    return (
        _waiting(rater.study_id)
        .exclude(pk__in=declined.values("pair"))
        .exclude(pk__in=_holds().exclude(rater=rater).values("pair"))
        .order_by("comparison", "place")
    )


def batch_left(rater: Rater) -> int | None:
    """How many more pairs a recruited rater may finish. None for anyone else."""
    participant = getattr(rater, "participant", None)
    if participant is None:
        return None
    on_pairs = participant.recruitment.work == Recruitment.Work.PAIRS
    if not (on_pairs and participant.state == Participant.State.WORKING):
        return 0
    done = rater.pair_tasks.exclude(state=Task.State.OPEN).count()
    return max(0, rater.study.design.recruiting.batch_size - done)


@transaction.atomic
def take_next(rater: Rater) -> PairTask | None:
    """The pair that the rater has on screen, unless another has taken it; or else the first."""
    _lock_comparisons(rater.study_id)
    pairs = available_to(rater)
    task = (
        rater.pair_tasks.filter(state=Task.State.OPEN, pair__in=pairs).order_by("shown_at").last()
    )
    if task is None:
        pair = pairs.first()
        return rater.pair_tasks.create(pair=pair) if pair else None
    if task.shown_at <= timezone.now() - HOLD:
        task.shown_at = timezone.now()
        task.save(update_fields=["shown_at"])
    return task


@transaction.atomic
def leave_out_declined(study_id: int) -> set[int]:
    """Give up on the declined pairs that nobody else is at work to take.

    Returns the ids of their comparisons.
    """
    _lock_comparisons(study_id)
    declines = Count("tasks", filter=Q(tasks__state=Task.State.DECLINED))
    changed = set()
    for pair in _waiting(study_id).annotate(declines=declines).filter(declines__gt=0):
        decliners = pair.tasks.filter(state=Task.State.DECLINED).values("rater")
        at_work = _holds().filter(pair__comparison=pair.comparison_id).exclude(rater__in=decliners)
        if pair.declines >= MOST_DECLINES or not at_work.exists():
            pair.state = Pair.State.LEFT_OUT
            pair.save(update_fields=["state"])
            changed.add(pair.comparison_id)
    return changed


def _waiting(study_id: int) -> QuerySet[Pair]:
    return Pair.objects.filter(
        state=Pair.State.WAITING, comparison__study=study_id, comparison__ended_at=None
    )


def _holds() -> QuerySet[PairTask]:
    return PairTask.objects.filter(
        Q(rater__participant=None) | Q(rater__participant__state=Participant.State.WORKING),
        state=Task.State.OPEN,
        shown_at__gt=timezone.now() - HOLD,
        rater__revoked_at=None,
    )


def _lock_comparisons(study_id: int) -> None:
    still_open = Comparison.objects.filter(study=study_id, ended_at=None).order_by("pk")
    list(still_open.select_for_update().values_list("pk"))
