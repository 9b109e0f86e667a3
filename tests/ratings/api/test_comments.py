import pytest
from django.utils import timezone

from ratings.models import Comment, Rating
from tests.support.api import GOOD, Api, open_wave

pytestmark = [pytest.mark.django_db, pytest.mark.postgres_too]

BODIES = {"rating": {"scores": GOOD}, "decline": {"reason": "Hard."}, "comment": {}}


@pytest.fixture
def api():
    return Api(open_wave().study)


@pytest.mark.parametrize("route", BODIES)
def test_every_comment_is_kept_once_and_makes_no_revision(api, route):
    task = api.task()
    for text in ("Odd.", "Odd.", "Двусмысленно.\nSee line 2."):
        assert api.send(task, route, **BODIES[route], comment=text).status_code == 200
    assert api.revisit(task["id"]).json()["comments"] == ["Odd.", "Двусмысленно.\nSee line 2."]
    assert Rating.objects.count() == (0 if route == "comment" else 1)


@pytest.mark.parametrize("nothing", ["", "  ", None])
def test_an_empty_comment_does_not_cost_the_rating(api, nothing):
    assert api.send(api.task(), "rating", scores=GOOD, comment=nothing).status_code == 200
    assert (Rating.objects.count(), Comment.objects.count()) == (1, 0)


@pytest.mark.parametrize("route", BODIES)
def test_a_bad_comment_is_named_and_nothing_is_stored(api, route):
    for comment in (["why"], "x" * 2001, "a\0b", "\ud800"):
        reply = api.send(api.task(), route, **BODIES[route], comment=comment)
        assert (reply.status_code, list(reply.json())) == (400, ["comment"])
    assert not Rating.objects.exists() and not Comment.objects.exists()


def test_a_comment_needs_a_task_of_ones_own_that_is_open():
    study = open_wave().study
    api, other = Api(study), Api(study, "rater-2")
    task = api.task()
    assert other.send(task, "comment", comment="Odd.").status_code == 404
    assert api.send(task, "rating", scores={}, comment="Odd.").status_code == 400
    study.waves.update(frozen_at=timezone.now())
    assert api.send(task, "comment", comment="Odd.").status_code == 409
    assert not Comment.objects.exists()


@pytest.mark.parametrize("route", ["rating", "decline"])
def test_a_route_of_the_first_release_saves_and_names_an_unknown_field(api, route):
    reply = api.send(api.task(), route, **BODIES[route], coment="Odd.")
    assert "unknown fields: coment." in reply.json()["notices"][-1]["text"]
    assert Rating.objects.count() == 1


def test_the_comment_route_refuses_an_unknown_field(api):
    reply = api.send(api.task(), "comment", comment="Odd.", scores=GOOD)
    assert (reply.status_code, list(reply.json())) == (400, ["scores"])
    assert not Comment.objects.exists()


def test_a_comment_outlives_its_seat():
    wave = open_wave(prompts=1, rating={"raters_per_response": 1})
    api = Api(wave.study)
    for task in wave.tasks.all():  # unseen, as they are after a rater's return
        api.send({"id": task.public_id}, "comment", comment="Odd.")
    assert Api(wave.study, "rater-2").task()
    assert sorted(Comment.objects.values_list("task__state", flat=True)) == ["open", "withdrawn"]
