"""The REML criterion of `likelihood.py`, with the effects eliminated in another order.

A response, a rater-week and a model-week each belong to one week, so they are eliminated week
by week, at a cost in line with the weeks. What is left is one Cholesky factor over the lasting
effects: prompt-model pairs, prompts and raters. It suits many weeks and few prompts.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import linalg, sparse

from analysis.stats.covariance import Covariance
from analysis.stats.likelihood import Codes, Floats, Solution, indicators, penalised_factor

WEEKLY = ("response", "rater_week")
KEPT = 3  # a finite difference visits a ratio, and a step to either side


@dataclass(frozen=True)
class _Eliminated:
    """The lasting columns, with the outcome last, once the weekly effects are eliminated."""

    gram: Floats
    log_det: float
    # By week, for its cells alone: the inverse of their factor, and that times their gram
    # with the lasting columns.
    inverse: Floats
    links: Floats


@dataclass(frozen=True)
class _CellSolution(Solution):
    """Finds the cell means back from the lasting effects, which `factor` covers."""

    weeks: _Eliminated
    scale: Floats
    places: Codes  # of each cell, among the weeks' padded blocks

    def _loadings(self) -> Floats:
        loadings = self.weeks.inverse.transpose(0, 2, 1) @ self.weeks.links
        return np.asarray(loadings.reshape(-1, len(self.scale))[self.places] * self.scale)

    def coefficients(self) -> Floats:
        """The generalised least-squares estimates of the cell means."""
        return np.asarray(self._loadings() @ np.r_[-super().coefficients(), 1])

    def covariance(self) -> Covariance:
        """The covariance of `coefficients`."""
        blocks = self.weeks.inverse.transpose(0, 2, 1)
        own = sparse.bsr_array((blocks, np.arange(len(blocks)), np.arange(len(blocks) + 1)))
        shared = linalg.solve_triangular(
            self.factor[:-1, :-1], self._loadings()[:, :-1].T, lower=True
        )
        spread = np.sqrt(self.residual_variance)
        return Covariance(spread * shared.T, spread * own.tocsr()[self.places])


class WeekByWeek:
    """Evaluates the criterion. Without a `design`, each cell has a mean of its own."""

    def __init__(
        self,
        outcome: Floats,
        weeks: Codes,
        cells: Codes,
        design: Floats | None,
        groups: dict[str, Codes],
    ) -> None:
        rows, self._terms, self._weeks = len(outcome), list(groups), int(weeks.max()) + 1
        self._lasting = [term for term in groups if term not in WEEKLY]
        self._sizes = np.array([groups[term].max() + 1 for term in self._lasting], dtype=int)
        self.residual_df = rows - (int(cells.max()) + 1 if design is None else design.shape[1])

        # Each week has a block of one width: its rater-weeks, then its cells, both padded.
        slots = [_slots(groups["rater_week"], weeks)] if "rater_week" in groups else []
        self._raters = self._width = sum(int(each.max()) + 1 for each in slots)
        self._places = None
        if design is None:
            slot = _slots(cells, weeks)
            self._width += int(slot.max()) + 1
            self._places = np.empty(cells.max() + 1, dtype=np.intp)
            self._places[cells] = weeks * (self._width - self._raters) + slot
            slots.append(self._raters + slot)
        weekly = sparse.csr_array((rows, self._weeks * self._width))
        for slot in slots:
            where = (np.arange(rows), weeks * self._width + slot)
            weekly += sparse.csr_array((np.ones(rows), where), shape=weekly.shape)
        # A random effect has a penalty of 1. So has the padding, which then changes nothing.
        unused = weekly.sum(axis=0).reshape(self._weeks, self._width) == 0
        self._penalty = unused | (np.arange(self._width) < self._raters)

        blocks = [weekly, *(indicators(groups[term]) for term in self._lasting)]
        if design is not None:
            blocks.append(indicators(cells) @ sparse.csr_array(design))
        columns = sparse.csr_array(sparse.hstack([*blocks, sparse.csr_array(outcome[:, None])]))
        # Responses with as many scores shrink alike, so each such set needs its gram only once.
        grams = [columns.T @ columns]
        self._scores = self._responses = np.empty(0, dtype=np.intp)
        if "response" in groups:
            counts = np.bincount(groups["response"])
            sums = sparse.csr_array(indicators(groups["response"]).T @ columns)
            self._scores, self._responses = np.unique(counts, return_counts=True)
            grams += [part.T @ part for part in (sums[counts == each] for each in self._scores)]
        self._lasting_columns = columns.shape[1] - weekly.shape[1]
        self._grams = sparse.csc_array(sparse.hstack([self._packed(gram) for gram in grams]))
        self._kept: dict[tuple[float, ...], _Eliminated] = {}

    def solve(self, ratios: Floats) -> Solution:
        """Solve at these variances relative to the residual's, in the order of `groups`.

        Raises `LinAlgError` where the model leaves no residual.
        """
        of = dict(zip(self._terms, ratios.tolist(), strict=True))
        key = tuple(of.get(term, 0.0) for term in WEEKLY)
        if key not in self._kept:
            self._kept = dict(list(self._kept.items())[1 - KEPT :]) | {key: self._eliminate(*key)}
        weeks = self._kept[key]
        random = np.repeat(np.sqrt([of[term] for term in self._lasting]), self._sizes)
        criterion, variance, factor = penalised_factor(
            weeks.gram, random, weeks.log_det, self.residual_df
        )
        if self._places is None:
            return Solution(criterion, variance, factor[len(random) :, len(random) :])
        return _CellSolution(criterion, variance, factor, weeks, np.r_[random, 1], self._places)

    def _packed(self, gram: sparse.sparray) -> sparse.coo_array:
        """As one column: the weeks' blocks, then every column's gram with the lasting ones."""
        entries, weekly = sparse.coo_array(gram), self._weeks * self._width
        row, column = entries.row.astype(np.intp), entries.col.astype(np.intp)
        start, lasting = weekly * self._width, column >= weekly
        place = np.where(
            lasting,
            start + row * self._lasting_columns + column - weekly,
            row * self._width + column % max(self._width, 1),
        )
        wanted = lasting | (row < weekly)
        return sparse.coo_array(
            (entries.data[wanted], (place[wanted], np.zeros(wanted.sum(), dtype=np.intp))),
            shape=(start + entries.shape[0] * self._lasting_columns, 1),
        )

    def _eliminate(self, response: float, rater_week: float) -> _Eliminated:
        weeks, width, raters = self._weeks, self._width, self._raters
        packed = self._grams @ np.r_[1, -response / (1 + response * self._scores)]
        own, rest = np.split(packed, [weeks * width**2])
        links, gram = np.split(rest.reshape(-1, self._lasting_columns), [weeks * width])
        scale = np.where(np.arange(width) < raters, np.sqrt(rater_week), 1.0)
        own = own.reshape(weeks, width, width) * np.outer(scale, scale)
        own[:, np.arange(width), np.arange(width)] += self._penalty
        inverse = np.linalg.cholesky(own)
        log_det = 2 * np.log(np.diagonal(inverse, axis1=1, axis2=2)).sum()
        for factor in inverse if width else ():
            factor[:] = linalg.lapack.dtrtri(factor, lower=1)[0]
        links = (inverse * scale) @ links.reshape(weeks, width, len(gram))
        stacked = links.reshape(-1, len(gram))
        return _Eliminated(
            gram - stacked.T @ stacked,
            float(log_det + self._responses @ np.log1p(response * self._scores)),
            inverse[:, raters:, raters:].copy(),
            links[:, raters:].copy(),
        )


def _slots(codes: Codes, weeks: Codes) -> Codes:
    """Number each week's groups from 0."""
    week_of = np.empty(codes.max() + 1, dtype=np.intp)
    week_of[codes] = weeks
    return np.asarray(pd.Series(week_of).groupby(week_of).cumcount(), dtype=np.intp)[codes]
