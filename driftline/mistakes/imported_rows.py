"""The rows that go when an import is taken back, and the later work that forbids it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.apps import apps
from django.db.models import F, Q, QuerySet

import ratings.models as rated
from analysis.models import Alert, ComparisonMade, Result, Unblinding
from evaluation import models as stored
from evaluation.models import Import, Prompt, Response, Study, StudyModel, Wave
from evaluation.storage.removal import (
    Rows,
    Table,
    among,
    referring,
    rows_of,
    values,
    with_dependents,
)
from ratings.models import Rater, Rating, Task

Fills = list[tuple[Table, dict[str, Any], list[int]]]  # the fields as they were, and the ids

# What Driftline made by itself from the imported rows. Any other table counts as people's work.
_DERIVED = {
    *(stored.AutomaticScore, stored.SafetyLabel, stored.Grade, stored.FixedPair, Unblinding),
    *(Task, rated.Handover, rated.Excusal, rated.BridgeItem, rated.LeanDraw, rated.ReviewItem),
}
_RESULTS = {Result, Alert, ComparisonMade}
# These stay if anything else has come to use them. The study is last, since all refer to it.
_NAMED = (stored.Judge, Rater, Prompt, StudyModel, Study)


def added_rows(record: Import) -> Rows:
    return rows_of(
        *(
            apps.get_model(table).objects.filter(pk__range=run)
            for table, runs in record.added.items()
            for run in runs
        )
    )


def rows_to_remove(record: Import, added: Rows, fills: Fills) -> Rows:
    """With all that rests on them, whether or not it may be removed."""
    own = rows_of(
        Import.objects.filter(pk=record.pk),
        # run_wave may have collected a wave that began with imported scores.
        *(part.filter(imported=True) for part in among(Wave, added[Wave])),
        *_resting_on_ratings(record, added[Rating]),
        *(rows for fill in fills for rows in _resting_on_fill(record, *fill)),
    )
    for table in added.keys() - {*_NAMED, Wave, Task}:
        own[table] |= added[table]
    # Its other tasks are seats that it gave the panel, which go only with their response or wave.
    own[Task] |= added[Task] & values(Rating, added[Rating], "task")
    return with_dependents(own)


def later_work(rows: Rows, added: Rows) -> Rows:
    work: Rows = defaultdict(set)
    for table in rows.keys() - _DERIVED - {Import}:
        work[table] = rows[table] - added[table]
    asked = (
        part.filter(judge__imported=False) for part in among(stored.Judgment, work[stored.Judgment])
    )
    work[stored.Judgment] -= rows_of(*asked)[stored.Judgment]
    return work


def add_unused_names(study: Study, rows: Rows, added: Rows, *, reloaded: bool) -> None:
    """The raters, prompts, models, judges and study that only the import had a use for."""
    in_use = rows_of(
        study.raters.exclude(user=None),
        study.study_models.filter(name__in=[spec.name for spec in study.design.models]),
    )
    if reloaded:
        in_use[Prompt], in_use[Study] = added[Prompt], added[Study]
    for table in _NAMED:
        for pk in added[table] - in_use[table]:
            users = referring(table, [pk])
            if all(ids <= rows[other] for other, ids in users.items() if other not in _RESULTS):
                rows[table].add(pk)
                for other, ids in users.items():
                    rows[other] |= ids


def _resting_on_ratings(record: Import, ratings: set[int]) -> Iterator[QuerySet[Any]]:
    """Revisions, meetings and bridge items, none of which refers to a rating by its key."""
    if not ratings:
        return
    study, since = record.study, record.created_at
    tasks, responses = (values(Rating, ratings, field) for field in ("task", "task__response"))
    bridged = Task.objects.filter(wave__study=study, wave__rating_opened_at__gt=since)
    later: list[tuple[QuerySet[Any], str, set[int]]] = [
        (Rating.objects.filter(task__wave__study=study, pk__gt=max(ratings)), "task", tasks),
        (rated.Consensus.objects.filter(created_at__gt=since), "response", responses),
        (rated.MeetingItem.objects.filter(meeting__opened_at__gt=since), "response", responses),
        (rated.BridgeItem.objects.filter(wave__rating_opened_at__gt=since), "response", responses),
        (bridged.exclude(response__wave=F("wave")), "response", responses),
    ]
    for rows, field, ids in later:
        yield from among(rows.model, [pk for pk, to in rows.values_list("pk", field) if to in ids])


def _resting_on_fill(
    record: Import, table: Table, old: dict[str, Any], ids: list[int]
) -> Iterator[QuerySet[Any]]:
    later = Q(created_at__gt=record.created_at)
    resting: list[tuple[Table, str, Q]] = []
    if table is Study and old["settings"] != record.study.settings:
        resting = [(Rating, "task__wave__study", later)]
    elif table is Prompt and not old["text"]:
        asked = Q(called_at__gt=record.created_at)
        resting = [(Rating, "task__response__prompt", later), (Response, "prompt", asked)]
    elif table is Wave:
        resting = [
            (Rating, "task__wave", later),
            (Task, "wave", Q(revision=0)),
            (rated.BridgeItem, "wave", Q()),
        ]
    elif table is Response and old.get("status") == Response.Status.TEXTLESS:
        of_text: list[Table] = [stored.SafetyLabel, stored.Grade, rated.ReviewItem, rated.LeanDraw]
        sides = ("response_a", "response_b")
        resting = [
            (Rating, "task__response", later),
            (Task, "response", Q(revision=0)),
            (stored.AutomaticScore, "response", ~Q(source="imported")),
            *((other, "response", Q()) for other in of_text),
            *((stored.Judgment, side, Q(judge__imported=False)) for side in sides),
            *((stored.FixedPair, side, Q()) for side in sides),
            *((rated.Pair, side, Q()) for side in ("base", "candidate")),
        ]
    for other, field, which in resting:
        yield from (part.filter(which) for part in among(other, ids, field))
