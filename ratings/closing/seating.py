"""Which of a wave's seats are held. A rating does not change that, so it is kept meanwhile."""

from collections import Counter
from typing import NamedTuple

from django.db.models import Count, Max, Q, Sum

from evaluation.models import Wave
from evaluation.storage.snapshots import until_changed
from ratings.assignment.lean import seats_per_response
from ratings.models import Task

HELD = Q(state__in=(Task.State.RATED, Task.State.DECLINED)) | Q(
    state=Task.State.OPEN, rater__revoked_at=None
)


class Seating(NamedTuple):
    vacant: int  # on its own responses. A declined seat that nobody can take is a missing score
    earlier: list[int]  # the earlier responses on which a seat is held


def seating(wave: Wave) -> Seating:
    return until_changed(("seating", wave.pk), lambda: _version(wave), lambda: _read(wave))


def _read(wave: Wave) -> Seating:
    taken = Counter(wave.tasks.filter(HELD).values_list("response", flat=True))
    earlier = sorted(taken.keys() - set(wave.responses.values_list("pk", flat=True)))
    if wave.imported and wave.rating_opened_at is None:
        return Seating(0, earlier)  # rated elsewhere, to a design of its own
    needed = seats_per_response(wave)
    return Seating(sum(max(0, seats - taken[pk]) for pk, seats in needed.items()), earlier)


def _version(wave: Wave) -> object:
    """Ids are never used again, so their count and their sum tell which rows there are.

    The highest id would not: PostgreSQL can commit a lower one later.
    """
    raters, gone = wave.study.raters, (Task.State.WITHDRAWN, Task.State.LEFT_OUT)
    given_up = wave.tasks.filter(rater__in=raters.all(), state__in=gone)
    stranded = wave.tasks.filter(rater__in=raters.exclude(revoked_at=None), state=Task.State.OPEN)
    rating = wave.study.design.rating
    draws = [Count("lean_draw")] if rating.design == "lean" else []
    return (
        (rating, wave.imported, wave.rating_opened_at),
        wave.tasks.aggregate(Count("pk"), Sum("pk")),
        set(given_up.values_list("pk").union(stranded.values_list("pk"), all=True)),
        wave.responses.rateable().aggregate(Count("pk"), *draws),
        wave.study.imports.aggregate(Max("pk")),  # only taking one back makes that count fall
    )
