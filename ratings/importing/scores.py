"""Storing one wave's imported scores beside those that it already has."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from django.db.models import F, TextField
from django.db.models.functions import Cast

from evaluation.importing.catalog import BATCH
from evaluation.models import Wave
from evaluation.storage.inserting import insert_rows
from evaluation.tables import Problems
from ratings.models import Consensus, Rating, Task
from ratings.models.tasks import random_marks


class Score(NamedTuple):
    response: int
    rater: int
    criterion: str
    value: int
    line: int


@dataclass(slots=True)
class _Sheet:
    """One rater's scores of one response."""

    task: int | None = None
    state: str = Task.State.OPEN
    revision: int = 0
    scores: dict[str, int] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)  # of the scores that the file adds


Sheets = dict[tuple[int, int], _Sheet]  # by response and rater


def store_scores(wave: Wave, scores: list[Score], problems: Problems) -> int:
    """Add the scores given in this wave, and return how many were new."""
    sheets = defaultdict(_Sheet, _stored_sheets(wave))
    for score in scores:
        sheet = sheets[score.response, score.rater]
        if sheet.scores.get(score.criterion) == score.value:
            continue
        if refusal := _refusal(wave, sheet, score, problems):
            problems.add(score.line, refusal)
        else:
            sheet.scores[score.criterion] = score.value
            sheet.lines[score.criterion] = score.line
    changed = {key: sheet for key, sheet in sheets.items() if sheet.lines}
    _save(wave, changed)
    return sum(len(sheet.lines) for sheet in changed.values())


def store_consensus(wave: Wave, scores: list[Score], problems: Problems) -> int:
    """Add the agreed scores of this wave's responses, and return how many were new."""
    stored = Consensus.objects.filter(response__wave=wave)
    held = {row[:2]: row[2] for row in stored.values_list("response_id", "criterion", "score")}
    new = []
    for response, _, criterion, value, line in scores:
        other = held.get((response, criterion))
        if other is None and wave.closed_at:
            problems.add(line, f"{wave} is closed and takes no adjudicated_score; remove it")
        elif other is None:
            held[response, criterion] = value
            new.append((response, criterion, value))
        elif other != value:
            problems.add(
                line,
                f"adjudicated_score is {value}, but this response already has {other} for "
                f"{criterion}; a meeting agrees on one score, so make them the same",
            )
    return len(insert_rows(Consensus, ("response", "criterion", "score"), new))


def _stored_sheets(wave: Wave) -> Sheets:
    tasks = Task.objects.filter(wave=wave).select_for_update()
    rows = list(tasks.values_list("response_id", "rater_id", "pk", "state", "revision"))
    current = Rating.objects.current().filter(task__wave=wave)
    spelled = dict(current.values_list("task_id", Cast("scores", TextField())))
    read = {text: json.loads(text) for text in {"{}", *spelled.values()}}  # few of them differ
    return {row[:2]: _Sheet(*row[2:], dict(read[spelled.get(row[2], "{}")])) for row in rows}


def _refusal(wave: Wave, sheet: _Sheet, score: Score, problems: Problems) -> str:
    if (other := sheet.scores.get(score.criterion)) is not None:
        line = sheet.lines.get(score.criterion)
        where = f"on {problems.place(line)}" if line else "in the study"
        undo = "" if line else ", or first take back the import that gave it with undo_import"
        return (
            f"score is {score.value}, but this rater already gave this response {other} for "
            f"{score.criterion} {where}; an import never replaces a score, so remove the row{undo}"
        )
    if wave.frozen_at:
        return f"{wave} is frozen and takes no new ratings; remove the row"
    if sheet.state == Task.State.DECLINED:
        return "this rater declined to rate this response; remove the row"
    return ""


def _save(wave: Wave, sheets: Sheets) -> None:
    """A task that exists gets a new revision, which keeps the scores that it had."""
    known = [sheet.task for sheet in sheets.values() if sheet.task]
    for start in range(0, len(known), BATCH):
        Task.objects.filter(pk__in=known[start : start + BATCH]).update(
            state=Task.State.RATED, revision=F("revision") + 1
        )
    new = [key for key, sheet in sheets.items() if sheet.task is None]
    ids = insert_rows(
        Task,
        ("response", "rater", "public_id", "position"),
        ((*key, *drawn) for key, drawn in zip(new, random_marks(len(new)), strict=True)),
        wave=wave,
        state=Task.State.RATED,
        revision=1,
    )
    for key, pk in zip(new, ids, strict=True):
        sheets[key].task = pk
    insert_rows(
        Rating,
        ("task", "revision", "scores"),
        ((s.task, s.revision + 1, _json(*s.scores.items())) for s in sheets.values()),
    )


@lru_cache(maxsize=2**12)
def _json(*scores: tuple[str, int]) -> str:
    return json.dumps(dict(scores))
