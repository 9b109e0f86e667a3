"""The routes of pairs, as a script uses them."""

import csv

import pytest
from django.test import Client

from ratings.assignment.assigning import open_for_rating
from ratings.models import Preference
from ratings.pairs.judgments import judgments_in_order
from tests.support.api import Api
from tests.support.factories import command
from tests.support.pairs import make_comparison

pytestmark = pytest.mark.django_db


def next_pair(api):
    return api.get("/api/v1/pairs/next/").json()["pair"]


def put(api, pair, route="preference", **body):
    path = f"/api/v1/pairs/{pair['id']}/{route}/"
    return Client().put(path, body, "application/json", headers=api.headers)


def test_a_preference_is_for_the_answer_that_was_on_that_side():
    comparison = make_comparison(10)
    api, sides = Api(comparison.study), set()
    assert api.task() is None
    pair = next_pair(api)
    meant = [2, -2, 1, -1, 0] * 2  # for the new answer; balanced, so that it does not end early
    for for_new in meant:
        new_is_left = pair["left"].startswith("New")
        sides.add(new_is_left)
        pair = put(api, pair, preference=-for_new if new_is_left else for_new).json()["pair"]
    assert pair is None
    assert sides == {True, False}
    judgments = judgments_in_order(comparison)
    assert [judged.preference for judged in judgments] == meant
    sent = Preference.objects.order_by("pk").values_list("preference", flat=True)
    assert [judged.for_left for judged in judgments] == [-preference for preference in sent]


def test_saving_is_safe_to_repeat_and_going_back_adds_a_revision():
    api = Api(make_comparison().study)
    pair = next_pair(api)
    reply = put(api, pair, preference=0, comment="Close.").json()
    assert put(api, pair, preference=0, comment="Close.").json() == reply
    assert (reply["previous"], reply["progress"]) == (pair["id"], {"done": 1, "left": 3})
    own = api.get(f"/api/v1/pairs/{pair['id']}/").json()
    assert (own["pair"], own["preference"], own["comments"]) == (pair, 0, ["Close."])
    assert put(api, pair, preference=-1).json()["pair"] == reply["pair"]
    assert list(Preference.objects.order_by("pk").values_list("preference", flat=True)) == [0, -1]


def test_what_is_not_a_preference_or_not_ones_own_pair_is_refused():
    study = make_comparison().study
    api = Api(study)
    pair = next_pair(api)
    for wrong in (3, -3, "1", 1.0, True, None, [1]):
        reply = put(api, pair, preference=wrong)
        assert (reply.status_code, list(reply.json())) == (400, ["preference"]), wrong
    assert put(api, pair).status_code == 400
    assert put(Api(study, "rater-2"), pair, preference=1).status_code == 404
    assert api.put(pair).status_code == 404
    assert next_pair(Api(make_comparison(1, ["p0"], name="other").study)) is None
    assert not Preference.objects.exists()


def test_comments_and_reasons_reach_the_export(tmp_path):
    comparison = make_comparison(1)
    api = Api(comparison.study)
    pair = next_pair(api)
    assert put(api, pair, "comment", comment="Is A model-b?").json()["preference"] is None
    put(api, pair, "decline", reason="Not my field.")
    command("export_comments", "weekly", "--out", tmp_path / "comments.csv")
    with (tmp_path / "comments.csv").open(encoding="utf-8-sig") as file:
        rows = [
            (r["kind"], r["text"], r["prompt_id"], r["comparison"]) for r in csv.DictReader(file)
        ]
    sides = "model-a@1 with model-b@1"
    assert rows == [
        ("comment", "Is A model-b?", "p0", sides),
        ("cannot_rate", "Not my field.", "p0", sides),
    ]


def test_a_rater_is_taken_to_the_work_that_there_is(client):
    comparison = make_comparison(1, rating={"raters_per_response": 1})
    api = Api(comparison.study)
    client.force_login(
        comparison.study.raters.get().user, "django.contrib.auth.backends.ModelBackend"
    )
    assert client.get("/rate/")["Location"] == "/rate/pairs/"
    open_for_rating(comparison.base_wave)
    assert [client.get(path).status_code for path in ("/rate/", "/rate/pairs/")] == [200, 200]
    assert "/rate/pairs/" in [notice["url"] for notice in api.get().json()["notices"]]
    notices = put(api, next_pair(api), preference=1).json()["notices"]
    assert [notice["url"] for notice in notices] == ["/rate/"]
    assert client.get("/rate/pairs/")["Location"] == "/rate/"
