import random
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from ratings.access import invite_rater
from ratings.access.invitations import admit_rater
from ratings.assignment.assigning import open_for_rating
from ratings.models import Task
from ratings.tasks.progress import Progress, progress_and_previous
from tests.support.api import GOOD, Api, open_wave
from tests.support.factories import make_wave

pytestmark = [pytest.mark.django_db, pytest.mark.postgres_too]


def test_the_sql_answers_as_the_orm_does_for_each_rater_and_task():
    rng, start = random.Random(0), timezone.now() - timedelta(days=1)
    for name, size in (("first", 3), ("second", 5)):
        frozen = open_wave(name, size)
        open_for_rating(make_wave(frozen.study, 2))
        raters = [admit_rater(frozen.study, f"rater-{number}") for number in (1, 2)]
        frozen.frozen_at = start
        frozen.save()
        for rater in raters:
            live = rater.tasks.filter(wave__frozen_at=None)
            assert progress_and_previous(rater, None) == (Progress(0, live.count(), None), None)
            tasks = list(rater.tasks.order_by("pk"))
            rng.shuffle(tasks)
            for place, task in enumerate(tasks[2:]):
                task.state = rng.choice(Task.State.values)
                task.shown_at = start + timedelta(seconds=30 * place)
                task.save()
            finished, left = live.filter(state__in=["rated", "declined"]), live.filter(state="open")
            progress = Progress(finished.count(), left.count(), 30 * left.count())
            for task in tasks:
                earlier = finished.filter(shown_at__lt=task.shown_at or timezone.now())
                last = earlier.order_by("shown_at").last()
                expected = progress, last and str(last.public_id)
                assert progress_and_previous(rater, task) == expected


@pytest.mark.parametrize(("login", "queries"), [("token", 8), ("session", 9)])
def test_a_rating_takes_few_queries(login, queries, django_assert_num_queries):
    study, browser = open_wave().study, Client()
    if login == "token":
        browser = Client(headers=Api(study).headers)
    else:
        browser.post(invite_rater(study, "rater-1"))
    task = browser.get("/api/v1/tasks/next/").json()["task"]
    with django_assert_num_queries(queries + 2):  # a savepoint and its release
        path = f"/api/v1/tasks/{task['id']}/rating/"
        assert browser.put(path, {"scores": GOOD}, "application/json").json()["task"]
