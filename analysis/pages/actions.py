"""What a lead can do from the site. Each takes the posted form, and says what came of it."""

from collections.abc import Callable
from dataclasses import dataclass

from django.conf import settings
from django.http import QueryDict

from analysis.models import Unblinding
from analysis.stored.updating import analyze_in_background
from evaluation.common.errors import UserError
from evaluation.common.text import counted
from evaluation.models import Study, Wave
from ratings.access.invitations import find_rater, invite_rater, revoke_rater
from ratings.assignment.reassigning import reassign
from ratings.calibration.waiving import waive_calibration
from ratings.closing.close import checked_reason, close_wave, find_wave
from ratings.meetings.opening import open_meeting
from ratings.models import Lead, Waiver


@dataclass(frozen=True)
class Done:
    text: str = ""
    link: str = ""  # to be shown once and passed on
    go_to: str = ""


def _wave(study: Study, form: QueryDict) -> Wave:
    week = form.get("week", "")
    if not (week.isascii() and week.isdigit() and len(week) < 6):
        raise UserError("The form names no week. Reload the page.")
    return find_wave(study, int(week))


def _reason(form: QueryDict, waived: list[str]) -> str:
    reason = form.get("reason", "").strip()
    if waived and not reason:
        raise UserError("A waiver is recorded with its reason. Give one.")
    if reason and not waived:
        raise UserError("A reason belongs to a waiver. Tick the check that you waive.")
    return checked_reason(waived, reason, waived)


def _invite(study: Study, lead: Lead, form: QueryDict) -> Done:
    path = invite_rater(study, name := form.get("name", ""))
    rater = find_rater(study, name)
    warning = " They are also a lead, and are recorded as not blind." * hasattr(rater, "dual_role")
    text = f"Send {rater.name} ({rater}) this link. It works once, and is shown only now.{warning}"
    return Done(text, link=settings.SITE_URL + path)


def _revoke(study: Study, lead: Lead, form: QueryDict) -> Done:
    revoke_rater(rater := find_rater(study, form.get("name", "")))
    return Done(f"The access of {rater.name} has ended. Their ratings stay.")


def _reassign(study: Study, lead: Lead, form: QueryDict) -> Done:
    rater = find_rater(study, form.get("name", ""))
    to = find_rater(study, taker) if (taker := form.get("to")) else None
    moves = reassign(rater, to=to, week=_wave(study, form).number)
    text = f"Took {counted(sum(move.taken for move in moves), 'task')} from {rater.name}."
    if unplaced := sum(move.unplaced for move in moves):
        text += f" {unplaced:,} found no rater, since nobody may rate a response twice. Invite one."
    return Done(text)


def _meeting(study: Study, lead: Lead, form: QueryDict) -> Done:
    waived = [Waiver.Check.UNRATED.value] * bool(form.get("reason", "").strip())
    return Done(go_to=open_meeting(_wave(study, form), unrated_reason=_reason(form, waived)).path)


def _close(study: Study, lead: Lead, form: QueryDict) -> Done:
    wave, waived = _wave(study, form), form.getlist("waive")
    close_wave(wave, waive=waived, reason=_reason(form, waived))
    analyze_in_background(study)
    return Done(f"Week {wave.number} is closed. Its results are being computed.")


def _waive_calibration(study: Study, lead: Lead, form: QueryDict) -> Done:
    waived = waive_calibration(study, _reason(form, ["calibration"]))
    return Done("Calibration is waived." if waived else "Calibration was not in the way.")


def _unblind(study: Study, lead: Lead, form: QueryDict) -> Done:
    wave = _wave(study, form)
    if wave.closed_at:
        return Done(f"Week {wave.number} is closed, so its scores are not hidden.")
    Unblinding.objects.get_or_create(wave=wave, defaults={"lead": lead})
    analyze_in_background(study)
    return Done(f"Week {wave.number} is unblinded, and every report will say so.")


def _analyze(study: Study, lead: Lead, form: QueryDict) -> Done:
    analyze_in_background(study)
    return Done(go_to="..")


ACTIONS: dict[str, Callable[[Study, Lead, QueryDict], Done]] = {
    "invite": _invite,
    "revoke": _revoke,
    "reassign": _reassign,
    "meeting": _meeting,
    "close": _close,
    "waive_calibration": _waive_calibration,
    "unblind": _unblind,
    "analyze": _analyze,
}
