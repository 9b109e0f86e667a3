"""The fixed effects: the model-by-week cells that hold data, and comparisons among them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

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

    def against_first_week(self) -> tuple[list[tuple[int, int]], Floats]:
        """Each later cell paired with its model's first, and the rows that subtract them."""
        firsts = [self.models.index(model) for model in self.models]
        pairs = [(cell, first) for cell, first in enumerate(firsts) if cell != first]
        unit = np.eye(len(firsts))
        return pairs, unit[[cell for cell, _ in pairs]] - unit[[first for _, first in pairs]]

    def lines(self) -> tuple[list[str], Floats]:
        """The models seen in several weeks, and the design: all intercepts, then their slopes."""
        names = list(dict.fromkeys(self.models))
        member = _dummies(self.models)
        weeks = np.array(self.weeks, dtype=float)[:, None]
        centred = member * (weeks - (member * weeks).sum(axis=0) / member.sum(axis=0))
        sloped = member.sum(axis=0) > 1
        return [names[i] for i in np.flatnonzero(sloped)], np.c_[member, centred[:, sloped]]

    def interaction(self, *, week_as_line: bool = False) -> Floats:
        """Rows over the cell means that are zero when all models move alike; maybe no rows.

        The pooled df of a joint test depend a little on its basis. This is the sequential
        (type I) basis under treatment coding, which lmerTest uses.
        """
        model = _dummies(self.models)[:, 1:]
        week = np.array(self.weeks)[:, None] if week_as_line else _dummies(self.weeks)[:, 1:]
        main = np.c_[np.ones(len(model)), model, week]
        products = (week[:, :, None] * model[:, None, :]).reshape(len(model), -1)
        root_counts = np.sqrt(np.bincount(self.codes))
        room = np.empty((len(model), len(model)))
        basis = room[:0]
        rows = []
        for index, column in enumerate(np.c_[main, products].T * root_counts):
            rest = column - (basis @ column) @ basis
            rest -= (basis @ rest) @ basis  # a second pass restores orthogonality
            length = np.linalg.norm(rest)
            if length > 1e-7 * np.linalg.norm(column):
                basis = room[: len(basis) + 1]
                basis[-1] = rest / length
                if index >= main.shape[1]:
                    rows.append(rest * root_counts / length**2)
        return np.array(rows).reshape(-1, len(model))


def _dummies(labels: list[str] | list[int]) -> Floats:
    return pd.get_dummies(pd.Series(labels)).to_numpy(dtype=float)
