"""Deciding whether calibration needs a fresh set of responses, and who is to score it."""

from django.db import transaction

from evaluation.common.errors import UserError
from evaluation.models import Study, Wave
from evaluation.waves.pilot import next_pilot, plan_pilot
from ratings.calibration.clearance import Outcome, Purpose, clearance, open_set, rounds_of
from ratings.calibration.rounds import SMALLEST_PANEL
from ratings.calibration.status import calibration_status
from ratings.models import CalibrationRound


@transaction.atomic
def plan_set(study: Study) -> Wave | None:
    """The pilot wave to collect now, new or unfinished. None where calls would be wasted."""
    Study.objects.select_for_update().get(pk=study.pk)
    status = calibration_status(study)
    if status.next_step is None:
        return None
    current = open_set(study)
    if current and current.wave.rating_opened_at:
        return None
    if current is None and _everyone_has_a_set(study):
        return None
    if not study.design.models:
        raise UserError(f"The study {study.name!r} has no models to call. {status.next_step}")
    wave = current.wave if current else next_pilot(study)
    plan_pilot(wave)
    if current is None:
        CalibrationRound.objects.create(wave=wave, source=wave, purpose=_purpose(study))
    return wave


def _everyone_has_a_set(study: Study) -> bool:
    waiting = clearance(study).waiting
    checks = rounds_of(study).filter(newcomer__in=waiting, outcome=Outcome.OPEN)
    return 0 < len(waiting) == checks.count()


def _purpose(study: Study) -> Purpose:
    """Newcomers are held to the panel where there is one, never only to each other."""
    raters = clearance(study)
    has_passed = rounds_of(study).filter(outcome=Outcome.PASSED).exists()
    if raters.cleared and (has_passed or len(raters.waiting) < SMALLEST_PANEL):
        return Purpose.REFERENCE
    return Purpose.PANEL
