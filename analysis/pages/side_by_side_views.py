"""The lead's page of comparisons by people."""

from typing import Any

from django.conf import settings
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from analysis.pages.actions import ACTIONS
from analysis.pages.controls import on_site
from analysis.side_by_side import wording
from analysis.side_by_side.reading import comparisons_of, how_it_stands, sides_of
from analysis.typeset.numbers import SIGNED, display_number, true_minus
from evaluation.common.errors import UserError
from evaluation.models import Study
from ratings.access import lead_required
from ratings.access.links import current_link
from ratings.access.redirects import redirect_with, take_outcome
from ratings.models import Comparison, Pair


def comparison_url(comparison: Comparison) -> str:
    return reverse("analysis:side_by_side", args=[comparison.study.name, comparison.pk])


@require_http_methods(["GET", "HEAD", "POST"])
@lead_required
def side_by_side(request: Any, name: str, number: int | None = None) -> HttpResponse:
    """One comparison, by default the latest, with the raters and the other comparisons."""
    study = get_object_or_404(Study, name=name)
    if request.method == "POST":
        return _invite(request, study)
    every = comparisons_of(study)
    shown = every.last() if number is None else get_object_or_404(every, pk=number)
    context = {
        "study": study,
        "raters": study.raters.panel().order_by("number"),
        "others": [
            (each, wording.title(sides_of(each), study.wave_names))
            for each in every.reverse()
            if each != shown
        ],
        **take_outcome(request),
    }
    if invited := context.get("invited"):  # signed again here, since the session is stored
        context["link"] = settings.SITE_URL + current_link(study.raters.get(pk=invited))
    if shown:
        rates = request.lead.dual_roles.filter(rater__study=study, rater__revoked_at=None).exists()
        context |= _progress(shown) | ({} if rates and not shown.ended_at else _figures(shown))
    return render(request, "analysis/side_by_side.html", context)


def _progress(comparison: Comparison) -> dict[str, Any]:
    counts = dict(comparison.pairs.values_list("state").annotate(Count("pk")).order_by())
    identical = counts.get(Pair.State.IDENTICAL, 0)
    return {
        "comparison": comparison,
        "title": wording.title(sides_of(comparison), comparison.study.wave_names),
        "judged": counts.get(Pair.State.JUDGED, 0),
        "identical": identical,
        "differing": sum(counts.values()) - identical,
    }


def _figures(comparison: Comparison) -> dict[str, Any]:
    study, outcome = comparison.study, how_it_stands(comparison)
    names = {rater.pseudonym: rater.name for rater in study.raters.all()}
    return {
        "may_know": True,
        "finding": comparison.ended_at and wording.finding(outcome, study.wave_names),
        "evidence": (outcome["pairs"] or comparison.ended_at)
        and true_minus(wording.evidence(outcome)),
        "by_rater": [
            row | {"name": names[row["rater"]], "mean": display_number(row["preference"], SIGNED)}
            for row in outcome["raters"]
        ],
        "lean": wording.lean_sentence(outcome["lean"]),
    }


def _invite(request: Any, study: Study) -> HttpResponse:
    try:
        done = ACTIONS["invite"](study, request.lead, request.POST)
    except UserError as error:
        return redirect_with(request, request.path, problem=on_site(error.args[0], study))
    return redirect_with(request, request.path, done=done.text, invited=done.invited)
