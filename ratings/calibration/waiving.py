"""The lead's decision to let raters score without calibrating."""

from django.db import transaction

from evaluation.common.errors import UserError
from evaluation.models import Study
from ratings.assignment.assigning import seat_panel
from ratings.calibration.clearance import is_required, may_rate
from ratings.closing.close import checked_reason
from ratings.models import CalibrationWaiver, Rater


@transaction.atomic
def waive_calibration(
    study: Study, reason: str, rater_name: str | None = None
) -> CalibrationWaiver | None:
    """Clear one rater, or all now and later. Returns None, and records nothing, if none need it."""
    reason = checked_reason(["calibration"], reason, ["calibration"])
    Study.objects.select_for_update().get(pk=study.pk)
    rater = None if rater_name is None else _find_rater(study, rater_name)
    if not is_required(study) or (rater and may_rate(study, [rater])):
        return None
    waiver = study.calibration_waivers.create(rater=rater, reason=reason)
    seat_panel(study)
    return waiver


def _find_rater(study: Study, name: str) -> Rater:
    raters = list(study.raters.order_by("number"))
    wanted = name.strip().casefold()
    if rater := next((rater for rater in raters if rater.name.casefold() == wanted), None):
        return rater
    known = ", ".join(rater.name for rater in raters)
    remedy = f"Its raters are: {known}." if known else "Invite them first, with invite_rater."
    raise UserError(f"--rater: {study.name} has no rater named {name!r}. {remedy}")
