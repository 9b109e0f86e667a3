"""From a verdict to the answers behind it."""

from typing import Any

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from analysis.charts.study import spoken
from analysis.outcomes.alarm_text import week_list
from analysis.pages.answers import Answer, mark_differences, readable_responses, with_ratings
from analysis.results import latest
from evaluation.models import Study
from evaluation.tables.cells import MAX_WEEK
from ratings.access import lead_required


class Query(forms.Form):
    """What the addresses of these pages may carry."""

    model = forms.CharField(required=False, strip=False)
    prompt = forms.CharField(required=False, strip=False)
    week = forms.IntegerField(required=False, min_value=1, max_value=MAX_WEEK)
    before = forms.IntegerField(required=False)
    after = forms.IntegerField(required=False)


def _asked(request: Any) -> dict[str, Any]:
    query = Query(request.GET)
    if not query.is_valid():
        raise Http404
    return query.cleaned_data


@require_safe
@lead_required
def alarm(request: Any, name: str) -> HttpResponse:
    study, asked = get_object_or_404(Study, name=name), _asked(request)
    result = latest(study)
    alarms = result.document["alarms"] if result else []
    found = next(
        (a for a in alarms if (a["model"], a["week"]) == (asked["model"], asked["week"])), None
    )
    if found is None:
        raise Http404
    moved = study.prompts.filter(key__in=[each["prompt"] for each in found["prompts"]])
    texts = dict(moved.values_list("key", "text"))
    context = {
        "study": study,
        "alarm": found,
        "stale": result and result.stale,
        "prompts": [each | {"text": texts.get(each["prompt"], "")} for each in found["prompts"]],
        "before": week_list(found["weeks_before"]),
        "after": week_list(found["weeks_after"]),
    }
    return render(request, "analysis/alarm.html", context)


@require_safe
@lead_required
def compare(request: Any, name: str) -> HttpResponse:
    study, asked = get_object_or_404(Study, name=name), _asked(request)
    model = get_object_or_404(study.study_models, name=asked["model"])
    prompt = get_object_or_404(study.prompts, key=asked["prompt"])
    responses = readable_responses(study).filter(model=model, prompt=prompt)
    answers = with_ratings(study, list(responses.order_by("wave__number")))
    if not answers:
        raise Http404
    after = _nearest(answers, asked["after"] or MAX_WEEK, later=True)
    before = _nearest(answers, asked["before"] or after.response.wave.number - 1, later=False)
    texts = before.response.text, after.response.text
    marked = mark_differences(*texts)
    sides = zip((before, after), marked or [[(text, False)] for text in texts], strict=True)
    context = {
        "study": study,
        "model": model,
        "prompt": prompt,
        "answers": answers,
        "sides": list(sides)[before is after :],
        "before": before,
        "after": after,
        "identical": texts[0] == texts[1],
        "marked": marked is not None,
        "criteria": list(map(spoken, study.design.rating.criteria)),
        "primary": spoken(study.design.rating.primary_criterion),
    }
    return render(request, "analysis/compare.html", context)


def _nearest(answers: list[Answer], week: int, *, later: bool) -> Answer:
    """That week's answer, or else the next one on the side asked for, or else the outermost."""
    ordered = answers if later else answers[::-1]
    reached = (a for a in ordered if (a.response.wave.number - week) * (1 if later else -1) >= 0)
    return next(reached, ordered[-1])
