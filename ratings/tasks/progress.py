"""How far a rater has come: their counts, their pace, and the task that they can go back to."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from uuid import UUID

from django.db import connection
from django.db.models import DateTimeField
from django.utils import timezone

from ratings.models import Rater, Task

RECENT_TASKS = 20
FEWEST_FOR_A_PACE = 3
BREAK_SECONDS = 600  # a longer stay on one task is a break, and no part of the pace

# Every rating runs this. As querysets it makes a rating miss its target in docs/benchmarks.md.
_SQL = """
SELECT recent.shown_at, counts.finished, counts.unrated, (
    SELECT task.public_id FROM ratings_task task JOIN evaluation_wave wave ON wave.id = task.wave_id
    WHERE task.rater_id = %(rater)s AND task.shown_at < %(before)s
        AND task.state IN ('rated', 'declined') AND wave.frozen_at IS NULL
    ORDER BY task.shown_at DESC LIMIT 1
) AS previous
FROM (
    SELECT COUNT(*) FILTER (WHERE state IN ('rated', 'declined')) AS finished,
        COUNT(*) FILTER (WHERE state = 'open') AS unrated
    FROM ratings_task WHERE rater_id = %(rater)s AND wave_id IN (
        SELECT id FROM evaluation_wave WHERE study_id = %(study)s AND frozen_at IS NULL
    )
) counts
LEFT JOIN (
    SELECT shown_at FROM ratings_task WHERE rater_id = %(rater)s AND shown_at IS NOT NULL
    ORDER BY shown_at DESC LIMIT %(recent)s + 1
) recent ON TRUE
ORDER BY recent.shown_at DESC
"""


@dataclass(frozen=True)
class Progress:
    """Your tasks in all that is open for rating. The time is null until you have a pace."""

    done: int
    left: int
    seconds_left: int | None


def progress_and_previous(rater: Rater, task: Task | None) -> tuple[Progress, str | None]:
    """With the id of the last finished task that was shown before `task` and can be revised."""
    moment = task.shown_at if task and task.shown_at else timezone.now()
    before = DateTimeField().get_db_prep_value(moment, connection)
    values = {"rater": rater.pk, "study": rater.study_id, "before": before, "recent": RECENT_TASKS}
    with connection.cursor() as cursor:
        cursor.execute(_SQL, values)
        rows = cursor.fetchall()
    _, done, left, previous = rows[0]
    stays = [(later[0] - earlier[0]).total_seconds() for later, earlier in pairwise(rows)]
    working = [seconds for seconds in stays if seconds <= BREAK_SECONDS]
    seconds_left = round(left * fmean(working)) if len(working) >= FEWEST_FOR_A_PACE else None
    # SQLite keeps the id without its hyphens.
    return Progress(done, left, seconds_left), previous and str(UUID(str(previous)))
