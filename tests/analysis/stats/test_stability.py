import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pytest import approx

from analysis.stats.stability import stability
from tests.support.rating_frames import reference_answers, reference_ratings


def of_grid(grid):
    long = pd.DataFrame(grid).rename_axis(index="prompt", columns="week").stack()
    return stability(long.rename("score").reset_index())


@pytest.mark.parametrize("name", ["balanced", "ragged"])
def test_agrees_with_psych(name):
    ratings = reference_ratings(name)
    for row in reference_answers(name)["stability"]:
        ours = stability(ratings[ratings["model"] == row["model"]])
        expected = (row["icc"], row["low"], row["high"])
        assert (ours.icc, ours.low, ours.high) == approx(expected, abs=1e-6)
        assert ours.prompts + ours.prompts_left_out == 240
        assert (ours.prompts_left_out > 0) == (name == "ragged")


def test_the_example_of_shrout_and_fleiss():
    grid = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    found = of_grid(grid)
    assert (found.icc, found.low, found.high) == approx((0.62, 0.07, 0.93), abs=0.005)


@pytest.mark.parametrize(
    ("grid", "icc", "reason"),
    [
        ([[1], [2]], None, "two rated waves"),
        ([[1, 2], [3, np.nan]], None, "two prompts"),
        ([[0.1] * 3] * 3, None, "do not differ"),
        ([[1, 2], [1, 2]], None, "do not differ"),
        ([[0.1] * 3, [0.7] * 3], 1, "no interval"),
        ([[0, 5], [5, 0], [0, 4]], None, "far less than"),
    ],
)
def test_what_cannot_be_estimated_has_a_reason(grid, icc, reason):
    found = of_grid(grid)
    assert (found.icc, found.low, found.high) == (icc, None, None)
    assert reason in found.reason


@settings(max_examples=150)
@given(arrays(int, array_shapes(min_dims=2, max_dims=2, max_side=4), elements=st.integers(0, 3)))
def test_any_grid_gives_an_ordered_interval_or_a_reason(grid):
    found = of_grid(grid / 3)
    json.dumps(asdict(found), allow_nan=False)
    figures = [value for value in (found.low, found.icc, found.high) if value is not None]
    assert (len(figures) < 3) == bool(found.reason)
    assert np.diff([*figures, 1]).min(initial=0) > -1e-9
