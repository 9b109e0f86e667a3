"""The design with the fewest ratings that still catches a drop often enough.

A formula for the variance of the alarm's estimate only puts the designs in order. Simulation
decides which of them is enough.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

import numpy as np

from analysis.stats.power import Plan, Question, alarm_weeks, chance

LEAN_OVERLAP = 0.2
MIN_PROMPTS, MIN_BRIDGE, MAX_BRIDGE = 12, 12, 1200
STEP = 1.1  # each design of the search costs at least this many times the one before
LOOKS = (20, 40, 60, 80, 100)  # studies after which the search asks whether it knows enough


class Trials:
    """The simulated studies of one question. None is run twice."""

    def __init__(self, question: Question, studies: int, seed: int) -> None:
        self.question, self._studies, self._seed = question, studies, seed
        self._runs: dict[Plan, tuple[list[int | None], Iterator[int | None]]] = {}

    def weeks(self, plan: Plan, studies: int | None = None) -> list[int | None]:
        """The alarm's week in each of the first so many studies; by default, in all."""
        done, more = self._runs.setdefault(plan, ([], alarm_weeks(plan, self.question, self._seed)))
        wanted = min(studies or self._studies, self._studies)
        done += islice(more, max(wanted - len(done), 0))
        return done[:wanted]

    def reaches(self, plan: Plan, target: float) -> bool:
        return chance(self.weeks(plan), self.question.last_week).power >= target

    def seems_to_reach(self, plan: Plan, target: float) -> bool:
        """From a few studies, and fewer still once the interval leaves out the target."""
        for studies in LOOKS:
            so_far = chance(self.weeks(plan, studies), self.question.last_week)
            if not so_far.low <= target <= so_far.high:
                break
        return so_far.power >= target


def cheapest(plan: Plan, trials: Trials, target: float, max_prompts: int) -> Plan | None:
    """Find the design with the fewest ratings that is enough.

    Args:
        plan: The design whose prompts, bridge and overlap are varied.
        trials: The simulated studies of the question.
        target: The chance of an alarm that the design must reach.
        max_prompts: The largest bank to consider.

    Returns:
        That design, or None if none is enough.
    """
    designs = ladder(plan, trials.question, max_prompts)
    first = bisect_left(designs, True, key=lambda each: trials.seems_to_reach(each, target))
    found = next((each for each in designs[first:] if trials.reaches(each, target)), None)
    may_win = plan.prompts <= max_prompts and (found is None or plan.ratings <= found.ratings)
    return plan if may_win and trials.reaches(plan, target) else found


def ladder(plan: Plan, question: Question, max_prompts: int) -> list[Plan]:
    """List the designs that are worth simulating.

    Args:
        plan: The design whose prompts, bridge and overlap are varied.
        question: The drop to catch, and how soon.
        max_prompts: The largest bank to consider.

    Returns:
        Designs by rising cost, each more precise than any that costs less.
    """
    lean = plan.overlap if plan.overlap < 1 else LEAN_OVERLAP
    candidates = [
        replace(plan, prompts=prompts, overlap=overlap, bridge_items=bridge)
        for prompts, overlap, bridge in product(
            _sizes(min(MIN_PROMPTS, max_prompts), max_prompts),
            (lean, 1.0) if plan.raters_per_response > 1 else (1.0,),
            # The bridge is what tells raters from models, so it is never traded away.
            _sizes(MIN_BRIDGE, MAX_BRIDGE) if plan.bridge_items else (0,),
        )
        if bridge <= max(prompts * plan.models, MIN_BRIDGE)
    ]
    best: list[Plan] = []
    for each in sorted(candidates, key=lambda each: (each.ratings, _variance(each, question))):
        if not best or _variance(each, question) < _variance(best[-1], question):
            best.append(each)
    designs = [best[-1]]
    for each in reversed(best):
        if each.ratings * STEP <= designs[-1].ratings:
            designs.append(each)
    return designs[::-1]


def _sizes(least: int, most: int) -> list[int]:
    """Multiples of six, which spread evenly over the standard domains, and the largest."""
    sizes = {6 * round(size / 6) for size in np.geomspace(least, most, 60).tolist()}
    return [*sorted(size for size in sizes if least <= size < most), most]


def _variance(plan: Plan, question: Question) -> float:
    """Roughly, that of the mean change over the prompts less the panel's shift."""
    error, after = question.variances["residual"], question.within
    per_prompt = question.variances["response"] + error * (
        1 - plan.overlap + plan.overlap / plan.raters_per_response
    )
    parts = [(per_prompt * (1 / after + 1 / (question.week - 1)), plan.prompts)]
    if plan.bridge_items:
        parts.append((2 * error / (plan.mean_raters * after), plan.bridge_items))
    # At the alarm's level, t's quantile squared is about 1 + 8/n times the normal's.
    return sum(variance / n * (1 + 8 / n) for variance, n in parts)
