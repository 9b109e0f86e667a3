"""Reads a study's automatic scores into a data frame."""

import pandas as pd

from evaluation.models import ImportedScore, Study
from evaluation.scoring import reported_scores

SCORE_COLUMNS = {
    "week": "int64",
    "model": "str",
    "prompt": "str",
    "domain": "str",
    "metric": "str",
    "value": "float64",
}
IMPORTED_COLUMNS = {
    "week": "int64",
    "date": "str",
    "model": "str",
    "prompt": "str",
    "domain": "str",
    "measure": "str",
    "value": "float64",
    "lower_is_better": "bool",
}


def read_imported_scores(study: Study) -> pd.DataFrame:
    """A row per score of `import_scores`, in the order of the runs. A total has no `prompt`."""
    stored = ImportedScore.objects.filter(wave__in=study.waves.weekly()).order_by("pk")
    rows = stored.values_list("wave__number", "date", "model__name", *list(IMPORTED_COLUMNS)[3:])
    frame = pd.DataFrame(list(rows), columns=list(IMPORTED_COLUMNS)).astype(IMPORTED_COLUMNS)
    order = ["measure", "week", "date", "model", "prompt"]
    return frame.sort_values(order, kind="stable", ignore_index=True)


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
