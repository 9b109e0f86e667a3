"""Every Label Studio install numbers its users from 1, so a number alone does not say who rated."""

from collections.abc import Sequence

from evaluation.common.errors import UserError
from evaluation.tables.cells import folded
from ratings.importing.table import RatingRow
from ratings.models import Rating

_PLACE = ("wave__number", "model__name", "prompt__key")


def refuse_doubtful_raters(study: str, rows: Sequence[RatingRow], numbered: set[str]) -> None:
    """A rater is beyond doubt if the file repeats all their scores, or only repeats some."""
    doubtful = []
    for rater in sorted(numbered, key=int):
        stored = _stored_scores(study, rater)
        given = {
            (row.week, row.model, row.prompt_id, folded(row.criterion), row.score)
            for row in rows
            if row.rater == rater and row.score is not None
        }
        if not (stored <= given or given <= stored):
            doubtful.append(rater)
    if doubtful:
        raise UserError(
            "This export knows its users only by number, and the study has other ratings under "
            f"the same numbers: {', '.join(doubtful)}. If they are the same people, add "
            "--same-raters. If the export is from another Label Studio install, keep them apart "
            "with a prefix, such as --rater-prefix lab-b-. Nothing was stored."
        )


def _stored_scores(study: str, rater: str) -> set[tuple[object, ...]]:
    ratings = Rating.objects.current().filter(
        task__wave__study__name=study, task__rater__name=rater
    )
    rows = ratings.values_list(*(f"task__response__{field}" for field in _PLACE), "scores")
    return {
        (*place, folded(name), score) for *place, scores in rows for name, score in scores.items()
    }
