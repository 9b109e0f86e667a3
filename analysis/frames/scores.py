"""Reads a study's automatic scores into a data frame."""

import pandas as pd

from evaluation.models import Study
from evaluation.scoring import reported_scores

SCORE_COLUMNS = {
    "week": "int64",
    "model": "str",
    "prompt": "str",
    "domain": "str",
    "metric": "str",
    "value": "float64",
}


def read_scores(study: Study) -> pd.DataFrame:
    """A row per measured score of the weekly waves, in a fixed order. `prompt` is the id."""
    rows = (
        reported_scores(study)
        .exclude(value=None)
        .values_list(
            "response__wave__number",
            "response__model__name",
            "response__prompt__key",
            "response__prompt__domain",
            "metric",
            "value",
        )
    )
    frame = pd.DataFrame(list(rows), columns=list(SCORE_COLUMNS)).astype(SCORE_COLUMNS)
    return frame.sort_values(["metric", "week", "model", "prompt"], ignore_index=True)
