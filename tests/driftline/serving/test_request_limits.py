import pytest

from ratings.models import Rating
from tests.support.api import GOOD, Api, open_wave

pytestmark = pytest.mark.django_db


@pytest.mark.slow
def test_by_default_a_rater_can_save_a_thousand_ratings_in_a_burst():
    api = Api(open_wave().study)
    task = api.task()
    assert {api.put(task, GOOD | {"clarity": n % 2}).status_code for n in range(1000)} == {200}
    assert Rating.objects.count() == 1000


def test_past_the_rate_one_person_waits_and_others_do_not(settings, client):
    study = open_wave().study
    hasty, other = Api(study, "hasty"), Api(study, "other")
    settings.REQUESTS_PER_MINUTE = 3
    for get in (hasty.get, lambda: client.get("/sign-in/")):
        replies = [get() for _ in range(4)]
        assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
        assert 0 < int(replies[-1]["Retry-After"]) <= 61
    assert other.get().status_code == client.get("/health/").status_code == 200


def test_a_large_request_is_refused_unread(client):
    api = Api(open_wave().study)
    reply = api.put(api.task(), body=" " * 2**20 + "{}")
    assert (reply.status_code, reply.json()) == (
        413,
        {"detail": "A request may hold 1,024 KB at most."},
    )
    assert client.post("/sign-in/", {"username": "x" * 2**20}).status_code == 413
