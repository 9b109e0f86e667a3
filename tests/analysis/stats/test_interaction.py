"""The interaction's rows against least squares, refitted with one more term at a time."""

import numpy as np
import pytest
from pytest import approx

from analysis.stats.cells import Cells
from analysis.stats.interaction import with_week_as_factor, with_week_as_line


def sequential_rows(cells, as_line):
    models, weeks = np.array(cells.models), np.array(cells.weeks)
    by_model = [models == each for each in np.unique(models)[1:]]
    by_week = [weeks] if as_line else [weeks == each for each in np.unique(weeks)[1:]]
    root = np.sqrt(np.bincount(cells.codes))
    design, rows = np.column_stack([np.ones(len(weeks)), *by_model, *by_week]), []
    for term in (week * model for week in by_week for model in by_model):
        wider = np.column_stack([design, term])
        if np.linalg.matrix_rank(wider) > np.linalg.matrix_rank(design):
            design = wider
            rows.append(np.linalg.pinv(design * root[:, None], rcond=1e-10)[-1] * root)
    return np.array(rows).reshape(-1, len(weeks))


@pytest.mark.parametrize("filled", [1.0, 0.7, 0.35])
@pytest.mark.parametrize("as_line", [False, True])
def test_each_row_is_its_terms_coefficient_whichever_cells_are_empty(filled, as_line):
    rng = np.random.default_rng(0)
    for _ in range(40):
        occupied = rng.random(rng.integers(1, 8, size=2)) < filled
        occupied[-1, -1] = True
        model, week = np.nonzero(occupied)
        codes = np.repeat(np.arange(len(model)), rng.choice([1, 3, 72, 7200], len(model)))
        cells = Cells([f"m{each}" for each in model], (week + 1).tolist(), codes)
        found = (with_week_as_line if as_line else with_week_as_factor)(cells)
        assert found == approx(sequential_rows(cells, as_line), abs=1e-8)
