"""The lean design: one rater per response, and the full number on a random share."""

import math
import random
from collections import defaultdict
from itertools import chain, zip_longest

from evaluation.common.seeds import derive_seed
from evaluation.models import Wave
from ratings.models import LeanDraw


def draw_overlap(wave: Wave) -> None:
    """Decide for each new response whether it gets all raters. Earlier decisions stand."""
    design = wave.study.design
    if design.rating.design != "lean":
        return
    responses = wave.responses.rateable()
    undrawn = responses.filter(lean_draw=None)
    by_model: dict[int, list[int]] = defaultdict(list)
    # Sorted here, since a database's order of text depends on its locale.
    for *_, response, model in sorted(
        undrawn.values_list("model__name", "prompt__key", "pk", "model")
    ):
        by_model[model].append(response)

    total = responses.count()
    rng = random.Random(derive_seed(design.seed, "overlap", wave.number, total))
    piles = [rng.sample(pile, len(pile)) for pile in by_model.values()]
    rng.shuffle(piles)
    # The models take turns, so that α rests on all of them alike.
    dealt = filter(None, chain.from_iterable(zip_longest(*piles)))
    share = math.ceil(round(design.rating.lean_overlap * total, 6))
    wanted = share - responses.filter(lean_draw__overlap=True).count()
    LeanDraw.objects.bulk_create(
        LeanDraw(response_id=response, overlap=turn < wanted) for turn, response in enumerate(dealt)
    )


def seats_per_response(wave: Wave, only: int | None = None) -> dict[int, int]:
    """How many raters each of the wave's own responses needs, or `only` one of them."""
    rating = wave.study.design.rating
    responses = wave.responses.rateable().order_by("pk")
    if only is not None:
        responses = responses.filter(pk=only)
    most = rating.raters_per_response
    return {
        response: most if overlap or rating.design == "full" else min(most, 1)
        for response, overlap in responses.values_list("pk", "lean_draw__overlap")
    }
