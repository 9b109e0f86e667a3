from typing import NamedTuple


class Score(NamedTuple):
    value: float | None  # from 0 to 1; None: not measured
    note: str = ""  # why it is not 1, or why it was not measured and what to do; on a 1, a caveat


AMBIGUOUS = "ambiguous: "
NOT_APPLICABLE = "does not apply: "  # to this answer: no score, for good, and no warning


def ambiguous(reason: str) -> Score:
    """No score, and for good: unlike a fault, the reply will read the same on the next run."""
    return Score(None, AMBIGUOUS + reason)
