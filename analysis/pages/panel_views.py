"""The lead's view of the panel, and the lead's way into the safety review."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from analysis.pages.panel import panel_context
from evaluation.models import Study, Wave
from evaluation.storage.snapshots import until_next_write
from ratings.access import lead_required
from ratings.calibration.status import calibration_status
from ratings.models import Meeting
from ratings.panel_report.report import panel_report
from ratings.review.items import Queue
from ratings.review.views import serve

MOST_LINKS = 13  # to waves, before the rest are folded away


@require_safe
@lead_required
def panel(request: HttpRequest, name: str) -> HttpResponse:
    study = get_object_or_404(Study, name=name)
    waves = list(study.waves.weekly())
    wave = _chosen(waves, request.GET.get("week"))
    figures = (
        until_next_write(("panel", wave.pk), lambda: panel_context(panel_report(wave)))
        if wave
        else {}
    )
    context = {
        "study": study,
        "waves": waves,
        "nearby": _nearby(waves, wave) if wave else [],
        "wave": wave,
        "calibration": calibration_status(study),
        "meetings": Meeting.objects.filter(wave__study=study).select_related("wave").order_by("pk"),
        **figures,
    }
    return render(request, "analysis/panel.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@lead_required
def review(request: HttpRequest, name: str, item_id: UUID | None = None) -> HttpResponse:
    study = get_object_or_404(Study, name=name)
    queue = Queue(study, request.lead)  # type: ignore[attr-defined]
    return serve(request, queue, reverse("analysis:review", args=[name]), item_id)


def _nearby(waves: list[Wave], wave: Wave) -> list[Wave]:
    start = min(waves.index(wave) - MOST_LINKS // 2, len(waves) - MOST_LINKS)
    return waves[max(start, 0) :][:MOST_LINKS]


def _chosen(waves: list[Wave], week: str | None) -> Wave | None:
    """The week asked for, else the earliest that is being rated, else the last."""
    if week is None:
        being_rated = (wave for wave in waves if wave.rating_opened_at and not wave.closed_at)
        return next(being_rated, waves[-1] if waves else None)
    for wave in waves:
        if str(wave.number) == week:
            return wave
    raise Http404
