"""The page of the current week, its actions, and the supplement and report as downloads."""

import shutil
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST

from analysis.pages.actions import ACTIONS
from analysis.pages.confirming import CONFIRMATIONS
from analysis.pages.controls import on_site, week_url
from analysis.pages.form_fields import number_in
from analysis.pages.this_week import week_context
from analysis.stored.open_weeks import hidden_weeks
from evaluation.common.errors import UserError
from evaluation.models import Study
from evaluation.storage.snapshots import until_next_write
from ratings.access import lead_required
from ratings.access.links import current_link
from ratings.access.redirects import redirect_with, take_outcome


@require_http_methods(["GET", "HEAD", "POST"])
@lead_required
def week(request: Any, name: str) -> HttpResponse:
    study = get_object_or_404(Study, name=name)
    if request.method == "POST":
        return _act(request, study)
    if "week" in request.GET and _known_week(study, request.GET) is None:
        raise Http404
    return _confirm(request, study) if "action" in request.GET else _page(request, study)


@require_POST
@lead_required
def supplement(request: Any, name: str) -> HttpResponseBase:
    from analysis.supplement.export import export_supplement

    study = get_object_or_404(Study, name=name)
    if hidden := hidden_weeks(study):
        waves = study.wave_names.several(hidden)
        problem = f"The supplement has every score. Close or unblind {waves} first."
        return _refuse(request, study, problem)
    return _zipped(study, "supplement", export_supplement)


@require_POST
@lead_required
def report(request: Any, name: str) -> HttpResponseBase:
    from analysis.report.writing import write_report

    study = get_object_or_404(Study, name=name)
    if hidden_weeks(study):
        problem = "The report has every score. Close or unblind what is still being rated first."
        return _refuse(request, study, problem)
    return _zipped(study, "report", write_report)


def _zipped(study: Study, name: str, write: Callable[[Study, Path], object]) -> FileResponse:
    with TemporaryDirectory() as folder:
        write(study, Path(folder, name))
        archive = shutil.make_archive(f"{folder}/archive", "zip", folder, name)
        content = Path(archive).read_bytes()
    return FileResponse(BytesIO(content), as_attachment=True, filename=f"{study.name}-{name}.zip")


def _page(request: Any, study: Study) -> HttpResponse:
    number, outcome = number_in(request.GET, "week"), take_outcome(request)
    # By the minute too, since a collection window can end without a write.
    key = ("week", study.pk, number, f"{timezone.now():%F %R}")
    context = {"study": study, **until_next_write(key, lambda: week_context(study, number))}
    if invited := outcome.get("invited"):  # signed again here, since the session is stored
        context["link"] = settings.SITE_URL + current_link(study.raters.get(pk=invited))
    return render(request, "analysis/week.html", context | outcome)


def _confirm(request: Any, study: Study) -> HttpResponse:
    if (action := request.GET["action"]) not in CONFIRMATIONS:
        raise Http404
    try:
        context = CONFIRMATIONS[action](study, request.GET)
    except UserError as error:
        return _refuse(request, study, error.args[0])
    context |= {"study": study, "action": action, "week": number_in(request.GET, "week")}
    return render(request, f"analysis/week/confirm/{action}.html", context | take_outcome(request))


def _act(request: Any, study: Study) -> HttpResponse:
    form = request.POST
    if (action := form.get("action")) not in ACTIONS:
        raise Http404
    try:
        if any("\0" in value for value in form.values()):
            raise UserError("The text holds a NUL character. Remove it.")
        done = ACTIONS[action](study, request.lead, form)
    except UserError as error:
        asking = {key: form.get(key) for key in ("pilot", "action", "name")}
        return _refuse(request, study, error.args[0], asking if action in CONFIRMATIONS else None)
    if done.go_to:
        return redirect(done.go_to)
    back = week_url(study, _known_week(study, form))
    return redirect_with(request, back, done=done.text, invited=done.invited, undo=done.undo)


def _refuse(
    request: Any, study: Study, problem: str, asking: dict[str, str] | None = None
) -> HttpResponse:
    """Back to the week that was named, or to its form with all that was typed."""
    fields = request.POST or request.GET
    number = _known_week(study, fields)
    back, shown = week_url(study, number, **asking or {}), on_site(problem, study, number)
    shown["buttons"] = [button for button in shown["buttons"] if button.url != back]
    typed = {key: request.POST.get(key, "") for key in ("action", "name", "to", "reason")}
    return redirect_with(request, back, problem=shown, typed=typed, ticked=fields.getlist("waive"))


def _known_week(study: Study, fields: QueryDict) -> int | None:
    number = number_in(fields, "week")
    return number if number in study.waves.weekly().values_list("number", flat=True) else None
