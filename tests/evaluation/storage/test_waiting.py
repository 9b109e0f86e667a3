"""Another program holds SQLite's write lock for longer than a connection's own patience."""

import sqlite3
from contextlib import closing
from io import StringIO
from threading import Timer

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from evaluation.common import cli
from evaluation.models import Response, Study
from evaluation.storage import waiting
from ratings.models import Rating
from tests.support.api import GOOD, Api, open_wave
from tests.support.factories import study_of
from tests.support.fake_service import FakeService

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL has no such lock"),
]


@pytest.fixture
def other(monkeypatch):
    """Its connection. Ours gives up after 20 ms, where a real one takes a minute."""
    monkeypatch.setattr(waiting, "TRY_MILLISECONDS", 20)
    monkeypatch.setattr(waiting, "QUIET_SECONDS", 0.05)
    connection.cursor().execute("PRAGMA busy_timeout = 20")
    path = connection.settings_dict["NAME"]
    with closing(sqlite3.connect(path, isolation_level=None, check_same_thread=False)) as database:
        yield database
    connection.close()


def test_a_wave_waits_and_stores_every_answer_that_it_paid_for(other):
    def answer(call):
        if call is service.calls[0]:
            other.execute("BEGIN IMMEDIATE")
            Timer(0.5, other.rollback).start()
        return "An answer."

    notes = StringIO()
    with FakeService(answer) as service:
        study_of(service.spec("a"), prompts=8)
        call_command("run_wave", "weekly", stdout=StringIO(), stderr=notes)
    assert Response.objects.filter(text="An answer.").count() == len(service.calls) == 8
    assert "is writing to the database. Waiting until it is done." in notes.getvalue()


def test_a_command_that_cannot_wait_does_not_blame_the_disk(other):
    class Impatient(cli.Command):
        needs_database = False

        def handle(self, **options):
            Study.objects.update(simulated=True)

    other.execute("BEGIN IMMEDIATE")
    with pytest.raises(CommandError, match="is writing to the database") as refusal:
        call_command(Impatient())
    assert "disk" not in str(refusal.value)


def test_a_rater_is_told_to_try_again_and_the_rating_is_then_stored(other):
    api = Api(open_wave().study)
    task = api.task()
    other.execute("BEGIN IMMEDIATE")
    reply = api.put(task, GOOD)
    assert (reply.status_code, reply["Retry-After"]) == (503, "5")
    other.rollback()
    assert api.put(task, GOOD).status_code == 200
    assert Rating.objects.get().scores == GOOD
