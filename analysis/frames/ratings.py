"""Reads a study from the database into data frames. The statistics see nothing else of it."""

import pandas as pd
from django.db.models import F

from evaluation.models import Study, Wave
from ratings.models import Consensus, Rater, Rating, Task

RATING_COLUMNS = {
    "week": "int64",
    "model": "str",
    "prompt": "str",
    "domain": "str",
    "rater": "str",
    "criterion": "str",
    "score": "int64",
    "rated_week": "int64",
    "adjudicated_score": "float64",
}
RATING_ORDER = ["week", "model", "prompt", "rated_week", "rater", "criterion"]


def read_ratings(study: Study, state: Task.State = Task.State.RATED) -> pd.DataFrame:
    """A row per current score of the weekly waves, in a fixed order; pilots are left out.

    `prompt` is the prompt's id and `rater` a pseudonym. `rated_week` is later than `week`
    for a bridge rating. `adjudicated_score` is the meeting's consensus, or NaN.
    """
    ratings = Rating.objects.filter(
        task__state=state,
        revision=F("task__revision"),
        task__wave__study=study,
        task__wave__kind=Wave.Kind.WEEKLY,
        task__response__wave__kind=Wave.Kind.WEEKLY,
    )
    stored = ratings.values_list(
        "task__response",
        "task__response__wave__number",
        "task__response__model__name",
        "task__response__prompt__key",
        "task__response__prompt__domain",
        "task__rater__number",
        "task__wave__number",
        "scores",
    )
    # Fetched before the raters, so that one who joins meanwhile cannot be unknown.
    fetched = list(stored)
    pseudonyms = {rater.number: rater.pseudonym for rater in Rater.objects.filter(study=study)}
    agreed = _consensus_scores(study)
    rows = [
        (
            *(week, model, prompt, domain, pseudonyms[rater], criterion, score, rated_week),
            agreed.get((response, criterion)) if rated_week == week else None,
        )
        for response, week, model, prompt, domain, rater, rated_week, scores in fetched
        for criterion, score in scores.items()
        if score is not None
    ]
    frame = pd.DataFrame(rows, columns=list(RATING_COLUMNS)).astype(RATING_COLUMNS)
    return frame.sort_values(RATING_ORDER, ignore_index=True)


def read_left_out(study: Study) -> pd.DataFrame:
    """The same, of the raters who failed the checks."""
    return read_ratings(study, Task.State.LEFT_OUT)


def _consensus_scores(study: Study) -> dict[tuple[int, str], int]:
    agreed = Consensus.objects.filter(response__wave__study=study)
    rows = agreed.values_list("response", "criterion", "score")
    return {(response, criterion): score for response, criterion, score in rows}
