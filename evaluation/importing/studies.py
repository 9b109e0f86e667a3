"""The study that an import goes into."""

from collections.abc import Sequence

from pydantic import ValidationError

from evaluation.common.errors import UserError
from evaluation.design.schema import Design, Rating
from evaluation.models import Study
from evaluation.starter import starter_rubrics
from evaluation.studies.finding import create_study
from evaluation.tables.cells import folded

Scale = tuple[int, int]


def study_for_import(
    name: str,
    *,
    criteria: Sequence[str] = (),
    scale: Scale | None = None,
    primary: str | None = None,
    unrated: bool = False,
) -> Study:
    """Find the study, or create it with these rating settings.

    A study that earlier imports made and that is still `unrated` has only defaults, which give
    way to settings that do not fit them. Any other study keeps its own.
    """
    study = Study.objects.select_for_update().filter(name=name).first()
    if study is None:
        # It has no pilot, so raters who join have nothing to calibrate on.
        rating = _rating(Rating(calibration_items=0), criteria, scale, primary)
        return create_study(name, Design(rating=rating), starter_rubrics(rating))
    own = study.design.rating
    same_scale = scale in (None, own.scale)
    same_primary = primary is None or folded(primary) == folded(own.primary_criterion)
    known_criteria = set(map(folded, criteria)) <= set(map(folded, own.criteria))
    if unrated and not study.design.models and not (same_scale and same_primary and known_criteria):
        rating = _rating(own, criteria, scale, primary)
        design = study.design.model_copy(update={"rating": rating})
        Study.objects.filter(pk=study.pk).update(
            settings=design.model_dump(mode="json"), rubrics=starter_rubrics(rating)
        )
        return Study.objects.get(pk=study.pk)
    if not (same_scale and same_primary):
        raise UserError(
            f"The study {name!r} has the scale {own.scale[0]}-{own.scale[1]} and the primary "
            f"criterion {own.primary_criterion}. Leave out --scale and --primary, or import "
            "into a new study."
        )
    return study


def mark_simulated(study: Study) -> None:
    study.simulated = True
    study.save(update_fields=["simulated"])


def _rating(
    base: Rating, criteria: Sequence[str], scale: Scale | None, primary: str | None
) -> Rating:
    standard = {folded(name): name for name in Rating().criteria}
    names: dict[str, str] = {}
    for name in criteria or base.criteria:
        names.setdefault(folded(name), standard.get(folded(name), name))
    changes = {
        "criteria": tuple(names.values()),
        "scale": scale or base.scale,
        "primary": primary and names.get(folded(primary), primary),
    }
    try:
        return Rating.model_validate(base.model_dump() | changes)
    except ValidationError as error:
        reason = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise UserError(f"Check --scale and --primary: {reason}.") from error
