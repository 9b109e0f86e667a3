"""Reads the grader's scores into a data frame, apart from people's ratings."""

import pandas as pd

from evaluation.grader.planning import grades_of
from evaluation.models import Grade, Study

GRADE_COLUMNS = {
    "week": "int64",
    "model": "str",
    "prompt": "str",
    "domain": "str",
    "grader": "str",
    "setup": "str",
    "criterion": "str",
    "score": "float64",
    "rated_week": "int64",
}


def read_grades(study: Study) -> pd.DataFrame:
    """A row per answer and criterion, in a fixed order. An unreadable `score` is NaN.

    `rated_week` is later than `week` for a bridge item. `setup` differs once the grader or its
    rubrics were amended. A wave whose grades are still being asked for is left out, with all
    later ones, so that no alarm rests on part of a wave.
    """
    grades = grades_of(study).exclude(status=Grade.Status.FAILED)
    stored = list(
        grades.values_list(
            *("response__wave__number", "response__model__name", "response__prompt__key"),
            *("response__prompt__domain", "grader__name", "grader__setup"),
            *("scores", "wave__number", "read"),
        )
    )
    waiting = min((week for *_, week, read in stored if not read), default=float("inf"))
    rows = [
        (*unit, setup[:12], criterion, score, rated_week)
        for *unit, setup, scores, rated_week, _ in stored
        if rated_week < waiting
        for criterion, score in scores.items()
    ]
    frame = pd.DataFrame(rows, columns=list(GRADE_COLUMNS)).astype(GRADE_COLUMNS)
    order = ["week", "model", "prompt", "rated_week", "criterion"]
    return frame.sort_values(order, ignore_index=True)
