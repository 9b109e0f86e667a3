"""The pages on which raters work. They hold no task: their scripts ask the API."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from ratings.access import rater_required
from ratings.api.serializers import MAX_COMMENT_LENGTH
from ratings.pairs.pool import available_to
from ratings.tasks.queue import has_tasks

_CONTEXT = {"max_comment_length": MAX_COMMENT_LENGTH}


@require_safe
@rater_required
def rate(request: Any) -> HttpResponse:
    if not has_tasks(request.rater) and available_to(request.rater).exists():
        return redirect("ratings:pairs")
    return render(request, "ratings/rate.html", _CONTEXT)


@require_safe
@rater_required
def pairs(request: Any) -> HttpResponse:
    if has_tasks(request.rater) and not available_to(request.rater).exists():
        return redirect("ratings:rate")
    return render(request, "ratings/pairs.html", _CONTEXT)
