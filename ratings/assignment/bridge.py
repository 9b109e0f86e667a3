"""Bridge items: earlier responses that are rated again, to measure the panel's own drift."""

import random
from collections import Counter, defaultdict

from django.db.models import F, QuerySet

from evaluation.common.seeds import derive_seed
from evaluation.models import Response, Wave
from ratings.models import BridgeItem, Task


def draw_bridge(wave: Wave) -> None:
    """Choose the bridge items of a wave that is just opening."""
    design = wave.study.design
    rng = random.Random(derive_seed(design.seed, "bridge", wave.number))
    first_ratings = _first_ratings(wave)
    rated = Response.objects.rateable().filter(pk__in=first_ratings.values("response"))
    # By name, so that the draw does not depend on the order of storing, or on a database's locale.
    ordered = sorted(rated.values_list("wave__number", "model__name", "prompt__key", "pk"))
    in_use = _unfinished_items(wave)
    pool = [pk for *_, pk in ordered if pk not in in_use]
    drawn = rng.sample(pool, min(design.rating.bridge_items, len(pool)))

    raters: dict[int, list[int]] = defaultdict(list)
    scored = first_ratings.filter(response__in=drawn).order_by("rater__number")
    for response, rater in scored.values_list("response", "rater"):
        raters[response].append(rater)
    most = design.rating.raters_per_response
    BridgeItem.objects.bulk_create(
        BridgeItem(
            wave=wave,
            response_id=response,
            first_raters=rng.sample(raters[response], min(most, len(raters[response]))),
        )
        for response in drawn
    )


def bridge_raters(wave: Wave) -> dict[int, list[int]]:
    """For each bridge item, who should rate it again.

    The same people as the first time: with others, a strict rater in place of a lenient one
    would pass for drift, most of all where a response has a single rater.
    """
    return dict(wave.bridge_items.order_by("pk").values_list("response", "first_raters"))


def _first_ratings(wave: Wave) -> QuerySet[Task]:
    earlier = wave.study.waves.weekly().filter(number__lt=wave.number)
    return Task.objects.filter(wave__in=earlier, response__wave=F("wave"), state=Task.State.RATED)


def _unfinished_items(wave: Wave) -> set[int]:
    """Bridge items that another open wave still waits for, from the very same raters."""
    unfinished: set[int] = set()
    for other in wave.study.waves.weekly().filter(frozen_at=None).exclude(pk=wave.pk):
        answered = other.tasks.filter(state__in=[Task.State.RATED, Task.State.DECLINED])
        done = Counter(answered.values_list("response", flat=True))
        unfinished |= {pk for pk, raters in bridge_raters(other).items() if done[pk] < len(raters)}
    return unfinished
