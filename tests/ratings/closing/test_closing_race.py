from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from django.db import connection
from django.test import Client

from ratings.access import issue_token
from ratings.closing import close as closing
from ratings.models import Rating
from tests.support.factories import make_study
from tests.support.rated_waves import rated_wave


@pytest.mark.django_db(transaction=True)
def test_a_rating_that_arrives_between_the_checks_and_the_freeze_is_refused(monkeypatch):
    wave = rated_wave(make_study())
    task = wave.tasks.order_by("response").first()
    token = issue_token(task.rater)

    def revise():
        try:
            return Client().put(
                f"/api/v1/tasks/{task.public_id}/rating/",
                {"scores": dict.fromkeys(wave.study.design.rating.criteria, 5)},
                content_type="application/json",
                headers={"Authorization": f"Token {token}"},
            )
        finally:
            connection.close()

    assert Client().get("/api/v1/tasks/next/").status_code == 401  # loads the views beforehand
    arrivals, findings = [], closing.findings
    with ThreadPoolExecutor(1) as pool:

        def findings_while_a_rating_arrives(facts):
            arrivals.append(pool.submit(revise))
            wait(arrivals, timeout=1)
            return findings(facts)

        monkeypatch.setattr(closing, "findings", findings_while_a_rating_arrives)
        assert closing.close_wave(wave)
        assert arrivals[0].result().status_code == 409
    assert Rating.objects.count() == 36
