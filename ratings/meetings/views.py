"""The meeting page, the JSON that it polls and posts, and the lead's minutes."""

from dataclasses import asdict, dataclass
from uuid import UUID

from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from evaluation.models import Wave
from ratings.access import lead_required
from ratings.access.sessions import current_lead, current_rater, renew, was_revoked
from ratings.meetings import actions, forms
from ratings.meetings.agenda import attendees, end_meeting
from ratings.meetings.minutes import minutes_of, minutes_text
from ratings.meetings.state import meeting_state
from ratings.models import Meeting, Rater

_FORMS = {
    "propose": forms.ScoreForm,
    "record": forms.ConsensusForm,
    "move": forms.MoveForm,
    "clear": forms.ItemForm,
    "adjourn": forms.ItemForm,
}


@dataclass(frozen=True)
class _Visitor:
    meeting: Meeting
    rater: Rater | None
    is_lead: bool

    @property
    def facilitates(self) -> bool:
        return self.is_lead or self.meeting.facilitator == self.rater


@require_safe
@never_cache
def page(request: HttpRequest, id: UUID) -> HttpResponse:
    if not (visitor := _admit(request, id)):
        return redirect_to_login(request.get_full_path())
    renew(request)
    context = {
        "meeting_id": id,
        "is_lead": visitor.is_lead,
        "has_review": visitor.meeting.wave.study.design.rating.safety_review,
        "is_rater": visitor.rater is not None,
        "simulated": visitor.meeting.wave.study.simulated,
        "max_note_length": forms.MAX_NOTE_LENGTH,
    }
    return render(request, "ratings/meetings/meeting.html", context)


@require_safe
@never_cache
def state(request: HttpRequest, id: UUID) -> HttpResponse:
    """An empty 204 while the meeting is still at the version given as `since`."""
    if not (visitor := _admit(request, id)):
        return _signed_out(request)
    if request.GET.get("since") == str(visitor.meeting.version):
        return HttpResponse(status=204)
    return _state_reply(visitor)


@require_POST
@never_cache
def act(request: HttpRequest, id: UUID, action: str) -> HttpResponse:
    if not (visitor := _admit(request, id)):
        return _signed_out(request)
    if action not in _FORMS:
        raise Http404
    if action == "propose" and visitor.rater is None:
        return _problem("Only a rater proposes a score.", 403)
    if action != "propose" and not visitor.facilitates:
        return _problem("Only the facilitator can do that.", 403)
    form = _FORMS[action](request.POST, visitor.meeting.wave.study.design.rating.scores)
    if not form.is_valid():
        return _problem(" ".join(f"{name}: {said[0]}" for name, said in form.errors.items()), 400)
    try:
        _carry_out(action, visitor, form.cleaned_data)
    except actions.OutOfTurnError as error:
        return _problem(str(error), 409)
    visitor.meeting.refresh_from_db()
    return _state_reply(visitor)


@require_safe
@lead_required
def minutes(request: HttpRequest, id: UUID) -> HttpResponse:
    meeting = _within_reach(request, id)
    has_review = meeting.wave.study.design.rating.safety_review
    context = {"minutes": minutes_of(meeting), "meeting_id": id, "has_review": has_review}
    return render(request, "ratings/meetings/minutes.html", context)


@require_safe
@lead_required
def minutes_file(request: HttpRequest, id: UUID) -> HttpResponse:
    meeting = _within_reach(request, id)
    name = f"{meeting.wave.study.name}-{slugify(str(meeting.wave))}-minutes.txt"
    return HttpResponse(
        minutes_text(minutes_of(meeting)) + "\n",
        content_type="text/plain; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


@require_safe
@lead_required
def study_page(request: HttpRequest, id: UUID, view: str) -> HttpResponse:
    """A lead may show the meeting to the panel, so its links name neither study nor week."""
    wave = _within_reach(request, id).wave
    reply = redirect(view, wave.study.name)
    if view == "analysis:week" and wave.kind == Wave.Kind.WEEKLY:
        reply["Location"] += f"?week={wave.number}"
    return reply


def _within_reach(request: HttpRequest, id: UUID) -> Meeting:
    studies = request.lead.studies()  # type: ignore[attr-defined]
    return get_object_or_404(Meeting, public_id=id, wave__study__in=studies)


def _carry_out(action: str, visitor: _Visitor, given: dict) -> None:
    meeting, item = visitor.meeting, given["item"]
    if action == "propose" and visitor.rater:
        actions.propose(meeting, item, visitor.rater, given["score"])
    elif action == "record":
        actions.record(meeting, item, given["score"], given["note"])
    elif action == "move":
        actions.move(meeting, item, given["place"])
    elif action == "clear":
        actions.clear_proposals(meeting, item)
    elif action == "adjourn":
        end_meeting(meeting.wave)


def _admit(request: HttpRequest, id: UUID) -> _Visitor | None:
    """None if signed out. To any other outsider, the meeting does not exist."""
    rater, lead = current_rater(request), current_lead(request)
    if rater is None and lead is None:
        return None
    meeting = get_object_or_404(Meeting.objects.select_related("wave__study"), public_id=id)
    attending = rater is not None and attendees(meeting).filter(pk=rater.pk).exists()
    leading = lead is not None and lead.studies().filter(pk=meeting.wave.study_id).exists()
    if not attending and not leading:
        raise Http404
    return _Visitor(meeting, rater if attending else None, leading)


def _state_reply(visitor: _Visitor) -> JsonResponse:
    seen = meeting_state(visitor.meeting, visitor.rater, facilitating=visitor.facilitates)
    return JsonResponse(asdict(seen))


def _signed_out(request: HttpRequest) -> JsonResponse:
    if was_revoked(request):
        return _problem("Your access has ended. Ask the study’s lead.", 403)
    return _problem("You are signed out. Reload this page to sign in. Your note is kept.", 403)


def _problem(detail: str, status: int) -> JsonResponse:
    return JsonResponse({"detail": detail}, status=status)
