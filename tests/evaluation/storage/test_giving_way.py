"""A rater saves while a long change holds the database."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from io import StringIO
from types import SimpleNamespace
from unittest import mock

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from evaluation.models import Study
from evaluation.storage import giving_way, waiting
from ratings.models import Rating
from tests.support.api import GOOD, Api, open_wave
from tests.support.factories import command

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.postgres_too]
TABLE = "week,model,prompt_id,rater,score\n9,m,p,imported,3\n"


@pytest.fixture
def api(monkeypatch):
    monkeypatch.setattr(waiting, "TRY_MILLISECONDS", 10)
    monkeypatch.setattr(giving_way, "WAIT_SECONDS", 0.02)
    monkeypatch.setattr(giving_way, "PAUSE_SECONDS", (0.01,))
    return Api(open_wave().study)


@contextmanager
def saving_during(api, statement, times):
    """The first so many statements that start like this are slow, and a rater saves meanwhile."""
    task, saves = api.task(), []

    def save(score):
        try:
            return api.put(task, dict.fromkeys(GOOD, score)).status_code
        finally:
            connection.close()

    def slowly(execute, sql, params, many, context):
        result = execute(sql, params, many, context)
        if sql.startswith(statement) and len(saves) < times:
            saves.append(pool.submit(save, len(saves)))
            time.sleep(0.7)
        return result

    def until_saved(seconds):
        assert saves[-1].result(10) == 200

    pausing = SimpleNamespace(sleep=until_saved, monotonic=time.monotonic)
    with (
        ThreadPoolExecutor(1) as pool,
        connection.execute_wrapper(slowly),
        mock.patch.object(giving_way, "time", pausing),
    ):
        yield
    assert [each.result() for each in saves] == [200] * times


def import_one(tmp_path, study):
    (path := tmp_path / "ratings.csv").write_text(TABLE)
    notes = StringIO()
    call_command("import_ratings", study.name, path, yes=True, stdout=notes, stderr=notes)
    return notes.getvalue()


def test_an_import_lets_the_rater_go_first_and_is_then_stored_once(api, tmp_path):
    study = Study.objects.get()
    with saving_during(api, 'INSERT INTO "evaluation_wave"', times=1):
        said = import_one(tmp_path, study)
    assert said.count("Nothing is changed yet. Trying again") == 1
    assert "1 week, 1 model, 1 prompt, 1 response, 1 rater, 1 rating." in said
    first, second = Rating.objects.order_by("pk")
    assert (first.scores, second.task.rater.name) == (dict.fromkeys(GOOD, 0), "imported")
    assert study.imports.count() == 1


def test_an_import_that_finds_no_gap_stores_nothing_and_fails(api, tmp_path):
    study = Study.objects.get()
    with (
        saving_during(api, 'INSERT INTO "evaluation_wave"', times=2),
        pytest.raises(CommandError, match=r"Nothing was changed\. Run it while no one rates, or"),
    ):
        import_one(tmp_path, study)
    assert list(Rating.objects.values_list("revision", flat=True).order_by("pk")) == [1, 2]
    assert (study.waves.count(), study.imports.count()) == (1, 0)


def test_taking_back_an_import_lets_the_rater_go_first(api, tmp_path):
    study = Study.objects.get()
    import_one(tmp_path, study)
    with saving_during(api, 'DELETE FROM "ratings_rating"', times=1):
        command("undo_import", study.name, "--yes")
    assert Rating.objects.get().scores == dict.fromkeys(GOOD, 0)
    assert (study.waves.count(), study.imports.count()) == (1, 0)


def test_a_revocation_that_gave_way_is_still_made(api):
    study = Study.objects.get()
    command("invite_rater", study.name, "leaver")
    with saving_during(api, 'UPDATE "ratings_rater" SET "revoked_at"', times=1):
        said = command("revoke_rater", study.name, "leaver")
    assert "has ended" in said
    assert study.raters.get(name="leaver").revoked_at
