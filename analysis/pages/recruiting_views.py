"""The lead's page of open links, and of the people who came through them."""

from collections import Counter
from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_http_methods

from analysis.pages.controls import on_site
from evaluation.common.errors import UserError
from evaluation.models import Study
from ratings.access import lead_required
from ratings.access.links import current_link, new_link
from ratings.access.redirects import redirect_with, take_outcome
from ratings.models import Participant, Recruitment
from ratings.recruiting import leaving, links


class LinkForm(forms.Form):
    places = forms.IntegerField()
    until = forms.DateField(required=False)
    pairs = forms.BooleanField(required=False)
    completion = forms.CharField(required=False)
    screened_out = forms.CharField(required=False)


@require_http_methods(["GET", "HEAD", "POST"])
@lead_required
def recruiting(request: Any, name: str) -> HttpResponse:
    study = get_object_or_404(Study, name=name)
    if request.method == "POST":
        try:
            return redirect_with(request, request.path, **_act(study, request.POST))
        except UserError as error:
            return redirect_with(request, request.path, problem=on_site(error.args[0], study))
    leaving.release_abandoned(study)
    rows = [_row(each) for each in study.recruitments.order_by("-pk")]
    context = {
        "study": study,
        "rows": rows,
        "came": sum(row["came"] for row in rows),
        "days": links.DEFAULT_DAYS,
        **take_outcome(request),
    }
    if invited := context.get("invited"):  # signed again here, since the session is stored
        context["link"] = settings.SITE_URL + current_link(study.raters.get(pk=invited))
    return render(request, "analysis/recruiting.html", context)


def _row(recruitment: Recruitment) -> dict[str, Any]:
    states = Counter(recruitment.participants.values_list("state", flat=True))
    is_open = not recruitment.has_ended and states.total() < recruitment.places
    return {
        "recruitment": recruitment,
        "address": settings.SITE_URL + recruitment.path,
        "came": states.total(),
        "states": [
            (each.label.lower(), states[each]) for each in Participant.State if states[each]
        ],
        "warnings": list(links.warnings_for(recruitment)) if is_open else [],
    }


def _act(study: Study, fields: QueryDict) -> dict[str, object]:
    match fields.get("action"):
        case "open":
            form = LinkForm(fields)
            if not form.is_valid():
                raise UserError("Give the places as a whole number, and the last day as a date.")
            links.open_recruitment(study, **form.cleaned_data)
            return {"done": "The link is ready. Give it to your recruiting service."}
        case "withdraw":
            chosen = [each for each in study.recruitments.all() if each.path == fields.get("path")]
            if not (chosen and links.end_recruitments(study, only=chosen[0].pk)):
                raise UserError("That link has ended already.")
            return {"done": "The link is withdrawn. Whoever is at work can finish."}
        case "erase":
            rater = leaving.erase(study, str(fields.get("id", ""))).rater
            return {"done": f"The id is erased. The ratings stay, as those of {rater}."}
        case "new_link":
            rater = leaving.find_participant(study, str(fields.get("id", ""))).rater
            if rater.revoked_at:
                raise UserError(f"{rater} has withdrawn, or their access was revoked.")
            new_link(rater)
            return {"done": f"Send this link to {rater} alone. It works once.", "invited": rater.pk}
    raise UserError("Nothing was changed. Use one of this page's buttons.")
