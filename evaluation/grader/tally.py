"""How far a wave's grading is. It shows no score."""

from dataclasses import dataclass

from evaluation.common.text import counted
from evaluation.models import Wave


@dataclass(frozen=True)
class GradeTally:
    """A wave's own answers and its bridge items together."""

    graded: int
    missing: int
    unreadable: int  # graded, without a full set of scores

    def __str__(self) -> str:
        asked = counted(self.graded + self.missing, "answer")
        return f"{self.graded:,} of {asked}, {self.unreadable:,} unreadable"


def grade_tally(wave: Wave) -> GradeTally | None:
    """None where no grade is planned."""
    if not (planned := wave.grades.count()):
        return None
    read = list(wave.grades.filter(read=True).values_list("scores", flat=True))
    unreadable = sum(None in scores.values() for scores in read)
    return GradeTally(len(read), planned - len(read), unreadable)
