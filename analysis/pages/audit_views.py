"""The lead's pages of an audit."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from analysis.audit.report import report_document
from analysis.audit.results import latest
from analysis.pages.downloads import figure_response, table_response
from analysis.typeset.blocks import Figure, Table
from analysis.typeset.html import page_blocks
from ratings.access import lead_required


@require_safe
@lead_required
def audit(request: Any, audit: str) -> HttpResponse:
    found = get_object_or_404(request.lead.audits(), name=audit)
    context: dict[str, Any] = {"audit": found, "result": latest(found)}
    if result := context["result"]:
        files = reverse("analysis:audit", args=[audit])
        context["blocks"] = page_blocks(report_document(result.document), files)
    return render(request, "analysis/audit.html", context)


@require_safe
@lead_required
def download(request: Any, audit: str, part: str, form: str) -> HttpResponse:
    result = latest(get_object_or_404(request.lead.audits(), name=audit))
    report = report_document(result.document) if result else None
    for block in report.blocks if report else ():
        if isinstance(block, Figure) and block.name == part and form in ("svg", "png"):
            return figure_response(request, block, form, report.notice if report else "", of=audit)
        if isinstance(block, Table) and block.name == part and form == "csv":
            return table_response(block, simulated=bool(report and report.notice), of=audit)
    raise Http404
