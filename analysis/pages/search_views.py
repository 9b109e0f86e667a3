"""The page that lists and searches the responses."""

import re
from array import array
from collections.abc import Sequence
from functools import partial
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from analysis.charts.study import spoken
from analysis.pages.answers import Answer, readable_responses, with_ratings
from analysis.pages.search import (
    NEWEST_FIRST,
    by_score,
    matching,
    passage,
    pattern_for,
    searched_version,
)
from evaluation.models import Study
from evaluation.storage.snapshots import until_changed, until_next_write
from evaluation.tables.cells import MAX_WEEK
from ratings.access import lead_required
from ratings.assignment.panel import has_panel

PAGE_SIZE = 25
ORDERS = {"": "Newest first", "lowest": "Lowest score first", "highest": "Highest score first"}
_FILTERS = {"model": "model__name", "week": "wave__number", "domain": "prompt__domain"}


class SearchForm(forms.Form):
    q = forms.CharField(required=False, max_length=200)
    model = forms.CharField(required=False, strip=False)
    domain = forms.CharField(required=False, strip=False)
    week = forms.IntegerField(required=False, min_value=1, max_value=MAX_WEEK)
    sort = forms.ChoiceField(required=False, choices=list(ORDERS.items()))
    page = forms.IntegerField(required=False, min_value=1, max_value=10**6)


@require_safe
@lead_required
def responses(request: HttpRequest, name: str) -> HttpResponse:
    study, form = get_object_or_404(Study, name=name), SearchForm(request.GET)
    if not form.is_valid():
        raise Http404
    asked = form.cleaned_data
    page, pattern = asked.pop("page") or 1, pattern_for(asked["q"])
    narrowed = any(asked[key] for key in ("q", *_FILTERS))
    # One pass gives the count and every page. The plain list reads just past its own page.
    most = None if narrowed or asked["sort"] else page * PAGE_SIZE + 1
    key, find = ("search", study.pk, most, *asked.values()), partial(_found, study, asked, most)
    if asked["q"] and not asked["sort"]:  # it reads every text, and no rating
        found = until_changed(key, partial(searched_version, study), find)
    else:
        found = until_next_write(key, find)
    chosen = found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    shown = readable_responses(study).in_bulk(list(chosen))
    answers = with_ratings(study, [shown[pk] for pk in chosen if pk in shown])
    domains = study.prompts.exclude(domain="").order_by("domain").values_list("domain", flat=True)
    context = {
        "study": study,
        "asked": asked,
        "narrowed": narrowed,
        "count": len(found),
        "answers": answers,
        "rows": [_row(answer, pattern) for answer in answers],
        "earlier": page - 1,
        "later": page + 1 if len(found) > page * PAGE_SIZE else None,
        "models": study.study_models.order_by("name").values_list("name", flat=True),
        "weeks": study.waves.weekly().values_list("number", flat=True),
        "domains": domains.distinct(),
        "orders": ORDERS,
        "rated": has_panel(study),
        "primary": spoken(study.design.rating.primary_criterion),
    }
    return render(request, "analysis/responses.html", context)


def _found(study: Study, asked: dict[str, Any], most: int | None) -> Sequence[int]:
    filters = {field: asked[key] for key, field in _FILTERS.items() if asked[key]}
    found = readable_responses(study).filter(**filters).order_by(*NEWEST_FIRST)
    if asked["q"]:
        found = matching(study, found, asked["q"])
    if asked["sort"]:
        found = by_score(study, found, lowest=asked["sort"] == "lowest")
    return array("q", found.values_list("pk", flat=True)[:most])  # a fifth of a list's memory


def _row(answer: Answer, pattern: str) -> dict[str, object]:
    prompt = answer.response.prompt
    # A conversation goes by its last question, unless the words were found only in another turn.
    elsewhere = re.search(pattern, prompt.text) and not re.search(pattern, prompt.question)
    asked = prompt.text if elsewhere else prompt.question
    return {
        "answer": answer,
        "prompt": passage(asked or prompt.key, pattern, 120),
        "key": passage(prompt.key, pattern, 120),
        "text": passage(answer.response.text, pattern, 220),
    }
