"""What a lead can do from the site. Each takes the posted form, and says what came of it."""

from collections.abc import Callable
from dataclasses import dataclass

from django.http import QueryDict
from django.urls import reverse

from analysis.models import Unblinding
from analysis.pages.controls import Button, week_url
from analysis.pages.form_fields import named_rater, named_week, named_week_or_pilot, number_in
from analysis.stored.updating import analyze_in_background
from evaluation.common.errors import UserError
from evaluation.common.text import counted
from evaluation.models import Study
from ratings.access.invitations import admit_new_rater, admit_rater, find_rater, revoke_rater
from ratings.access.links import new_link
from ratings.assignment.reassigning import reassign, take_back
from ratings.calibration.waiving import waive_calibration
from ratings.closing.close import checked_reason, close_wave
from ratings.meetings.opening import open_meeting
from ratings.models import Lead, Rater, Waiver


@dataclass(frozen=True)
class Done:
    text: str = ""
    invited: int | None = None  # the rater whose link is to be shown, once
    undo: Button | None = None
    go_to: str = ""


def _reason(form: QueryDict, waived: list[str]) -> str:
    reason = form.get("reason", "").strip()
    if reason and not waived:
        raise UserError("A reason belongs to a waiver. Tick the check that you waive.")
    return checked_reason(waived, reason, waived)


def _invite(study: Study, lead: Lead, form: QueryDict) -> Done:
    return _invited(admit_new_rater(study, form.get("name", "")))


def _new_link(study: Study, lead: Lead, form: QueryDict) -> Done:
    return _invited(admit_rater(study, named_rater(study, form).name))


def _invited(rater: Rater) -> Done:
    new_link(rater)
    warning = " They are also a lead, and are recorded as not blind." * hasattr(rater, "dual_role")
    text = f"Send {rater.name} ({rater}) this link. It works once, and is shown only now.{warning}"
    return Done(text, invited=rater.pk)


def _revoke(study: Study, lead: Lead, form: QueryDict) -> Done:
    revoke_rater(rater := named_rater(study, form))
    undo = week_url(study, number_in(form, "week"), action="new_link", name=rater.name)
    text = f"The access of {rater.name} has ended. Their ratings stay."
    return Done(text, undo=Button("Undo", undo))


def _reassign(study: Study, lead: Lead, form: QueryDict) -> Done:
    rater, wave = named_rater(study, form), named_week(study, form)
    to = find_rater(study, taker) if (taker := form.get("to")) else None
    if not (moves := reassign(rater, to=to, week=wave.number)):
        return Done(f"{rater.name} has no unrated task in {wave}.")
    text = f"Took {counted(sum(move.taken for move in moves), 'task')} of {wave} from {rater.name}."
    if unplaced := sum(move.unplaced for move in moves):
        text += f" {unplaced:,} found no rater, since nobody may rate a response twice. Invite one."
    undo = week_url(study, wave.number, action="take_back", name=rater.name)
    return Done(text, undo=Button("Undo", undo))


def _take_back(study: Study, lead: Lead, form: QueryDict) -> Done:
    rater, wave = named_rater(study, form), named_week(study, form)
    take_back(rater, week=wave.number)
    return Done(f"{rater.name} shares the tasks of {wave} again.")


def _meeting(study: Study, lead: Lead, form: QueryDict) -> Done:
    waived = [Waiver.Check.UNRATED.value] * bool(form.get("reason", "").strip())
    wave = named_week_or_pilot(study, form)
    return Done(go_to=open_meeting(wave, unrated_reason=_reason(form, waived)).path)


def _close(study: Study, lead: Lead, form: QueryDict) -> Done:
    wave, waived = named_week(study, form), form.getlist("waive")
    close_wave(wave, waive=waived, reason=_reason(form, waived))
    analyze_in_background(study)
    return Done(f"{wave.title} is closed. Its results are being computed.")


def _waive_calibration(study: Study, lead: Lead, form: QueryDict) -> Done:
    name = named_rater(study, form).name if form.get("name") else None
    waived = waive_calibration(study, _reason(form, ["calibration"]), name)
    return Done("Calibration is waived." if waived else "Calibration was not in the way.")


def _unblind(study: Study, lead: Lead, form: QueryDict) -> Done:
    wave = named_week(study, form)
    if wave.closed_at:
        return Done(f"{wave.title} is closed, so its scores are not hidden.")
    Unblinding.objects.get_or_create(wave=wave, defaults={"lead": lead})
    analyze_in_background(study)
    return Done(f"{wave.title} is unblinded, and every report will say so.")


def _analyze(study: Study, lead: Lead, form: QueryDict) -> Done:
    analyze_in_background(study)
    return Done(go_to=reverse("analysis:study", args=[study.name]))


ACTIONS: dict[str, Callable[[Study, Lead, QueryDict], Done]] = {
    "invite": _invite,
    "new_link": _new_link,
    "revoke": _revoke,
    "reassign": _reassign,
    "take_back": _take_back,
    "meeting": _meeting,
    "close": _close,
    "waive_calibration": _waive_calibration,
    "unblind": _unblind,
    "analyze": _analyze,
}
