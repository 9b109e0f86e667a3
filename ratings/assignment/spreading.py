"""Who rates which response: the arithmetic of assignment, without the database."""

import random
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field


@dataclass
class ResponseSeats:
    """The seats on one response, and the ids of the raters who hold them or may not."""

    number: int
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
        return self.number - len(self.settled) - len(self.reserved) - len(self.movable)

    def reserve(self, rater: int) -> None:
        """Give this rater a seat ahead of anyone who has not seen theirs."""
        has_room = len(self.settled | self.reserved) < self.number
        if rater in self.settled or (has_room and rater not in self.barred):
            self.settled.discard(rater)
            self.movable.discard(rater)
            self.reserved.add(rater)


class _Loads:
    """How many seats each rater has, by group and in all."""

    def __init__(
        self, responses: Sequence[ResponseSeats], panel: Sequence[int], rng: random.Random
    ) -> None:
        self.panel, self.rng = panel, rng
        seated = [(r.group, rater) for r in responses for rater in r.settled | r.movable]
        self.in_group = Counter(seated)
        self.in_all = Counter(rater for _, rater in seated)

    def of(self, seats: ResponseSeats, rater: int) -> tuple[int, int]:
        return self.in_group[seats.group, rater], self.in_all[rater]

    def lightest(self, seats: ResponseSeats) -> int | None:
        excluded = seats.holders | seats.barred
        candidates = (rater for rater in self.panel if rater not in excluded)
        return min(candidates, key=lambda r: (self.of(seats, r), self.rng.random()), default=None)

    def heaviest(self, seats: ResponseSeats) -> int:
        return max(sorted(seats.movable), key=lambda r: (self.of(seats, r), self.rng.random()))

    def seat(self, seats: ResponseSeats, rater: int) -> None:
        seats.movable.add(rater)
        self.in_group[seats.group, rater] += 1
        self.in_all[rater] += 1

    def unseat(self, seats: ResponseSeats, rater: int) -> None:
        seats.movable.remove(rater)
        self.in_group[seats.group, rater] -= 1
        self.in_all[rater] -= 1

    def even_out(self, seats: ResponseSeats) -> bool:
        """Move one seat, if that evens the group, or the totals at no cost to the group."""
        if not seats.movable or (taker := self.lightest(seats)) is None:
            return False
        giver = self.heaviest(seats)
        more, less = self.of(seats, giver), self.of(seats, taker)
        if (more[0] - less[0], more[1] - less[1]) <= (1, 1):
            return False
        self.unseat(seats, giver)
        self.seat(seats, taker)
        return True


def spread(responses: Sequence[ResponseSeats], panel: Sequence[int], rng: random.Random) -> None:
    """Change `movable` until all seats that can be are filled, and the loads are even.

    Finished work counts as load, so a quick rater never inherits a slow one's share.
    """
    loads = _Loads(responses, panel, rng)
    # In random order, so that no rater is tied to one model's responses.
    shuffled = rng.sample(responses, len(responses))
    for seats in shuffled:
        while seats.free < 0 and seats.movable:
            loads.unseat(seats, loads.heaviest(seats))
        while seats.free > 0 and (rater := loads.lightest(seats)) is not None:
            loads.seat(seats, rater)
    while sum(map(loads.even_out, shuffled)):
        pass
