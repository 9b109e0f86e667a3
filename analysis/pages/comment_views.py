"""The raters' comments, and their reasons for "cannot rate"."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from analysis.comments.reading import COMMENT, remarks_of
from analysis.comments.table import COLUMNS, comment_rows
from evaluation.models import Study
from evaluation.tables.writer import csv_text
from ratings.access import lead_required

PAGE_SIZE = 50


@require_safe
@lead_required
def comments(request: HttpRequest, name: str) -> HttpResponse:
    study = get_object_or_404(Study, name=name)
    remarks = remarks_of(study)
    count = sum(remark.kind == COMMENT for remark in remarks)
    context = {
        "study": study,
        "page": Paginator(remarks, PAGE_SIZE).get_page(request.GET.get("page")),
        "comments": count,
        "reasons": len(remarks) - count,
        "blind": any(not (remark.model or remark.comparison) for remark in remarks),
    }
    return render(request, "analysis/comments.html", context)


@require_safe
@lead_required
def comments_file(request: HttpRequest, name: str) -> HttpResponse:
    study = get_object_or_404(Study, name=name)
    return HttpResponse(
        csv_text(COLUMNS, comment_rows(study, remarks_of(study))),
        "text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, f"{name}-comments.csv")},
    )
