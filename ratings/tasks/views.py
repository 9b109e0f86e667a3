"""The page on which raters work. It holds no task: its script asks the API for them."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from ratings.access import rater_required
from ratings.api.serializers import MAX_COMMENT_LENGTH


@require_safe
@never_cache
@rater_required
def rate(request: HttpRequest) -> HttpResponse:
    return render(request, "ratings/rate.html", {"max_comment_length": MAX_COMMENT_LENGTH})
