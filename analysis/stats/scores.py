"""A study's scores on one criterion, as parallel arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Scores:
    """One entry per rating. Models, prompts and raters are numbered from 0.

    Attributes:
        week: When the response was collected.
        model: Which model answered.
        prompt: Which prompt it answered.
        rater: Who gave the score.
        score: In points, whole or not.
        rated_week: Later than `week` for a bridge rating.
    """

    week: Ints
    model: Ints
    prompt: Ints
    rater: Ints
    score: NDArray[Any]
    rated_week: Ints

    def columns(self) -> dict[str, Ints]:
        """The arrays by name, from which pandas makes a ratings table."""
        return dict(vars(self))

    def take(self, rows: NDArray[np.bool_] | NDArray[np.intp] | slice) -> "Scores":
        return Scores(**{name: column[rows] for name, column in vars(self).items()})

    def until(self, week: int) -> "Scores":
        """What was known once that week had been rated."""
        return self.take(self.rated_week <= week)

    def without_bridge(self) -> "Scores":
        return self.take(self.rated_week == self.week)
