import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from ratings.assignment.assigning import open_for_rating
from ratings.blinding import count_masked
from ratings.models import Rating
from tests.support.api import GOOD, Api, open_wave
from tests.support.factories import command, make_study, make_wave

pytestmark = pytest.mark.postgres_too


@pytest.fixture
def wave(db):
    return open_wave()


@pytest.fixture
def api(wave):
    return Api(wave.study)


def test_a_rater_works_to_the_end(api):
    task = api.task()
    assert task == api.task()
    for done in range(1, 5):
        reply = api.put(task).json()
        assert (reply["progress"]["done"], reply["progress"]["left"]) == (done, 4 - done)
        task = reply["task"]
    assert task is None
    assert [rating.scores for rating in Rating.objects.current()] == [GOOD] * 4


def test_a_repeat_stores_nothing_and_a_change_is_a_revision(api):
    task, changed = api.task(), {**GOOD, "clarity": 4}
    assert api.put(task).json() == api.put(task).json() == api.put(task, changed).json()
    stored = Rating.objects.order_by("revision").values_list("revision", "scores")
    assert list(stored) == [(1, GOOD), (2, changed)]
    assert Rating.objects.current().get().scores == changed


def test_simultaneous_repeats_store_one_rating(transactional_db):
    api = Api(open_wave().study)
    task = api.task()

    def put(_):
        try:
            return api.put(task).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(put, range(6))) == {200}
    assert Rating.objects.count() == 1


@pytest.mark.parametrize("score", [6, -1, 2.5, True, False, "4", None, [4], {}, 10**30])
def test_a_bad_score_names_its_field(api, score):
    reply = api.put(api.task(), {**GOOD, "clarity": score})
    assert (reply.status_code, list(reply.json()["scores"])) == (400, ["clarity"])
    assert not Rating.objects.exists()


def test_missing_and_unknown_criteria_are_named(api):
    reply = api.put(api.task(), {"correctness": 1, "clarity": 1, "style": 1})
    assert set(reply.json()["scores"]) == {"instruction_following", "style"}


@pytest.mark.parametrize(
    "body",
    [
        *["", "{", "[]", "null", "{}", '{"scores": [1]}', '{"scores": {"clarity": NaN}}'],
        '{"scores": {"\\ud800": 1}}',
        pytest.param("[" * 50_000, id="deep"),
    ],
)
def test_a_malformed_body_is_a_400(api, body):
    assert api.put(api.task(), body=body).status_code == 400


def test_the_study_sets_scale_and_criteria(db):
    api = Api(open_wave(rating={"criteria": ["fluency"], "scale": [1, 10]}).study)
    task = api.task()
    assert [level["score"] for level in task["criteria"][0]["levels"]] == list(range(1, 11))
    assert [api.put(task, {"fluency": score}).status_code for score in (0, 10)] == [400, 200]


def test_another_raters_task_looks_like_no_task(api, wave):
    theirs, nobodys = api.put(Api(wave.study, "rater-2").task()), api.put({"id": uuid.uuid4()})
    assert (theirs.status_code, theirs.content) == (404, nobodys.content)
    assert api.put({"id": "mistyped"}).content == nobodys.content
    assert not Rating.objects.exists()


def test_a_frozen_wave_takes_no_rating_and_offers_no_task(api, wave):
    task = api.task()
    wave.frozen_at = timezone.now()
    wave.save()
    assert api.put(task).status_code == 409
    assert api.task() is None
    assert not Rating.objects.exists()


def test_tasks_need_a_login_and_a_browser_needs_its_csrf_token(api, wave):
    browser = Client(enforce_csrf_checks=True)
    assert browser.get("/api/v1/tasks/next/").status_code == 401
    browser.force_login(wave.study.raters.get().user, "django.contrib.auth.backends.ModelBackend")
    path = f"/api/v1/tasks/{api.task()['id']}/rating/"
    assert browser.put(path, {"scores": GOOD}, "application/json").status_code == 403


def test_no_hidden_field_reaches_a_rater(db):
    study = make_study("marker-study", 2, models=["marker-model-a", "marker-model-b"])
    wave = make_wave(study, 7654321, text="I am marker-model-b, or marker-returned_model.")
    fields = ["reasoning", "raw_text", "requested_model", "returned_model", "error", "fingerprint"]
    fields += ["finish_reason", "claimed_by", "parameters", "usage"]
    wave.responses.update(**{field: f"marker-{field}" for field in fields})
    for prompt in study.prompts.all():
        prompt.key = prompt.tests = prompt.schema = f"marker-{prompt.key}"
        prompt.save()
    open_for_rating(wave)
    api = Api(study)
    task = api.task()
    replies = [api.get(), api.put(task), api.put(task, {}), api.put({"id": uuid.uuid4()})]
    replies += [api.put({"id": "x"}), api.get("/api/v1/schema/")]
    study.waves.update(frozen_at=timezone.now())
    replies.append(api.put(task))

    assert [reply.status_code for reply in replies] == [200, 200, 400, 404, 404, 200, 409]
    received = b"".join(reply.serialize() for reply in replies).decode().lower()
    assert [word for word in ("marker", "7654321", "week") if word in received] == []
    assert task["response"] == "I am [name hidden], or [name hidden]."
    assert count_masked(wave) == 4


def test_a_rating_takes_the_same_few_queries_in_a_wave_of_any_size(db):
    counts = []
    for prompts in (2, 100):
        api = Api(open_wave(f"size-{prompts}", prompts).study)
        task = api.task()
        with CaptureQueriesContext(connection) as queries:
            api.put(task)
        counts.append(len(queries))
    assert counts[0] == counts[1] <= 14


def test_the_schema_is_valid_and_lists_what_a_task_holds(api, tmp_path):
    command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    paths = api.get("/api/v1/schema/?format=json").json()["paths"]
    assert list(paths["/api/v1/tasks/{id}/rating/"]) == ["put"]
    reply = paths["/api/v1/tasks/next/"]["get"]["responses"]["200"]["content"]["application/json"]
    assert set(reply["schema"]["properties"]["task"]["properties"]) == set(api.task())
