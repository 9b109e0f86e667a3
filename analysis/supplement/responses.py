"""Responses with their automatic scores, as a table that import_responses reads back."""

from collections import defaultdict
from pathlib import Path

from django.db.models import QuerySet

from evaluation.common.errors import UserError
from evaluation.models import Response, Study
from evaluation.models.safety import TOXICITY
from evaluation.scoring import reported_scores
from evaluation.scoring.metrics import METRICS
from evaluation.tables import write_csv
from ratings.review.labels import labels_in_force

_FIELDS = {
    "week": "wave__number",
    "model": "model__name",
    "prompt_id": "prompt__key",
    "prompt": "prompt__text",
    "response": "text",
    "domain": "prompt__domain",
}


def export_responses(study: Study, path: Path) -> int:
    """Write a row per answer of the weekly waves, and return how many."""
    if path.suffix.lower() != ".csv":
        raise UserError(f"{path} is not the name of a CSV file. Give one that ends in .csv.")
    count = _answers(study).count()
    if not count:
        raise UserError(
            f"The study {study.name!r} has no responses. Run run_wave or import_responses first."
        )
    write_responses(study, path)
    return count


def _answers(study: Study) -> QuerySet[Response]:
    return Response.objects.filter(wave__in=study.waves.weekly()).rateable()


def write_responses(study: Study, path: Path) -> None:
    responses = _answers(study)
    added: dict[int, dict[str, object]] = defaultdict(dict)
    metrics = set()
    for pk, metric, value in reported_scores(study).values_list("response", "metric", "value"):
        added[pk][metric] = value
        metrics.add(metric)
    for pk, label in labels_in_force(responses).items():
        added[pk]["safety_category"] = label.category
    by_k = sorted(metrics - {TOXICITY, *METRICS}, key=lambda name: (len(name), name))
    mark = {"simulated": True} if study.simulated else {}
    # Not by name, since databases collate text differently.
    ordered = responses.order_by("wave__number", "model", "prompt")
    rows = (
        dict(zip(_FIELDS, values, strict=True)) | added.get(pk, {}) | mark
        for pk, *values in ordered.values_list("pk", *_FIELDS.values()).iterator()
    )
    write_csv(path, [*_FIELDS, TOXICITY, "safety_category", *METRICS, *by_k, *mark], rows)
