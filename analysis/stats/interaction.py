"""Rows over the cell means that are zero when all models move alike.

The pooled df of a joint test depend a little on its basis. This is the sequential (type I) basis
under treatment coding, which lmerTest uses: each row gives an interaction term's coefficient in
the least-squares fit of that term, those before it, and the main effects.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from analysis.stats.cells import Cells
from analysis.stats.likelihood import Codes, Floats, indicators


def with_week_as_factor(cells: Cells) -> Floats:
    """The interaction of model and week.

    A term takes its own cell out of the fit. So its row is that cell, less what the main effects
    predict for it from the cells that are left. Going backwards, those grow by one cell a row.

    Args:
        cells: Those that hold data.

    Returns:
        A row for each term that the cells identify, which may be none.
    """
    model = np.unique(cells.models, return_inverse=True)[1]
    week = np.unique(cells.weeks, return_inverse=True)[1]
    main = sparse.csr_array(sparse.hstack([indicators(model), indicators(week)]))
    tested = _identified(model, week)
    counts = np.bincount(cells.codes)
    weights = counts.astype(float)
    weights[tested] = 0
    information = ((main.T * weights) @ main).toarray()
    inverse = np.linalg.pinv(information, rcond=1e-12, hermitian=True)
    rows = np.empty((len(tested), len(counts)))
    for row, cell in zip(rows[::-1], tested[::-1], strict=True):
        effects = [model[cell], model.max() + 1 + week[cell]]
        pull = inverse[effects].sum(axis=0)
        row[:] = -weights * (main @ pull)
        row[cell], weights[cell] = 1, counts[cell]
        inverse -= np.outer(pull, pull) / (1 / counts[cell] + pull[effects].sum())
    return rows


def _identified(model: Codes, week: Codes) -> Codes:
    """The cells whose term is identified, in the order of the terms.

    The main effects need cells that link the models and weeks into a tree. Those of the first
    model and week have no term and serve first. The last terms give way for any gap.
    """
    order = np.lexsort((model, week, (model == 0) | (week == 0)))
    cost = np.arange(len(order), 0, -1)
    models = model.max() + 1
    links = np.zeros((models + week.max() + 1,) * 2)
    links[model[order], models + week[order]] = cost
    return order[~np.isin(cost, minimum_spanning_tree(links).data)]


def with_week_as_line(cells: Cells) -> Floats:
    """The differences between the models' slopes.

    Args:
        cells: Those that hold data.

    Returns:
        A row for each term that the cells identify, which may be none.
    """
    model = indicators(np.unique(cells.models, return_inverse=True)[1]).toarray()[:, 1:]
    week = np.array(cells.weeks)[:, None]
    main = np.c_[np.ones(len(model)), model, week]
    root_counts = np.sqrt(np.bincount(cells.codes))
    basis = np.empty((0, len(model)))
    rows = []
    for index, column in enumerate(np.c_[main, week * model].T * root_counts):
        rest = column - (basis @ column) @ basis
        rest -= (basis @ rest) @ basis  # a second pass restores orthogonality
        length = np.linalg.norm(rest)
        if length > 1e-7 * np.linalg.norm(column):
            basis = np.vstack([basis, rest / length])
            if index >= main.shape[1]:
                rows.append(rest * root_counts / length**2)
    return np.array(rows).reshape(-1, len(model))
