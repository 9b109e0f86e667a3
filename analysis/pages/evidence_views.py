"""From a verdict to the answers behind it."""

from typing import Any

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from analysis.charts.study import spoken
from analysis.json_types import Entry
from analysis.models import Snapshot
from analysis.outcomes.automatic_text import event_sentence, figure
from analysis.pages.answers import Answer, readable_responses, with_ratings
from analysis.pages.pairs import Pair, answer_pairs
from analysis.pages.side_by_side_views import comparison_url
from analysis.results import latest
from analysis.sections.automatic import change_text, events_of
from analysis.side_by_side.asking import ask_about, can_ask_about, comparison_of
from analysis.side_by_side.wording import finding
from analysis.stored.open_weeks import hidden_weeks
from analysis.typeset.numbers import SIGNED, display_number, p_phrase, true_minus
from evaluation.common.errors import UserError
from evaluation.common.wave_names import WaveNames
from evaluation.models import Study
from evaluation.tables.cells import MAX_WEEK
from ratings.access import lead_required
from ratings.access.redirects import redirect_with, take_outcome

PAIRS_SHOWN = 3
_SIDES = ("before", "after")


class Query(forms.Form):
    """What the addresses of these pages may carry."""

    model = forms.CharField(required=False, strip=False)
    prompt = forms.CharField(required=False, strip=False)
    measure = forms.CharField(required=False, strip=False)
    week = forms.IntegerField(required=False, min_value=1, max_value=MAX_WEEK)
    before = forms.IntegerField(required=False)
    after = forms.IntegerField(required=False)


def _asked(request: Any) -> dict[str, Any]:
    query = Query(request.GET)
    if not query.is_valid():
        raise Http404
    return query.cleaned_data


def _find_alarm(result: Snapshot | None, asked: dict[str, Any]) -> Entry | None:
    """The alarm asked for, with the weeks that it compared in words.

    An automatic one is named by its measure, and comes with the `event` that it is part of.
    """
    if result is None:
        return None
    found = [] if asked["measure"] else list(result.document["alarms"])
    found += [
        each | {"event": event}
        for event in events_of(result.document, asked["model"])
        for each in event
        if asked["measure"] in ("", each["measure"])
    ]
    names = WaveNames.of_results(result.document)
    for each in found:
        if (each["model"], each["week"]) == (asked["model"], asked["week"]):
            return each | {f"{side}_text": names.several(each[f"weeks_{side}"]) for side in _SIDES}
    return None


@require_http_methods(["GET", "HEAD", "POST"])
@lead_required
def alarm(request: Any, name: str) -> HttpResponse:
    study, asked = get_object_or_404(Study, name=name), _asked(request)
    result = latest(study)
    if (found := _find_alarm(result, asked)) is None:
        raise Http404
    event = found.get("event", [found])
    if request.method == "POST":
        return _ask_people(request, study, event)
    comparison = comparison_of(study, event)
    keys = [each["prompt"] for each in found["prompts"]]
    pairs = answer_pairs(study, found["model"], keys, found["weeks_before"], found["weeks_after"])
    by_key = {pair.after.response.prompt.key: pair for pair in pairs}
    hidden = hidden_weeks(study) & {*found["weeks_before"], *found["weeks_after"]}
    context = {
        "study": study,
        "alarm": found,
        "asked": comparison,
        "people": comparison
        and comparison.verdict
        and finding(comparison.outcome, study.wave_names),
        "can_ask": can_ask_about(study, event),
        **take_outcome(request),
        "stale": result and result.stale,
        "hidden": study.wave_names.several(hidden) if hidden else "",
        "prompts": [
            each | {"pair": by_key.get(each["prompt"]), "move": _move(found, each)}
            for each in found["prompts"]
        ],
        "pairs": [pair for pair in pairs if pair.has_texts][:PAIRS_SHOWN],
        "primary": spoken(study.design.rating.primary_criterion),
        "domains": [
            each | {key: display_number(each[key], SIGNED) for key in ("size", "low", "high")}
            for each in found.get("domains", ())
        ],
        **(
            _of_event(found["event"], study.wave_names)
            if "event" in found
            else {"sentence": found["sentence"]}
        ),
    }
    return render(request, "analysis/alarm.html", context)


def _ask_people(request: Any, study: Study, event: list[Entry]) -> HttpResponse:
    try:
        return redirect(comparison_url(ask_about(study, event, request.lead.name)))
    except UserError as error:
        return redirect_with(request, request.get_full_path(), problem=str(error))


def _move(alarm: Entry, prompt: Entry) -> str:
    """One prompt's value on either side. The wording has none."""
    if "before" not in prompt:
        return ""
    if "event" not in alarm:
        return " → ".join(display_number(prompt[side], "z.1f") for side in _SIDES)
    sides = (true_minus(figure(alarm | prompt | {"size": alarm["size"]}, side)) for side in _SIDES)
    return " → ".join(sides).replace(".0%", "%")


def _of_event(event: list[Entry], names: WaveNames) -> dict[str, Any]:
    signals = [signal for alarm in event for signal in alarm["signals"]]
    return {
        "sentence": event_sentence([alarm | {"signals": []} for alarm in event], names),
        "measures": [
            alarm
            | {side: true_minus(figure(alarm, side)) for side in _SIDES}
            | {"change": true_minus(change_text(alarm)), "p": p_phrase(alarm["p"])}
            for alarm in event
        ],
        "details": [line for alarm in event for line in alarm["details"]],
        "signals": [each for index, each in enumerate(signals) if each not in signals[:index]],
    }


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
    shown = {"before": before.response.wave.number, "after": after.response.wave.number}
    names = study.wave_names
    context = {
        "study": study,
        "model": model,
        "prompt": prompt,
        "answers": answers,
        "pair": Pair(before, after),
        "before": before,
        "after": after,
        "both_waves": f"{names.preposition} {names.both(*shown.values())}",
        "missing": sorted(
            {asked[side] for side in shown if asked[side] not in (None, shown[side])}
        ),
        "alarm": asked["week"] and _find_alarm(latest(study), asked),
        "rated": any(answer.ratings for answer in answers),
        "criteria": list(map(spoken, study.design.rating.criteria)),
        "primary": spoken(study.design.rating.primary_criterion),
    }
    return render(request, "analysis/compare.html", context)


def _nearest(answers: list[Answer], week: int, *, later: bool) -> Answer:
    """That week's answer, or else the next one on the side asked for, or else the outermost."""
    ordered = answers if later else answers[::-1]
    reached = (a for a in ordered if (a.response.wave.number - week) * (1 if later else -1) >= 0)
    return next(reached, ordered[-1])
