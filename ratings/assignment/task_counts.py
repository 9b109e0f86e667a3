"""How many of a wave's tasks each rater has in each state."""

from collections import Counter

from django.db.models import Count

from evaluation.models import Wave
from evaluation.storage.snapshots import until_next_write


def task_counts(wave: Wave) -> Counter[tuple[int, str]]:
    """By the rater's id and the state."""

    def count() -> Counter[tuple[int, str]]:
        # Naming the raters lets the database read only the index of their progress.
        tasks = wave.tasks.filter(rater__in=wave.study.raters.all())
        rows = tasks.values_list("rater", "state").annotate(Count("pk"))
        return Counter({(rater, state): number for rater, state, number in rows})

    return until_next_write(("tasks", wave.pk), count)
