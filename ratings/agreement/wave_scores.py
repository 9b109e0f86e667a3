"""A wave's scores on one criterion, as arrays that grow with each new rating."""

import json
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from django.db.models import F, Max, Q, QuerySet, TextField
from django.db.models.functions import Cast, Length
from numpy.typing import NDArray

from evaluation.models import Wave
from evaluation.storage.snapshots import one_snapshot, updated_after_writes
from ratings.assignment.task_counts import task_counts
from ratings.models import Rating, Task


@dataclass(frozen=True)
class Scores:
    """One row for each rating."""

    task: NDArray
    rater: NDArray
    response: NDArray
    prompt: NDArray
    prompt_key: NDArray
    bridge: NDArray
    characters: NDArray  # of the response, when the rating was first read
    score: NDArray
    seconds: NDArray  # NaN: untimed

    def __getitem__(self, rows: NDArray | slice) -> "Scores":
        return Scores(*(column[rows] for column in self.columns()))

    def __len__(self) -> int:
        return len(self.task)

    def columns(self) -> list[NDArray]:
        return [getattr(self, field.name) for field in fields(self)]

    @cached_property
    def own(self) -> "Scores":
        """Without the bridge's."""
        return self[~self.bridge]


class _Read(NamedTuple):
    last_import: int | None
    last_rating: int
    revisions: Scores  # all but "cannot rate", in the order of saving
    current: NDArray  # which of them count
    scores: Scores


_TYPES = (int, int, int, int, object, bool, int, float, float)


def wave_scores(wave: Wave, criterion: str = "") -> Scores:
    """Each task's current score with the time of its first, in the order of first scoring.

    The criterion is the primary one, unless another is named.
    """
    criterion = criterion or wave.study.design.rating.primary_criterion
    key = ("scores", wave.pk, criterion)
    return updated_after_writes(key, partial(_update, wave, criterion)).scores


def _update(wave: Wave, criterion: str, before: _Read | None) -> _Read:
    """Ratings are only added to, and a wave's under its lock, so the new ones have higher ids.

    Only taking back an import removes any, and leaving a rater out lowers the count.
    """
    with one_snapshot():
        last_import = wave.study.imports.aggregate(last=Max("pk"))["last"]
        if before and before.last_import == last_import:
            read = _read(wave, criterion, last_import, before)
            rated = (n for (_, state), n in task_counts(wave).items() if state == Task.State.RATED)
            if read.current.sum() == sum(rated):
                return read
        return _read(wave, criterion, last_import, None)


def _read(wave: Wave, criterion: str, last_import: int | None, before: _Read | None) -> _Read:
    ratings = _newer(wave, before) if before else Rating.objects.filter(task__wave=wave)
    rows = _rows(ratings, criterion)
    if before and not rows:
        return before
    ids, declined, counts, *columns = zip(*rows, strict=True) if rows else [()] * (3 + len(_TYPES))
    new = Scores(*map(np.array, columns, _TYPES))
    scored = ~np.array(declined, bool)
    revisions, current = new[scored], np.array(counts, bool)[scored]
    if before:
        pairs = zip(before.revisions.columns(), revisions.columns(), strict=True)
        revisions = Scores(*map(np.concatenate, pairs))
        still = before.current & ~np.isin(before.revisions.task, new.task)
        current = np.concatenate([still, current])
    return _Read(last_import, max(ids, default=0), revisions, current, _current(revisions, current))


def _newer(wave: Wave, before: _Read) -> QuerySet[Rating]:
    newer = Rating.objects.filter(pk__gt=before.last_rating)
    if newer[len(before.current) :].exists():  # mostly other waves' ratings, then
        return newer.filter(task__wave=wave)
    # The sum keeps SQLite from going through all of the wave's tasks to find a few new ratings.
    return newer.alias(wave=F("task__wave") + 0).filter(wave=wave.pk)


def _rows(ratings: QuerySet[Rating], criterion: str) -> list[tuple[Any, ...]]:
    score = cache(lambda text: json.loads(text).get(criterion))  # few of the texts differ
    rows = (
        ratings.annotate(
            declined=~Q(declined_reason=""),
            counts=Q(task__state=Task.State.RATED, revision=F("task__revision")),
            bridge=~Q(task__response__wave=F("task__wave")),
            characters=Length("task__response__text"),
            spelled=Cast("scores", TextField()),
        )
        .order_by("created_at", "pk")
        .values_list(
            *("pk", "declined", "counts", "task", "task__rater", "task__response"),
            *("task__response__prompt", "task__response__prompt__key", "bridge"),
            *("characters", "spelled", "seconds"),
        )
    )
    return [(*rest, score(spelled), seconds) for *rest, spelled, seconds in rows]


def _current(revisions: Scores, current: NDArray) -> Scores:
    _, first_of_task, task_of = np.unique(revisions.task, return_index=True, return_inverse=True)
    score = np.full(len(revisions), np.nan)
    score[first_of_task[task_of[current]]] = revisions.score[current]
    return replace(revisions, score=score)[~np.isnan(score)]
