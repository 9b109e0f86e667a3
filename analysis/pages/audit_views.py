"""The lead's pages of an audit."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods, require_safe

from analysis.audit.card_text import card_document, card_markdown
from analysis.audit.findings import needs_reaudit
from analysis.audit.report import report_document
from analysis.audit.results import given_thresholds, latest, refresh
from analysis.pages.downloads import figure_response, table_response
from analysis.typeset.blocks import PAGE_INCHES, PHONE_INCHES, Figure, Table
from analysis.typeset.html import page_blocks
from analysis.typeset.numbering import numbered
from evaluation.common.errors import UserError
from ratings.access import lead_required


@require_http_methods(["GET", "HEAD", "POST"])
@lead_required
def audit(request: Any, audit: str) -> HttpResponse:
    """A POST analyses it again, with the pass marks that it had."""
    found = get_object_or_404(request.lead.audits(), name=audit)
    context: dict[str, Any] = {"audit": found}
    if request.method == "POST":
        try:
            refresh(found, given_thresholds(found))
            return redirect("analysis:audit", audit)
        except UserError as error:
            context["error"] = error
    if result := latest(found):
        files = reverse("analysis:audit", args=[audit])
        blocks = page_blocks(numbered(report_document(result.document)), files)
        first = next(n for n, block in enumerate(blocks) if block["kind"] == "heading")
        cards = [(card, needs_reaudit(card)) for card in result.document.get("cards", ())]
        context |= {"answer": blocks[:first], "cards": cards, "details": blocks[first:]}
    return render(request, "analysis/audit.html", context | {"result": result})


@require_safe
@lead_required
def card(request: Any, audit: str, *, markdown: bool = False) -> HttpResponse:
    found = get_object_or_404(request.lead.audits(), name=audit)
    if (result := latest(found)) is None:
        raise Http404
    cards = {(c["line"], str(c["generation"])): c for c in result.document.get("cards", ())}
    if (stored := cards.get((request.GET.get("line"), request.GET.get("generation")))) is None:
        raise Http404
    dated = stored | {"issued_on": f"{result.computed_at:%Y-%m-%d}"}
    if markdown:
        named = content_disposition_header(True, f"{audit}-{dated['checkpoint']}-card.md")
        headers = {"Content-Disposition": named}
        return HttpResponse(card_markdown(dated), "text/markdown; charset=utf-8", headers=headers)
    document = card_document(dated)
    context = {"audit": found, "result": result, "card": dated, "title": document.title}
    return render(request, "analysis/audit_card.html", context | {"blocks": page_blocks(document)})


@require_safe
@lead_required
def download(request: Any, audit: str, part: str, form: str) -> HttpResponse:
    if (result := latest(get_object_or_404(request.lead.audits(), name=audit))) is None:
        raise Http404
    width = PHONE_INCHES if "narrow" in request.GET else PAGE_INCHES
    report = report_document(result.document, width)
    for block in report.blocks:
        if isinstance(block, Figure) and block.name == part and form in ("svg", "png"):
            return figure_response(request, block, form, report.notice, of=audit)
        if isinstance(block, Table) and block.name == part and form == "csv":
            return table_response(block, simulated=bool(report.notice), of=audit)
    raise Http404
