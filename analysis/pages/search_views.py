"""Searching the responses."""

from typing import Any

from django import forms
from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from analysis.charts.study import spoken
from analysis.pages.answers import readable_responses, with_ratings
from evaluation.models import Study
from evaluation.tables.cells import MAX_WEEK
from ratings.access import lead_required

PAGE_SIZE = 25


class SearchForm(forms.Form):
    q = forms.CharField(required=False, max_length=200)
    model = forms.CharField(required=False, strip=False)
    domain = forms.CharField(required=False, strip=False)
    week = forms.IntegerField(required=False, min_value=1, max_value=MAX_WEEK)
    page = forms.IntegerField(required=False, min_value=1, max_value=10**6)


@require_safe
@lead_required
def responses(request: Any, name: str) -> HttpResponse:
    study, query = get_object_or_404(Study, name=name), SearchForm(request.GET)
    if not query.is_valid():
        raise Http404
    asked = query.cleaned_data
    every = readable_responses(study)
    filters = {"model__name": "model", "wave__number": "week", "prompt__domain": "domain"}
    found = every.filter(**{ours: asked[key] for ours, key in filters.items() if asked[key]})
    if words := asked["q"]:
        found = found.filter(
            Q(text__icontains=words) | Q(prompt__text__icontains=words) | Q(prompt__key=words)
        )
    page = asked["page"] or 1
    # One more than a page tells whether another follows, without counting them all.
    start = (page - 1) * PAGE_SIZE
    chosen = list(
        found.order_by("-wave", "-model", "-prompt").values_list("pk", flat=True)[
            start : start + PAGE_SIZE + 1
        ]
    )
    shown = every.in_bulk(chosen[:PAGE_SIZE])
    context = {
        "study": study,
        "asked": asked,
        "answers": with_ratings(study, [shown[pk] for pk in chosen[:PAGE_SIZE]]),
        "earlier": page - 1,
        "later": page + 1 if len(chosen) > PAGE_SIZE else None,
        "models": study.study_models.order_by("name").values_list("name", flat=True),
        "weeks": study.waves.weekly().values_list("number", flat=True),
        "domains": study.prompts.exclude(domain="")
        .order_by("domain")
        .values_list("domain", flat=True)
        .distinct(),
        "primary": spoken(study.design.rating.primary_criterion),
    }
    return render(request, "analysis/responses.html", context)
