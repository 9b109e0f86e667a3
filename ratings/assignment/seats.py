"""Reading who holds which seat from a wave's tasks, and storing it as tasks."""

from collections import defaultdict
from collections.abc import Collection
from itertools import count

from django.db.models import Exists, OuterRef, Q, QuerySet

from evaluation.models import Wave
from ratings.assignment.lean import seats_per_response
from ratings.assignment.spreading import ResponseSeats
from ratings.models import Handover, Participant, Task

WaveSeats = dict[int, ResponseSeats]  # by response

_DELETE_BATCH = 500
_UNSEEN = Q(state=Task.State.OPEN, shown_at=None)


def own_seats(wave: Wave) -> WaveSeats:
    """Empty seats for the wave's own responses."""
    numbers = seats_per_response(wave)
    if wave.study.design.rating.design == "full":
        return {response: ResponseSeats(number) for response, number in numbers.items()}
    # With one rater per response, a lenient rater's surplus of one model would raise its mean.
    models = dict(wave.responses.values_list("pk", "model"))
    return {pk: ResponseSeats(number, group=(models[pk], number)) for pk, number in numbers.items()}


def queued_elsewhere(wave: Wave) -> QuerySet[Task]:
    """Unrated tasks of the study's other open waves, which a bridge item could double."""
    others = Wave.objects.filter(study=wave.study_id, frozen_at=None).exclude(pk=wave.pk)
    return Task.objects.filter(wave__in=others, state=Task.State.OPEN)


def read_seats(wave: Wave, by_response: WaveSeats) -> None:
    """Fill in all who hold a seat, and all who may not."""
    handed_over = Exists(Handover.objects.filter(task=OuterRef("pk")))
    in_a_batch = Exists(Participant.objects.filter(rater=OuterRef("rater")))
    tasks = wave.tasks.exclude(state=Task.State.WITHDRAWN).annotate(extra=handed_over | in_a_batch)
    for response, rater, state, shown_at, extra in tasks.values_list(
        "response", "rater", "state", "shown_at", "extra"
    ):
        if (seats := by_response.get(response)) is None:
            continue
        if state in (Task.State.DECLINED, Task.State.LEFT_OUT):
            seats.barred.add(rater)
        elif extra:
            seats.reserved.add(rater)
        elif state == Task.State.OPEN and shown_at is None:
            seats.movable.add(rater)
        else:
            seats.settled.add(rater)
    # An unseen bridge item gives way to the same response in an earlier wave.
    doubles = queued_elsewhere(wave).exclude(_UNSEEN & Q(wave__number__gt=wave.number))
    for response, rater in doubles.values_list("response", "rater"):
        if seats := by_response.get(response):
            seats.movable.discard(rater)
            seats.reserved.discard(rater)
            seats.barred.add(rater)


def store_seats(wave: Wave, by_response: WaveSeats) -> set[int]:
    """Make the tasks match the seats. Returns the raters who got a new one."""
    unseen = wave.tasks.filter(_UNSEEN).values_list("pk", "response", "rater")
    given_up = [
        task
        for task, response, rater in unseen
        if response in by_response and rater not in by_response[response].holders
    ]
    for start in range(0, len(given_up), _DELETE_BATCH):
        batch = _lock_unseen(given_up[start : start + _DELETE_BATCH])
        withdraw(batch.exclude(comments=None))  # a returning rater's task counts as unseen again
        batch.filter(comments=None).delete()
    new = add_tasks(wave, {response: seats.holders for response, seats in by_response.items()})
    return {task.rater_id for task in new}


def _lock_unseen(tasks: list[int]) -> QuerySet[Task]:
    """Those that are still unseen, held so that they stay so.

    One that is being shown stays with its rater: a spare rating is better than a refused one.
    """
    free = Task.objects.filter(_UNSEEN, pk__in=tasks).select_for_update(skip_locked=True)
    return Task.objects.filter(pk__in=list(free.values_list("pk", flat=True)))


def add_tasks(wave: Wave, raters: dict[int, set[int]]) -> list[Task]:
    """Seat these raters on each response, unless they already have a task there."""
    holders: dict[int, dict[int, int | None]] = defaultdict(dict)
    for response, holder, seat in _held(wave, raters).values_list("response", "rater", "seat"):
        holders[response][holder] = seat
    new: list[Task] = []
    for response, wanted in raters.items():
        taken = set(holders[response].values())
        free_seats = (seat for seat in count() if seat not in taken)
        new += [
            Task(wave=wave, response_id=response, rater_id=rater, seat=next(free_seats))
            for rater in sorted(wanted - holders[response].keys())
        ]
    # A rater who returns to the panel takes up their withdrawn task again.
    return Task.objects.bulk_create(
        new,
        update_conflicts=True,
        unique_fields=["wave", "response", "rater"],
        update_fields=["seat", "state", "shown_at", "position"],
    )


def withdraw(tasks: QuerySet[Task]) -> None:
    """Take the unrated ones of these tasks from their raters."""
    unrated = tasks.filter(state=Task.State.OPEN)
    Handover.objects.filter(task__in=unrated).delete()
    unrated.update(state=Task.State.WITHDRAWN, seat=None)


def _held(wave: Wave, responses: Collection[int]) -> QuerySet[Task]:
    held = wave.tasks.exclude(state=Task.State.WITHDRAWN, seat=None)
    return held.filter(response__in=responses) if len(responses) == 1 else held
