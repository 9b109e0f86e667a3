"""The canary's history, as a page and as a table."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from analysis.canary.history import Standing, history_chart, history_table, standings, verdicts_of
from analysis.charts.svg import lay_out
from analysis.pages.downloads import table_response
from evaluation.common.text import listed
from evaluation.models import Study
from ratings.access import lead_required

LISTED_RUNS = 30
# What matters most comes first.
_HEADLINES = {
    "changed": "{} changed.",
    "suspect": "{} may have changed. The next runs will tell.",
    "failed": "The canary could not read {} in its last run.",
    "unstable": "The canary cannot tell whether {} changed.",
    "learning": "The canary is still learning what is usual for {}.",
}


@require_safe
@lead_required
def canary(request: Any, name: str) -> HttpResponse:
    study = get_object_or_404(Study, name=name)
    found = standings(study)
    models = [
        {
            "standing": each,
            "chart": chart.has_points and lay_out(chart, low=True),
            "runs": verdicts_of(study).filter(run__model=each.model).reverse()[:LISTED_RUNS],
        }
        for each in found
        for chart in [history_chart(study, each.model)]
    ]
    context = {"study": study, "headline": _headline(found), "models": models}
    return render(request, "analysis/canary.html", context)


@require_safe
@lead_required
def canary_table(request: Any, name: str) -> HttpResponse:
    study = get_object_or_404(Study, name=name)
    return table_response(history_table(study), simulated=study.simulated, of=name)


def _headline(found: list[Standing]) -> str:
    if not found:
        return "The canary has not run yet."
    said = [
        headline.format(listed(models))
        for status, headline in _HEADLINES.items()
        if (models := [each.model for each in found if each.status == status])
    ]
    steady = [each for each in found if each.status == "steady"]
    said += [
        f"{each.model} last changed on {began.day} {began:%B %Y}, and is steady now."
        for each in steady
        if each.changes
        for began in [each.changes[-1].began_at]
    ]
    return " ".join(said) or "The canary has found no change in any model."
