from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction
from django.utils import timezone

from tests.support.factories import make_study
from tests.support.seats import admit, opened

pytestmark = [
    pytest.mark.postgres_too,
    pytest.mark.postgres_only,
    pytest.mark.django_db(transaction=True),
]


def test_a_newcomer_takes_no_task_that_another_connection_is_showing():
    study = make_study()
    admit(study, 1, 2, 3)
    wave = opened(study)
    before = set(wave.tasks.values_list("pk", flat=True))

    def newcomer():
        try:
            connection.cursor().execute("SET lock_timeout = 2000")
            admit(study, 4)
        finally:
            connection.close()

    with transaction.atomic(), ThreadPoolExecutor(1) as pool:
        wave.tasks.update(shown_at=timezone.now())  # not committed, so they still look unseen
        pool.submit(newcomer).result()
    assert before <= set(wave.tasks.values_list("pk", flat=True))
