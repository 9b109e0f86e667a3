"""The fixed effects: the model-by-week cells that hold data, and comparisons among them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.stats.likelihood import Codes, Floats
from analysis.stats.terms import group_codes


@dataclass(frozen=True)
class Cells:
    """The occupied cells, sorted by model and week. An empty cell is absent, so it has no mean.

    Attributes:
        models: Each cell's model.
        weeks: Each cell's week.
        codes: The cell of each score.
    """

    models: list[str]
    weeks: list[int]
    codes: Codes

    @classmethod
    def of(cls, scores: pd.DataFrame) -> "Cells":
        """The cells of a frame with `model` and `week` columns."""
        codes = group_codes(scores, ["model", "week"])
        first = scores.iloc[np.unique(codes, return_index=True)[1]]
        return cls(list(map(str, first["model"])), list(map(int, first["week"])), codes)

    def against_first_week(self) -> tuple[list[tuple[int, int]], sparse.csr_array]:
        """Each later cell paired with its model's first, and the rows that subtract them."""
        firsts = [self.models.index(model) for model in self.models]
        pairs = [(cell, first) for cell, first in enumerate(firsts) if cell != first]
        unit = sparse.eye_array(len(firsts), format="csr")
        return pairs, unit[[cell for cell, _ in pairs]] - unit[[first for _, first in pairs]]

    def lines(self) -> tuple[list[str], Floats]:
        """The models seen in several weeks, and the design: all intercepts, then their slopes."""
        names = list(dict.fromkeys(self.models))
        member = pd.get_dummies(pd.Series(self.models)).to_numpy(dtype=float)
        weeks = np.array(self.weeks, dtype=float)[:, None]
        centred = member * (weeks - (member * weeks).sum(axis=0) / member.sum(axis=0))
        sloped = member.sum(axis=0) > 1
        return [names[i] for i in np.flatnonzero(sloped)], np.c_[member, centred[:, sloped]]
