"""Where ticks and labels go. Any renderer can use these."""

import math
from collections.abc import Sequence
from itertools import count


def value_ticks(low: float, high: float, most_steps: int = 6) -> list[float]:
    """Round, evenly spaced values, the first at or below `low` and the last at or above `high`."""
    for power in count(math.floor(math.log10((high - low) / most_steps))):
        for step in (10.0**power * factor for factor in (1, 2, 2.5, 5)):
            first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
            if last - first <= most_steps:
                return [round(index * step, 10) for index in range(first, last + 1)]
    raise AssertionError("unreachable")


def week_ticks(weeks: range, most: int) -> Sequence[int]:
    if len(weeks) <= most:
        return weeks
    steps = (factor * 10**power for power in count() for factor in (1, 2, 5))
    step = next(step for step in steps if len(weeks) / step <= most)
    return range(weeks.start + -weeks.start % step, weeks.stop, step)


def time_ticks(weeks: range, most: int, *, dated: bool) -> Sequence[int]:
    """A date takes the room of three numbers, and no day is rounder than another."""
    if not dated:
        return week_ticks(weeks, most)
    step = math.ceil(len(weeks) / max(most // 3, 1)) or 1
    return weeks[(len(weeks) - 1) % step // 2 :: step]


def spread(positions: Sequence[float], gap: float, end: float) -> list[float]:
    """Move labels at least `gap` apart, in their order, and none past `end`."""
    order = sorted(range(len(positions)), key=positions.__getitem__)
    placed, previous = list(positions), -math.inf
    for index in order:
        placed[index] = previous = max(placed[index], previous + gap)
    for index in reversed(order):
        placed[index] = min(placed[index], end)
        end = placed[index] - gap
    return placed
