"""The seeded draws of a wave's judging."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from evaluation.common.seeds import derive_seed

T = TypeVar("T")


def evenly_over_domains(
    candidates: Iterable[T],
    number: int,
    seed: int,
    identify: Callable[[T], tuple[str, ...]],
    held: Sequence[T] = (),
) -> list[T]:
    """Draw until, with those `held` already, there are `number`. `identify` begins with the domain.

    Domains take turns in a drawn order, and one that runs out leaves its turns to the others.
    """
    taken = Counter(identify(each)[0] for each in held)
    turns = []
    for candidate in sorted(candidates, key=lambda each: derive_seed(seed, *identify(each))):
        domain = identify(candidate)[0]
        taken[domain] += 1
        turns.append(((taken[domain], derive_seed(seed, domain)), candidate))
    turns.sort(key=lambda turn: turn[0])
    return [candidate for _, candidate in turns[: max(0, number - len(held))]]
