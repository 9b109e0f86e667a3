"""A participant's pages: consent behind the open link, then instructions, and at last the code."""

import re
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from ratings.access import sessions
from ratings.access.views import form_page
from ratings.models import Participant, Recruitment
from ratings.recruiting import arriving
from ratings.recruiting.arriving import Arrival, TurnedAwayError
from ratings.recruiting.leaving import State, release_abandoned, take_out
from ratings.recruiting.progress import come_back, move_on, work_page

PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
_ID = re.compile(r"[\w.@+-]{0,100}", re.ASCII)
_STATUS = {"ended": 410, "full": 410, "no_work": 200, "bad_id": 400}


@never_cache
@form_page
def take_part(request: HttpRequest, link_id: UUID) -> HttpResponse:
    """Only agreeing uses a place, since previews and mail scanners fetch the link too."""
    recruitment = Recruitment.objects.select_related("study").filter(public_id=link_id).first()
    if recruitment is None:
        return _page(request, "turned_away", 404, reason="unknown")
    try:
        return _ask_for_consent(request, recruitment)
    except TurnedAwayError as error:
        return _page(request, "turned_away", _STATUS.get(error.reason, 409), reason=error.reason)


def _ask_for_consent(request: HttpRequest, recruitment: Recruitment) -> HttpResponse:
    study = recruitment.study
    ids = [request.GET.get(name, "").strip() for name in PARAMETERS]
    preview = ids[0].startswith("{{")  # as the lead typed it, before the service has filled it in
    if not (preview or all(map(_ID.fullmatch, ids))):
        raise TurnedAwayError("bad_id")
    if _has_been_here(request, recruitment, ids[0]):
        return redirect("ratings:participation")
    shown = arriving.consent_hash(study)
    changed = request.POST.get("text", shown) != shown
    if request.POST.get("consent") == "yes" and not (preview or changed):
        browser = request.COOKIES.get(settings.CSRF_COOKIE_NAME, "")
        participant = arriving.admit(recruitment, Arrival(ids[0], ids[1], ids[2], browser))
        sessions.sign_in(request, participant.rater)
        return redirect("ratings:participation")
    release_abandoned(study)
    arriving.require_room(recruitment)
    text = _html(arriving.consent_text(study))
    return _page(request, "consent", text=text, hash=shown, preview=preview, changed=changed)


def _has_been_here(request: HttpRequest, recruitment: Recruitment, outside_id: str) -> bool:
    """Another id is another person at the same computer."""
    rater = getattr(request.user, "rater", None)
    if rater is None or rater.study_id != recruitment.study_id:
        return False
    participant = getattr(rater, "participant", None)
    if participant is None:
        raise TurnedAwayError("on_panel")
    if outside_id and outside_id.casefold() != participant.outside_id.casefold():
        return False
    if participant.recruitment_id != recruitment.pk:
        raise TurnedAwayError("took_part")
    return True


@require_safe
def declined(request: HttpRequest) -> HttpResponse:
    return _page(request, "turned_away", reason="declined")


@never_cache
@form_page
def participation(request: Any) -> HttpResponse:
    """Also for someone who has withdrawn, and so is no longer a rater."""
    participant = getattr(getattr(request.user, "rater", None), "participant", None)
    if participant is None or (participant.rater.revoked_at and not _has_withdrawn(participant)):
        return redirect("access:home")
    if request.method == "POST":
        if request.POST.get("action") == "withdraw" and not _has_withdrawn(participant):
            take_out(participant, State.WITHDRAWN)
        elif request.POST.get("action") == "come_back":
            come_back(participant)
        return redirect(request.path)
    move_on(participant)
    recruitment, rules = participant.recruitment, participant.rater.study.design.recruiting
    context: dict[str, object] = {"participant": participant, "rules": rules}
    if participant.state in Participant.AT_WORK:
        context |= {"text": _html(rules.instructions), "work_page": work_page(participant)}
        return _page(request, "instructions", 200, **context)
    if participant.state not in (State.ABANDONED, State.WITHDRAWN):
        screened_out = participant.state == State.SCREENED_OUT
        code = (screened_out and recruitment.screened_out_completion) or recruitment.completion
        context["address" if "://" in code else "code"] = code
    return _page(request, "end", 200, **context)


def _has_withdrawn(participant: Participant) -> bool:
    return participant.state == State.WITHDRAWN


def _html(text: str) -> str:
    """The lead's Markdown. Unlike a model's, it may link to a privacy notice."""
    import nh3
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    return nh3.clean(parser.render(text)).replace("h1>", "h2>")


def _page(request: HttpRequest, name: str, status: int = 200, **context: object) -> HttpResponse:
    return render(request, f"ratings/recruiting/{name}.html", context, status=status)
