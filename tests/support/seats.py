"""Panels at work, for the tests of assignment."""

from collections import Counter

from ratings.access.invitations import admit_rater
from ratings.assignment.assigning import open_for_rating
from tests.support.factories import make_wave, rate_task


def admit(study, *numbers):
    return [admit_rater(study, f"rater-{number}") for number in numbers]


def opened(study, week=1):
    wave = make_wave(study, week)
    open_for_rating(wave)
    return wave


def finish(wave, **which):
    for task in wave.tasks.filter(state="open", **which):
        rate_task(task, task.response_id % 6, wave.study)
    return wave


def seats(wave, *fields, **which):
    """How many seats are held, by these fields of the task."""
    held = wave.tasks.filter(state__in=["open", "rated"], **which)
    return Counter(held.values_list(*fields, flat=len(fields) == 1))
