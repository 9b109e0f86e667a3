"""Giving a study's raters their tasks."""

import random
import secrets

from django.db import transaction
from django.db.models import BigIntegerField, Count, Min, Q, QuerySet
from django.db.models.functions import Cast, Random
from django.utils import timezone

from evaluation.common.seeds import derive_seed
from evaluation.models import Study, Wave
from ratings.assignment import seats
from ratings.assignment.bridge import bridge_raters, draw_bridge
from ratings.assignment.lean import draw_overlap, seats_per_response
from ratings.assignment.spreading import ResponseSeats, spread
from ratings.calibration.clearance import may_rate
from ratings.calibration.rounds import advance_calibration
from ratings.models import Participant, Task
from ratings.tasks.queue import ON_SCREEN

_POSITIONS = 2**52  # all that a database's random float can tell apart
_IN_A_BATCH = Q(rater__participant__state=Participant.State.WORKING, rater__revoked_at=None)


@transaction.atomic
def open_for_rating(wave: Wave, *more: Wave) -> None:
    """Open a study's waves and seat its panel. Run it again when more responses have arrived."""
    for each in (wave, *more):
        unopened = Wave.objects.filter(pk=each.pk, rating_opened_at=None)
        # Only now: bridge items that came after a rater had finished would stand out.
        if unopened.update(rating_opened_at=timezone.now()) and each.kind == Wave.Kind.WEEKLY:
            draw_bridge(each)
        each.refresh_from_db(fields=["rating_opened_at"])
    seat_panel(wave.study)


@transaction.atomic
def seat_panel(study: Study) -> None:
    """Bring the seats of every open weekly wave in line with the panel and the ratings so far."""
    Study.objects.select_for_update().get(pk=study.pk)
    advance_calibration(study)
    panels = {wave: wave_panel(wave) for wave in open_waves(study)}
    for wave, panel in panels.items():
        seats.withdraw(wave.tasks.exclude(rater__in=panel).exclude(_IN_A_BATCH))
    newly_seated: set[int] = set()
    for wave, panel in panels.items():
        newly_seated |= _seat_wave(wave, panel)
    shuffle_queues(study, newly_seated)


@transaction.atomic
def offer_again(task: Task) -> None:
    """Give a declined seat to the least busy rater who can take it, if there is one."""
    response = task.response_id
    wave = Wave.objects.select_related("study").get(pk=task.wave_id)
    if wave.kind != Wave.Kind.WEEKLY or wave.frozen_at:
        return
    tasks = wave.tasks.exclude(state__in=[Task.State.WITHDRAWN, Task.State.LEFT_OUT])
    states = dict(tasks.filter(response=response).values_list("rater", "state"))
    if sum(state != Task.State.DECLINED for state in states.values()) >= seats_on(wave, response):
        return
    doubles = seats.queued_elsewhere(wave).filter(response=response)
    candidates = set(wave_panel(wave)) - states.keys() - {*doubles.values_list("rater", flat=True)}
    if not candidates:
        return
    loads = dict(tasks.filter(rater__in=candidates).values_list("rater").annotate(Count("pk")))
    rater = min(candidates, key=lambda rater: (loads.get(rater, 0), rater))
    position = _place_in_queue(rater)
    (offered,) = seats.add_tasks(wave, {response: {rater}})
    Task.objects.filter(pk=offered.pk).update(position=position)


def open_waves(study: Study) -> QuerySet[Wave]:
    return study.waves.weekly().filter(rating_opened_at__isnull=False, frozen_at=None)


def wave_panel(wave: Wave) -> list[int]:
    """The ids of the raters who may be given tasks in this wave."""
    active = wave.study.raters.panel().order_by("number")
    return [rater.pk for rater in may_rate(wave.study, active.exclude(excusals__wave=wave))]


def shuffle_queues(study: Study, raters: set[int]) -> None:
    """Draw each whole queue again, keeping the task on screen in front.

    A rater uses up low positions first, so new tasks alone would all come before the old ones.
    """
    queued = Task.objects.filter(
        rater__in=raters, wave__in=open_waves(study), state=Task.State.OPEN
    )
    drawn = Cast(Random() * float(_POSITIONS), BigIntegerField())
    queued.filter(shown_at=None).update(position=drawn)
    queued.filter(shown_at__isnull=False).update(position=ON_SCREEN)


def _seat_wave(wave: Wave, panel: list[int]) -> set[int]:
    """Fill and even out one wave's seats. Returns the raters who got a new task."""
    draw_overlap(wave)
    first_raters = bridge_raters(wave)
    own = seats.own_seats(wave)
    bridge = {response: ResponseSeats(len(raters)) for response, raters in first_raters.items()}
    seats.read_seats(wave, own | bridge)
    for response, raters in first_raters.items():
        for rater in filter(panel.__contains__, raters):
            bridge[response].reserve(rater)

    seed = derive_seed(wave.study.design.seed, "seats", wave.kind, wave.number, len(panel))
    for part in (own, bridge):
        spread(list(part.values()), panel, random.Random(seed))
    return seats.store_seats(wave, own | bridge)


def seats_on(wave: Wave, response: int) -> int:
    """How many ratings a response is to get in this wave."""
    if item := wave.bridge_items.filter(response=response).first():
        return len(item.first_raters)
    return seats_per_response(wave, only=response).get(response, 0)


def _place_in_queue(rater: int) -> int:
    """A random position among the rater's unseen tasks, behind the one on screen."""
    queue = Task.objects.filter(rater=rater, state=Task.State.OPEN, wave__frozen_at=None)
    front = max(0, queue.aggregate(front=Min("position", default=0))["front"])
    return front + 1 + secrets.randbelow(max(1, _POSITIONS - front))
