import hashlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from io import StringIO
from threading import Barrier, Semaphore

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.cache import cache
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client

from ratings.access import invite_lead, invite_rater
from ratings.models import Participant, Rater, Recruitment
from ratings.recruiting.links import open_recruitment
from tests.support.api import open_wave
from tests.support.factories import command
from tests.support.recruiting import Visitor, arrive

CONSENT = "# About\n\nRead [our notice](https://example.org/n). <script>alert(1)</script>"


@pytest.fixture
def link(db):
    wave = open_wave(prompts=4, recruiting={"consent": CONSENT, "batch_size": 2})
    return open_recruitment(wave.study, 2, completion="DONE42")


def test_the_command_prints_only_the_link_and_warns_of_no_consent(db, settings):
    open_wave()
    out, err = StringIO(), StringIO()
    call_command("recruit", "weekly", "--places", "5", stdout=out, stderr=err)
    link = Recruitment.objects.get()
    assert out.getvalue() == f"{settings.SITE_URL}{link.path}\n"
    assert "no consent text" in err.getvalue() and link.completion in err.getvalue()
    for bad in (["0"], ["1", "--until", "2001-01-01"], ["1", "--code", "javascript:alert(1)"]):
        with pytest.raises(CommandError):
            command("recruit", "weekly", "--places", *bad)
    assert "Withdrew 1 link" in command("recruit", "weekly", "--withdraw")
    assert "This study has ended" in Visitor().agree(link, "p1").text


def test_looking_previewing_and_declining_store_nothing(link):
    visitor = Visitor()
    page = visitor.get(f"{link.path}?PROLIFIC_PID=p1").text
    assert 'href="https://example.org/n"' in page and "&lt;script&gt;" in page
    assert "This is a preview" in visitor.agree(link, "{{%PROLIFIC_PID%}}").text
    assert "not taking part" in visitor.get("/take-part/declined/").text
    assert "has changed" in visitor.post(link.path, {"consent": "yes", "text": "older"}).text
    for bad in ("=1%2B1", "a%00b", "x" * 101):
        assert visitor.agree(link, bad).status_code == 400
    assert visitor.get("/api/v1/tasks/next/").status_code == 401
    assert not any(each.objects.exists() for each in (Participant, Rater, User, Session))


def test_one_person_is_one_rater_and_their_id_admits_nobody_else(link):
    visitor = arrive(link, "p1")
    stored = Participant.objects.get()
    assert (stored.outside_id, stored.outside_study, stored.outside_session) == ("p1", "s1", "x1")
    assert stored.consent_sha256 == hashlib.sha256(CONSENT.encode()).hexdigest()
    other = Visitor()
    assert other.agree(link, "P1").status_code == 409
    assert other.get("/api/v1/tasks/next/").status_code == 401
    theirs = arrive(link, "p2").work(limit=1)[0]
    assert "This study is full" in other.agree(link, "p3").text
    assert "a link for this device" in other.get(link.path + "?PROLIFIC_PID=p1").text
    assert "<h1>Instructions" in visitor.agree(link, "p1").text
    assert Rater.objects.count() == 2
    assert visitor.get(f"/api/v1/tasks/{theirs.public_id}/").status_code == 404
    for page in ("/studies/weekly/recruiting/", "/review/"):
        assert visitor.get(page).status_code == 403
    assert "DONE42" not in visitor.last_page()
    visitor.work()
    assert "DONE42" in visitor.agree(link, "p1").text
    assert "already joined" in visitor.agree(open_recruitment(link.study, 1), "p1").text


def test_a_double_click_takes_one_place(link):
    first, second = Visitor(), Visitor()
    second.cookies["csrftoken"] = first.get(link.path).cookies["csrftoken"].value
    assert all("<h1>Instructions" in each.agree(link, "p1").text for each in (first, second))
    assert Participant.objects.count() == 1


def test_a_panel_rater_cannot_become_a_second_rater(link):
    visitor = Visitor()
    visitor.post(invite_rater(link.study, "rater-1"))
    assert "You already rate" in visitor.agree(link).text


def test_withdrawing_frees_the_seats_and_erasing_forgets_the_id(link):
    visitor = arrive(link, "p1")
    visitor.work(limit=1)
    page = visitor.post("/take-part/", {"action": "withdraw"}, follow=True).text
    assert "You have withdrawn" in page and "DONE42" not in page
    assert visitor.get("/api/v1/tasks/next/").status_code == 403
    assert "R01" in command("recruit", "weekly", "--erase", "p1")
    stored = Participant.objects.get()
    assert (stored.state, stored.outside_id, stored.outside_session) == ("withdrawn", "", "")
    assert sorted(stored.rater.tasks.values_list("state", flat=True)) == ["rated", "withdrawn"]
    with pytest.raises(CommandError, match="no participant with that id"):
        command("recruit", "weekly", "--erase", "")


def test_the_lead_manages_links_on_the_site(link):
    lead = Client()
    lead.post(invite_lead("lead-1"))

    def press(action, **fields):
        fields["action"] = action
        return lead.post("/studies/weekly/recruiting/", fields, follow=True)

    assert "whole number" in press("open", places="many").text
    page = press("open", places="3", pairs="false").text
    made = Recruitment.objects.get(places=3, work="ratings")
    assert made.path in page
    visitor = arrive(made, "p1")
    assert made.path not in press("withdraw", path=made.path).text
    assert Visitor().get(made.path).status_code == 410
    assert len(visitor.work(limit=1)) == 1
    phone = Visitor()
    phone.post(press("new_link", id="p1").context["link"])
    assert len(phone.work()) == 1
    assert "is erased" in press("erase", id="p1").text
    assert phone.get("/api/v1/tasks/next/").status_code in (401, 403)


def test_the_link_is_rate_limited(link, settings):
    settings.REQUESTS_PER_MINUTE = 15
    cache.clear()
    assert [Client().get(link.path).status_code for _ in range(4)] == [200, 200, 200, 429]
    cache.clear()


@pytest.mark.slow
@pytest.mark.postgres_too
@pytest.mark.django_db(transaction=True)
def test_a_hundred_arrivals_at_once_take_only_the_places():
    wave = open_wave(prompts=20, recruiting={"batch_size": 3})
    link = open_recruitment(wave.study, 30)
    together = Barrier(100)

    def come(number):
        together.wait(60)
        # PostgreSQL takes 100 connections in all, and the server never opens that many.
        with connections:
            try:
                path = f"{link.path}?PROLIFIC_PID=p{number // 2}"
                return Client().post(path, {"consent": "yes"}).status_code
            finally:
                connection.close()

    connections = Semaphore(50)
    with ThreadPoolExecutor(100) as pool:
        replies = Counter(pool.map(come, range(100)))
    assert replies[302] == 30 == 100 - replies[409] - replies[410]
    assert len(set(Participant.objects.values_list("outside_id"))) == Rater.objects.count() == 30
    assert set(Counter(wave.tasks.values_list("rater")).values()) == {3}
    assert set(Counter(wave.tasks.values_list("response")).values()) == {2, 3}
