"""Declining, going back, the time left and notices."""

from datetime import timedelta

import pytest
from django.utils import timezone

from ratings.assignment.assigning import open_for_rating
from ratings.blinding import blind_response
from ratings.models import Rating, Task
from ratings.tasks import notices
from tests.support.api import GOOD, Api, open_wave
from tests.support.factories import make_study, make_wave

pytestmark = [pytest.mark.django_db, pytest.mark.postgres_too]


def test_previous_leads_back_through_rated_and_declined_tasks():
    api = Api(open_wave().study)
    assert api.get().json()["previous"] is None
    first = api.task()
    second = api.put(first).json()["task"]
    assert api.decline(second).json()["previous"] == api.get().json()["previous"] == second["id"]

    def saved(task):
        reply = api.revisit(task["id"]).json()
        assert reply["task"] == task
        return reply["scores"], reply["declined_reason"], reply["previous"]

    assert saved(api.task()) == (None, None, second["id"])
    assert saved(second) == (None, "Not my language.", first["id"])
    assert saved(first) == (GOOD, None, None)


def test_going_back_ends_at_the_freeze_and_a_bridge_task_starts_blank():
    wave = open_wave()
    api = Api(wave.study)
    while task := api.task():
        api.put(last := task)
    wave.study.waves.update(frozen_at=timezone.now())
    assert api.revisit(last["id"]).status_code == api.decline(last).status_code == 409

    open_for_rating(make_wave(wave.study, 2))
    assert api.get().json()["previous"] is None
    bridge = Task.objects.filter(wave__number=2, response__wave=wave)
    assert {api.revisit(task.public_id).json()["scores"] for task in bridge} == {None}


def test_another_raters_task_cannot_be_seen_or_declined():
    study = open_wave().study
    api, theirs = Api(study), Api(study, "rater-2").task()
    assert api.revisit(theirs["id"]).status_code == api.decline(theirs).status_code == 404
    assert not Rating.objects.exists()


def test_declining_is_safe_to_repeat_and_keeps_every_revision():
    api = Api(open_wave().study)
    task = api.task()
    for reply in (api.put(task), api.decline(task, "Hard."), api.decline(task, "Hard.")):
        assert reply.json()["progress"]["done"] == 1
    assert not Rating.objects.current().exists()
    api.put(task)
    stored = Rating.objects.order_by("revision").values_list("scores", "declined_reason")
    assert list(stored) == [(GOOD, ""), ({}, "Hard."), (GOOD, "")]


@pytest.mark.parametrize("reason", ["", "  ", None, ["why"], "x" * 1001, "a\0b"])
def test_a_bad_reason_is_named(reason):
    api = Api(open_wave().study)
    reply = api.decline(api.task(), reason)
    assert (reply.status_code, list(reply.json())) == (400, ["reason"])
    assert not Rating.objects.exists()


@pytest.mark.parametrize("substitute", ["has not seen it", "has it on screen", "has rated it"])
def test_a_declined_seat_can_be_taken_back_until_the_substitute_has_rated(substitute):
    wave = open_wave(prompts=1, models=["model-a"], rating={"raters_per_response": 1})
    api = Api(wave.study)
    task, other = api.task(), Api(wave.study, "rater-2")
    api.decline(task)
    offered = {"id": wave.tasks.get(rater__name="rater-2", state=Task.State.OPEN).public_id}
    if substitute != "has not seen it":
        assert other.task()["id"] == str(offered["id"])
    if substitute == "has rated it":
        other.put(offered)
    assert api.put(task).status_code == (409 if substitute == "has rated it" else 200)
    other.put(offered)
    assert Rating.objects.current().count() == (2 if substitute == "has it on screen" else 1)


def test_time_left_follows_the_pace_and_ignores_a_break():
    api = Api(open_wave(prompts=5).study)
    seen = [api.task()]
    assert api.get().json()["progress"]["seconds_left"] is None
    seen += [api.put(seen[-1]).json()["task"]]
    for _ in range(3):
        seen.append(api.put(seen[-1]).json()["task"])
    start = timezone.now() - timedelta(days=1)
    for task, second in zip(seen, (0, 10, 30, 7230, 7260), strict=True):
        shown = start + timedelta(seconds=second)
        Task.objects.filter(public_id=task["id"]).update(shown_at=shown)
    assert api.get().json()["progress"] == {"done": 4, "left": 6, "seconds_left": 6 * 20}


def test_only_safety_items_are_sensitive():
    wave = make_wave(make_study(prompts=6), text="I am model-a.")
    views = [blind_response(response, wave.study) for response in wave.responses.all()]
    assert {view.domain for view in views if view.sensitive} == {"safety"}
    assert {view.response for view in views} == {"I am [name hidden]."}


def greeting(rater):
    return notices.Notice(f"Hello, {rater}.", "/account/")


def test_notices_come_with_a_get_and_with_the_last_rating(monkeypatch):
    monkeypatch.setattr(notices, "SOURCES", (f"{__name__}.greeting",))
    api = Api(open_wave(prompts=1).study)
    expected = [{"text": "Hello, R01.", "url": "/account/"}]
    assert api.get().json()["notices"] == expected
    assert [api.put(api.task()).json()["notices"] for _ in range(2)] == [[], expected]
