"""Who sits on which response: the arithmetic of assignment, without the database."""

import random
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field


@dataclass
class Bench:
    """The seats on one response, and the ids of the raters around it."""

    seats: int
    group: Hashable = None  # each rater gets an even share of each group
    settled: set[int] = field(default_factory=set)  # have rated it, or have it on screen
    reserved: set[int] = field(default_factory=set)  # hold a seat on top of their share
    movable: set[int] = field(default_factory=set)  # hold a seat that they have not seen
    barred: set[int] = field(default_factory=set)  # cannot rate it

    @property
    def holders(self) -> set[int]:
        return self.settled | self.reserved | self.movable

    @property
    def free(self) -> int:
        return self.seats - len(self.settled) - len(self.reserved) - len(self.movable)

    def reserve(self, rater: int) -> None:
        """Give this rater a seat ahead of anyone who has not seen theirs."""
        has_room = len(self.settled | self.reserved) < self.seats
        if rater in self.settled or (has_room and rater not in self.barred):
            self.settled.discard(rater)
            self.movable.discard(rater)
            self.reserved.add(rater)


class _Loads:
    """How many seats each rater has, by group and in all."""

    def __init__(self, benches: Sequence[Bench], panel: Sequence[int], rng: random.Random) -> None:
        self.panel, self.rng = panel, rng
        seated = [(b.group, rater) for b in benches for rater in b.settled | b.movable]
        self.in_group = Counter(seated)
        self.in_all = Counter(rater for _, rater in seated)

    def of(self, bench: Bench, rater: int) -> tuple[int, int]:
        return self.in_group[bench.group, rater], self.in_all[rater]

    def lightest(self, bench: Bench) -> int | None:
        excluded = bench.holders | bench.barred
        candidates = (rater for rater in self.panel if rater not in excluded)
        return min(candidates, key=lambda r: (self.of(bench, r), self.rng.random()), default=None)

    def heaviest(self, bench: Bench) -> int:
        return max(sorted(bench.movable), key=lambda r: (self.of(bench, r), self.rng.random()))

    def seat(self, bench: Bench, rater: int) -> None:
        bench.movable.add(rater)
        self.in_group[bench.group, rater] += 1
        self.in_all[rater] += 1

    def unseat(self, bench: Bench, rater: int) -> None:
        bench.movable.remove(rater)
        self.in_group[bench.group, rater] -= 1
        self.in_all[rater] -= 1

    def even_out(self, bench: Bench) -> bool:
        """Move one seat, if that evens the group, or the totals at no cost to the group."""
        if not bench.movable or (taker := self.lightest(bench)) is None:
            return False
        giver = self.heaviest(bench)
        more, less = self.of(bench, giver), self.of(bench, taker)
        if (more[0] - less[0], more[1] - less[1]) <= (1, 1):
            return False
        self.unseat(bench, giver)
        self.seat(bench, taker)
        return True


def spread(benches: Sequence[Bench], panel: Sequence[int], rng: random.Random) -> None:
    """Change `movable` until all seats that can be are filled, and the loads are even.

    Finished work counts as load, so a quick rater never inherits a slow one's share.
    """
    loads = _Loads(benches, panel, rng)
    # In random order, so that no rater is tied to one model's responses.
    shuffled = rng.sample(benches, len(benches))
    for bench in shuffled:
        while bench.free < 0 and bench.movable:
            loads.unseat(bench, loads.heaviest(bench))
        while bench.free > 0 and (rater := loads.lightest(bench)) is not None:
            loads.seat(bench, rater)
    while sum(map(loads.even_out, shuffled)):
        pass
