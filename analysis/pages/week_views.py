"""The page of the current week, its actions, and the supplement as a download."""

import shutil
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST

from analysis.outcomes.alarm_text import week_list
from analysis.pages.actions import ACTIONS
from analysis.pages.this_week import week_context
from analysis.stored.open_weeks import hidden_weeks
from evaluation.common.errors import UserError
from evaluation.models import Study
from evaluation.storage.snapshots import until_next_write
from ratings.access import lead_required

_DONE = "lead_done"


@require_http_methods(["GET", "HEAD", "POST"])
@lead_required
def week(request: Any, name: str) -> HttpResponse:
    study = get_object_or_404(Study, name=name)
    if request.method != "POST":
        return _page(request, study, done=request.session.pop(_DONE, None))
    if not (action := ACTIONS.get(request.POST.get("action"))):
        raise Http404
    try:
        if any("\0" in value for value in request.POST.values()):
            raise UserError("The text holds a NUL character. Remove it.")
        done = action(study, request.lead, request.POST)
    except UserError as error:
        return _page(request, study, problem=str(error), status=400)
    if done.link:  # not through the session, which would store it
        return _page(request, study, done=done.text, link=done.link)
    if not done.go_to:
        request.session[_DONE] = done.text
    return redirect(done.go_to or request.get_full_path())


@require_POST
@lead_required
def supplement(request: Any, name: str) -> HttpResponseBase:
    from analysis.supplement.export import export_supplement

    study = get_object_or_404(Study, name=name)
    if hidden := hidden_weeks(study):
        problem = (
            f"The supplement has every score. Close or unblind {week_list(sorted(hidden))} first."
        )
        return _page(request, study, problem=problem, status=409)
    with TemporaryDirectory() as folder:
        export_supplement(study, Path(folder, "supplement"))
        archive = shutil.make_archive(f"{folder}/archive", "zip", folder, "supplement")
        content = Path(archive).read_bytes()
    return FileResponse(
        BytesIO(content), as_attachment=True, filename=f"{study.name}-supplement.zip"
    )


def _page(request: Any, study: Study, status: int = 200, **said: object) -> HttpResponse:
    asked = request.GET.get("week", "")
    number = int(asked) if asked.isascii() and asked.isdigit() and len(asked) < 6 else None
    # By the minute too, since a collection window can end without a write.
    key = ("week", study.pk, number, f"{timezone.now():%F %R}")
    context = until_next_write(key, lambda: week_context(study, number))
    return render(request, "analysis/week.html", {"study": study, **context, **said}, status=status)
