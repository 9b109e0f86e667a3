from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import OperationalError, connection

from ratings.closing.close import close_wave
from ratings.closing.gates import findings
from ratings.models import Rating
from ratings.tasks.actions import rate
from tests.support.api import Api
from tests.support.factories import make_study
from tests.support.rated_waves import rated_wave
from tests.support.site import wait_until

pytestmark = pytest.mark.postgres_too

NEVER_WAIT = {"sqlite": "PRAGMA busy_timeout = 0", "postgresql": "SET lock_timeout = 1"}


def on_another_connection(work):
    def run():
        try:
            return work()
        finally:
            connection.close()

    return ThreadPoolExecutor(1).submit(run)


def someone_waits_for_a_lock():
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))")
        return cursor.fetchone()


@pytest.mark.django_db(transaction=True)
def test_a_rating_that_arrives_between_the_checks_and_the_freeze_is_refused(monkeypatch):
    wave = rated_wave(make_study())
    task = wave.tasks.order_by("response").first()
    api = Api(wave.study, task.rater.name)
    scores = dict.fromkeys(wave.study.design.rating.criteria, 5)
    arrivals = []

    def revise_without_waiting():
        connection.cursor().execute(NEVER_WAIT[connection.vendor])
        rate(task.rater, task.public_id, scores)

    def findings_while_ratings_arrive(facts):
        found = findings(facts)
        # Run to its end, so that only a lock can keep it out, however slow its thread.
        with pytest.raises(OperationalError, match="lock"):
            on_another_connection(revise_without_waiting).result()
        arrivals.append(on_another_connection(lambda: api.put({"id": task.public_id}, scores)))
        if connection.vendor == "postgresql":  # where it must read the wave again after waiting
            wait_until(someone_waits_for_a_lock)
        return found

    monkeypatch.setattr("ratings.closing.close.findings", findings_while_ratings_arrive)
    assert close_wave(wave)
    assert arrivals[0].result().status_code == 409
    assert Rating.objects.count() == 36
