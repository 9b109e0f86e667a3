"""Reading what people preferred."""

from dataclasses import dataclass

from django.db.models import Min

from ratings.models import Comparison, Pair, Rater


@dataclass(frozen=True)
class Judged:
    """One pair's result. Where the answers are identical, it is a tie with no rater."""

    place: int
    prompt_id: str
    domain: str
    preference: int  # from -2 to 2; above 0, the candidate is better
    candidate_left: bool
    rater: str | None  # a pseudonym

    @property
    def for_left(self) -> int:
        """The same preference, above 0 where the answer on the left is better."""
        return self.preference if self.candidate_left else -self.preference


def judgments_in_order(comparison: Comparison) -> list[Judged]:
    """In the seeded order, up to the first pair that waits, so that speed selects nothing."""
    pairs = comparison.pairs.filter(state__in=[Pair.State.JUDGED, Pair.State.IDENTICAL])
    waiting = comparison.pairs.filter(state=Pair.State.WAITING)
    if first_waiting := waiting.aggregate(first=Min("place"))["first"]:
        pairs = pairs.filter(place__lt=first_waiting)
    rows = pairs.order_by("place").values_list(
        "place",
        "base__prompt__key",
        "base__prompt__domain",
        "judgment__preference",
        "candidate_left",
        "judgment__task__rater__number",
    )
    return [
        Judged(
            place,
            key,
            domain,
            (for_right or 0) * (-1 if candidate_left else 1),
            candidate_left,
            None if number is None else Rater(number=number).pseudonym,
        )
        for place, key, domain, for_right, candidate_left, number in rows
    ]
