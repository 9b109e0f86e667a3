"""The pages keep what they have read, so each test visits them before and after a write."""

import re
from concurrent.futures import ThreadPoolExecutor

import krippendorff
import numpy as np
import pytest
from django.db import connection
from django.utils.html import strip_tags

from evaluation.models import Response
from ratings.access import invite_rater
from ratings.access.invitations import revoke_rater
from ratings.assignment.assigning import open_for_rating
from ratings.models import Rating, Task
from ratings.tasks.actions import decline, rate
from tests.support.factories import command, make_study, make_wave
from tests.support.importing import importer
from tests.support.rated_waves import PANEL, rated_wave

# Nothing is kept inside a transaction, which other tests run in.
pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.postgres_too]
RATED = "week,model,prompt_id,rater,criterion,score"
ANSWERED = "week,model,prompt_id,prompt,response"


@pytest.fixture
def table():
    """Twelve responses by three raters, the last of whom has two left."""
    scores = np.random.default_rng(0).integers(6, size=(12, 3)).astype(float)
    scores[10:, 2] = np.nan
    return scores


@pytest.fixture
def wave(table, lead):
    made = rated_wave(make_study(), lambda *at: None if np.isnan(table[at]) else int(table[at]))
    check(lead, table, waiting=2)
    return made


def text(lead, page):
    reply = lead.get(f"/studies/weekly/{page}")
    assert reply.status_code == 200
    return " ".join(strip_tags(reply.text.replace("><", "> <")).split())


def check(lead, table, *, waiting=0, declined=0, vacant=0):
    week, panel = text(lead, "week/"), text(lead, "panel/")
    given = ~np.isnan(table)
    rated, alpha = given.sum(), krippendorff.alpha(table.T, level_of_measurement="ordinal")
    assert f"α = {alpha:.3f} " in week
    assert f"α = {alpha:.3f} " in panel
    assert f"Rated {rated} of {rated + waiting + vacant}" in week
    assert (
        f"Rated {rated} Could not be rated {declined} Waiting for their rater {waiting} "
        f"Held by nobody {vacant}"
    ) in panel
    leniencies = [
        np.nanmean(table[:, rater] - np.nanmean(np.delete(table, rater, axis=1), axis=1))
        for rater in range(3)
        if given[:, rater].sum() >= 10
    ]
    shown = re.findall(r"Leniency (\S+) points", panel.replace("\N{MINUS SIGN}", "-"))
    assert list(map(float, shown)) == pytest.approx(leniencies, abs=0.0051)


def task_at(wave, row, column):
    return wave.tasks.get(response=wave.responses.order_by("pk")[row], rater__name=PANEL[column])


def score(task, value):
    rate(task.rater, task.public_id, dict.fromkeys(task.wave.study.design.rating.criteria, value))


def test_new_revised_and_declined_ratings(lead, wave, table):
    for row, column, value, waiting in [(10, 2, 5, 1), (0, 0, 0, 1), (10, 2, 1, 1), (11, 2, 3, 0)]:
        score(task_at(wave, row, column), value)
        table[row, column] = value
        check(lead, table, waiting=waiting)
    task = task_at(wave, 3, 1)
    decline(task.rater, task.public_id, "It is not my field.")
    table[3, 1] = np.nan
    check(lead, table, declined=1)
    for value in (0, 4):  # two revisions between visits
        score(task, value)
    table[3, 1] = 4
    check(lead, table)


def test_a_rating_through_another_connection(lead, wave, table):
    def elsewhere():
        score(task_at(wave, 0, 0), 0)
        connection.close()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(elsewhere).result()
    table[0, 0] = 0
    check(lead, table, waiting=2)


def test_a_rating_among_many_of_another_study(lead, wave, table):
    score(task_at(wave, 0, 0), 0)
    rated_wave(make_study("other"))
    table[0, 0] = 0
    check(lead, table, waiting=2)


def test_an_import_taken_back_and_corrected(lead, wave, table, tmp_path):
    bring = importer("import_ratings", tmp_path, RATED)
    bring("1,model-b,p4,rater-3,correctness,0")
    table[10, 2] = 0
    check(lead, table, waiting=1)
    command("undo_import", "weekly", "--yes")
    bring("1,model-b,p4,rater-3,correctness,5")  # every count is as it was
    table[10, 2] = 5
    check(lead, table, waiting=1)
    command("undo_import", "weekly", "--yes")
    table[10, 2] = np.nan
    check(lead, table, waiting=2)


def test_a_rater_who_is_revoked_and_left_out(lead, wave, table):
    rater = wave.study.raters.get(name=PANEL[2])
    revoke_rater(rater)
    check(lead, table, vacant=2)
    rater.tasks.filter(state=Task.State.RATED).update(state=Task.State.LEFT_OUT, seat=None)
    table[:, 2] = np.nan
    check(lead, table, vacant=12)
    invite_rater(wave.study, "newcomer")
    check(lead, table, waiting=12)


def test_a_late_response_needs_raters(lead, wave, table):
    prompt = wave.study.prompts.create(key="late", text="Late?")
    late = wave.responses.create(model=wave.study.study_models.first(), prompt=prompt)
    check(lead, table, waiting=2)
    Response.objects.filter(pk=late.pk).update(status=Response.Status.DONE, text="At last.")
    check(lead, table, waiting=2, vacant=3)
    open_for_rating(wave)
    check(lead, table, waiting=5)


def test_a_void_wave_gives_its_number_to_another(lead, wave, table):
    command("void_wave", "weekly", "--week", 1, "--reason", "The wrong models.", "--yes")
    assert "No wave has been run yet." in text(lead, "panel/")
    table = np.nan_to_num(table)[::-1] // 2
    rated_wave(wave.study, lambda *at: int(table[at]))
    check(lead, table)


def test_a_revision_keeps_its_place_and_its_first_time(lead):
    wave = rated_wave(make_study(prompts=10), lambda row, column: row % 6)
    Rating.objects.update(seconds=7)
    before = text(lead, "panel/")
    for value in (5, 0):
        score(task_at(wave, 0, 0), value)
        assert (text(lead, "panel/") == before) is (value == 0)
    assert before.count("7.0 seconds") == 3


def test_a_search_follows_the_responses(lead, tmp_path):
    def found(words="needle"):
        return lead.get(f"/studies/weekly/responses/?q={words}").context["count"]

    study, bring = make_study(), importer("import_responses", tmp_path, ANSWERED)
    wave = make_wave(study, text="Hay.")
    late = wave.responses.filter(prompt__key="p0")
    late.update(status=Response.Status.PENDING, text="")
    assert found() == 0
    late.update(status=Response.Status.DONE, text="A needle.")
    assert found() == 2
    study.prompts.filter(key="p1").update(text="Where is the needle?")
    assert found() == 4
    bring("2,model-a,p2,Question 2?,Hay.", "2,model-a,p3,Question 3?,A needle.")
    assert found() == 5
    command("undo_import", "weekly", "--yes")
    assert found() == 4
    invite_rater(study, "ann")
    open_for_rating(wave)  # which hides it
    assert found() == 0
