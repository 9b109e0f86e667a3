"""The list of studies, a study's results, and its charts as downloads."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from analysis.audit import results as audit_results
from analysis.audit.wording import headline as audit_headline
from analysis.charts.arrangement import MOST_OVERLAID
from analysis.charts.plot import chart_figure
from analysis.charts.study import downloadable_charts
from analysis.charts.svg import lay_out
from analysis.charts.table import chart_table, tabulate
from analysis.pages.downloads import figure_response, table_response
from analysis.pages.overview import Overview
from analysis.pages.sections import page_sections
from analysis.typeset.blocks import PAGE_INCHES, PHONE_INCHES
from evaluation.models import Study
from ratings.access import lead_required

SHORT_LABEL = 14


@require_safe
@lead_required
def studies(request: Any) -> HttpResponse:
    overviews = [Overview(study) for study in request.lead.studies().order_by("name")]
    audits = [
        (audit, result and audit_headline(result.document), result and result.stale)
        for audit in request.lead.audits().order_by("name")
        for result in [audit_results.latest(audit)]
    ]
    return render(request, "analysis/studies.html", {"overviews": overviews, "audits": audits})


@require_safe
@lead_required
def study(request: Any, name: str) -> HttpResponse:
    overview = Overview(get_object_or_404(Study, name=name))
    drawn = {
        key: {
            "chart": lay_out(chart, low=key != "means"),
            "table": tabulate(chart),
            "name": key,
            "alarmed": any(series.alarms for series in chart.series),
        }
        for key, chart in overview.charts.items()
        if chart.series  # a study of judgments alone has no means
    }
    names = [series.name for series in overview.charts["means"].series] if drawn else []
    measures = [drawn.pop(key) for key in list(drawn) if key.startswith("measure")]
    moved = [each for each in measures if each["alarmed"]]
    context = {
        "study": overview.study,
        # A chart with an alarm is open. So is the first, where the page would have none.
        "moved": (opened := moved or measures[: not overview.is_rated]),
        "quiet": measures[len(opened) :],
        "means_lead": overview.is_rated and (drawn["means"]["alarmed"] or not moved),
        "overview": overview,
        "sections": page_sections(overview),
        "means": drawn.pop("means", None),
        "change_points": drawn.pop("change-points", None),
        "alpha": drawn.pop("alpha", None),
        "secondary": list(drawn.values()),
        # With a panel for each of many models, the further charts start folded.
        "folded": len(names) > MOST_OVERLAID,
        "long_labels": max(map(len, names), default=0) > SHORT_LABEL,
    }
    return render(request, "analysis/study.html", context)


@require_safe
@lead_required
def chart_file(request: Any, name: str, chart: str, form: str) -> HttpResponse:
    overview = Overview(get_object_or_404(Study, name=name))
    rating = overview.study.design.rating
    found = downloadable_charts(overview.results, rating).get(chart) if overview.charts else None
    if found is None or form not in ("csv", "svg", "png"):
        raise Http404
    simulated = overview.study.simulated
    if form == "csv":
        return table_response(chart_table(found), simulated=simulated, of=name)
    if not found.has_points:
        raise Http404
    notice = "SIMULATED DATA" * simulated
    width = PHONE_INCHES if "narrow" in request.GET else PAGE_INCHES
    return figure_response(request, chart_figure(found, width), form, notice, of=name)
