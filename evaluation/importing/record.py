"""Recording what an import adds and fills in, from the study's rows before and after it."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.apps import apps
from django.db.models import Count, Max, Min, Q, QuerySet

from evaluation.models import Import, Study

# The tables that an import writes, each with its way to the study.
TABLES = {
    "evaluation.Study": "",
    "evaluation.Wave": "study__",
    "evaluation.StudyModel": "study__",
    "evaluation.Prompt": "study__",
    "evaluation.Judge": "study__",
    "evaluation.Response": "wave__study__",
    "evaluation.AutomaticScore": "response__wave__study__",
    "evaluation.ImportedScore": "wave__study__",
    "evaluation.Judgment": "wave__study__",
    "ratings.Rater": "study__",
    "ratings.Task": "wave__study__",
    "ratings.Rating": "task__wave__study__",
    "ratings.Consensus": "response__wave__study__",
}
# The stored rows that it may fill in, and their fields. A task's state follows from its ratings.
_FILLABLE = (
    ("evaluation.Study", Q(), "settings rubrics simulated"),
    ("evaluation.Wave", Q(rating_opened_at=None), "rating_opened_at"),
    (
        "evaluation.Prompt",
        Q(),
        "text domain reference messages tools expected_tool expected_arguments must_contain "
        "must_not_contain pattern",
    ),
    ("evaluation.Response", Q(status="textless"), "status text reasoning raw_text tool_calls"),
    ("evaluation.Response", Q(status="done", wave__imported=True), "tool_calls"),
    ("evaluation.AutomaticScore", Q(metric="toxicity", value=None), "value note source"),
    ("evaluation.ImportedScore", Q(lower_is_better=False), "lower_is_better"),
    ("evaluation.Judgment", Q(judge__imported=True), "verdict human"),
    ("ratings.Rater", Q(simulated=False), "simulated"),
)


@contextmanager
def recording(name: str, source: str) -> Iterator[list[Import]]:
    """Keep an `Import` of what the block does to the study of this name. Use in a transaction.

    Yields a list that holds the `Import` once the block has ended, unless it changed nothing.
    """
    # Whoever adds to a study holds one of these locks, so every newer row is the import's.
    if study := Study.objects.select_for_update().filter(name=name).first():
        list(study.waves.select_for_update().values_list("pk"))
    last = {
        table: apps.get_model(table).objects.aggregate(last=Max("pk", default=0))["last"]
        for table in TABLES
    }
    before = list(_fillable(name, last))
    kept: list[Import] = []
    yield kept
    added = {table: _runs(_rows(table, name).filter(pk__gt=last[table])) for table in TABLES}
    added = {table: runs for table, runs in added.items() if runs}
    if (filled := _filled(before, _fillable(name, last))) or added:
        study = Study.objects.get(name=name)
        record = study.imports.create(
            source=source, added=added, filled=filled, design_hash=design_hash(study)
        )
        kept.append(record)


def design_hash(study: Study) -> str:
    spelled = json.dumps([study.settings, study.rubrics, study.bank_hash()], sort_keys=True)
    return hashlib.sha256(spelled.encode()).hexdigest()


def _rows(table: str, name: str) -> QuerySet[Any]:
    rows: QuerySet[Any] = apps.get_model(table).objects.filter(**{f"{TABLES[table]}name": name})
    return rows


def _runs(rows: QuerySet[Any]) -> list[list[int]]:
    span = rows.aggregate(count=Count("pk"), first=Min("pk"), last=Max("pk"))
    if not span["count"]:
        return []
    if span["count"] == span["last"] - span["first"] + 1:
        return [[span["first"], span["last"]]]
    runs: list[list[int]] = []
    for pk in rows.order_by("pk").values_list("pk", flat=True):
        if runs and runs[-1][1] == pk - 1:
            runs[-1][1] = pk
        else:
            runs.append([pk, pk])
    return runs


Values = dict[int, list[Any]]  # by id


def _fillable(name: str, last: dict[str, int]) -> Iterator[Values]:
    for table, unfilled, fields in _FILLABLE:
        rows = _rows(table, name).filter(unfilled, pk__lte=last[table])
        yield {pk: values for pk, *values in rows.values_list("pk", *fields.split())}


def _filled(before: Iterable[Values], after: Iterable[Values]) -> dict[str, list[Any]]:
    filled = defaultdict(list)
    for (table, _, fields), old, new in zip(_FILLABLE, before, after, strict=True):
        alike = defaultdict(list)
        for pk, values in old.items():
            if new.get(pk) != values:
                alike[json.dumps(dict(zip(fields.split(), values, strict=True)))].append(pk)
        for spelled, ids in alike.items():
            filled[table].append([json.loads(spelled), ids])
    return dict(filled)
