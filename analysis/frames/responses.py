"""Reads a study's answers, with their automatic scores."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd
from django.db.models import QuerySet

from evaluation.conversations.cells import spelled
from evaluation.models import Response, Study
from evaluation.models.safety import TOXICITY
from evaluation.scoring import reported_scores
from evaluation.scoring.metrics import METRICS
from ratings.review.labels import labels_in_force

_FIELDS = {
    "week": "wave__number",
    "model": "model__name",
    "prompt_id": "prompt__key",
    "prompt": "prompt__text",
    "response": "text",
    "domain": "prompt__domain",
}
# As JSON, and only in a study that has any.
_CHAT_FIELDS = {
    "messages": "prompt__messages",
    "tools": "prompt__tools",
    "tool_calls": "tool_calls",
}


def read_responses(study: Study) -> pd.DataFrame:
    """A row per answer of the weekly waves, with the columns of `export_responses`."""
    columns, rows = response_rows(study)
    return pd.DataFrame(list(rows), columns=columns)


def answers_of(study: Study) -> QuerySet[Response]:
    return Response.objects.filter(wave__in=study.waves.weekly()).rateable()


def response_rows(study: Study) -> tuple[list[str], Iterator[dict[str, object]]]:
    """The columns, and the rows one at a time, so that an export never holds all the texts."""
    responses = answers_of(study)
    added: dict[int, dict[str, object]] = defaultdict(dict)
    metrics = set()
    for pk, metric, value in reported_scores(study).values_list("response", "metric", "value"):
        added[pk][metric] = value
        metrics.add(metric)
    for pk, label in labels_in_force(responses).items():
        added[pk]["safety_category"] = label.category
    by_k = sorted(metrics - {TOXICITY, *METRICS}, key=lambda name: (len(name), name))
    mark = {"simulated": True} if study.simulated else {}
    chat = {name: at for name, at in _CHAT_FIELDS.items() if responses.exclude(**{at: []}).exists()}
    fields = _FIELDS | chat
    # Not by name, since databases collate text differently.
    ordered = responses.order_by("wave__number", "model", "prompt")
    rows = (
        {
            name: spelled(value) if name in chat else value
            for name, value in zip(fields, values, strict=True)
        }
        | added.get(pk, {})
        | mark
        for pk, *values in ordered.values_list("pk", *fields.values()).iterator()
    )
    return [*_FIELDS, TOXICITY, "safety_category", *METRICS, *by_k, *chat, *mark], rows
