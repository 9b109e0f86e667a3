"""Who is cleared for weekly tasks, and who has yet to calibrate."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet

from evaluation.models import Study
from ratings.models import CalibrationRound, Rater

Purpose = CalibrationRound.Purpose
Outcome = CalibrationRound.Outcome


@dataclass(frozen=True)
class Clearance:
    """The raters who can sign in, on either side of the gate."""

    cleared: list[Rater]
    waiting: list[Rater]


def may_rate(study: Study, raters: Iterable[Rater]) -> list[Rater]:
    """Those of `raters` who passed calibration or need none, in the order given."""
    if not is_required(study):
        return list(raters)
    passed = rounds_of(study).filter(outcome=Outcome.PASSED)
    cleared = {
        *passed.values_list("raters", flat=True),
        *study.calibration_waivers.values_list("rater", flat=True),
    }
    return [rater for rater in raters if rater.pk in cleared]


def is_required(study: Study) -> bool:
    rating = study.design.rating
    wanted = rating.calibration_items > 0 and rating.raters_per_response > 0
    return wanted and not study.calibration_waivers.filter(rater=None).exists()


def clearance(study: Study) -> Clearance:
    active = list(study.raters.panel().order_by("number"))
    cleared = may_rate(study, active)
    return Clearance(cleared, [rater for rater in active if rater not in cleared])


def rounds_of(study: Study) -> QuerySet[CalibrationRound]:
    rounds = CalibrationRound.objects.filter(wave__study=study)
    return rounds.select_related("wave", "source", "newcomer").order_by("wave__number")


def open_set(study: Study) -> CalibrationRound | None:
    """The generated round that is being collected or scored. There is at most one."""
    return rounds_of(study).filter(outcome=Outcome.OPEN, newcomer=None).first()
