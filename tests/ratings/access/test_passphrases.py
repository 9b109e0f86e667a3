from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.sessions.models import Session
from django.db.models import F
from django.test import Client
from django.utils import timezone

from ratings.access import invite_lead, invite_rater

PASSPHRASE = "seven quiet lanterns"


def set_passphrase(browser, name, role="rater", passphrase=PASSPHRASE):
    form = {"role": role, "username": name, "password": passphrase}
    return shown(browser.post("/account/", form))


def sign_in(name, passphrase=PASSPHRASE, query=""):
    """The redirect to work, or the page that refuses."""
    reply = Client().post(f"/sign-in/{query}", {"username": name, "password": passphrase})
    return shown(reply) if reply.url == f"/sign-in/{query}" else reply


def shown(redirect):
    return redirect.client.get(redirect.url)


@pytest.fixture
def rater(study, joined):
    browser = joined(invite_rater(study, "rater-1"))
    set_passphrase(browser, "first")
    return browser


@pytest.mark.parametrize(("role", "home"), [("rater", "/rate/"), ("lead", "/studies/")])
def test_a_passphrase_signs_in_elsewhere_and_a_change_signs_out(study, joined, role, home):
    here = joined(invite_rater(study, "rater-1"), invite_lead("lead-1"))
    set_passphrase(here, "Me@example.org", role)
    response = sign_in(" ME@example.org")
    assert response.url == home
    assert response.client.get(home).status_code == 200
    set_passphrase(here, "me@example.org", role, "eight quiet lanterns")
    assert response.client.get(home).status_code == 302
    assert here.get("/rate/").status_code == here.get("/studies/").status_code == 200


def test_a_short_passphrase_or_a_taken_name_is_refused(study, joined, rater):
    other = joined(invite_rater(study, "rater-2"))
    assert "too short" in set_passphrase(other, "second", passphrase="short").text
    assert "is taken" in set_passphrase(other, "First").text
    assert other.get("/rate/").status_code == 200
    refused = sign_in("second").text
    assert "do not match" in refused
    assert 'value="second"' in refused
    assert not any(PASSPHRASE in str(each.get_decoded()) for each in Session.objects.all())


def test_failures_pause_one_name_for_a_while(study, joined, rater):
    set_passphrase(joined(invite_rater(study, "rater-2")), "second")
    spellings = ["first", "First", "FIRST", "first ", "fIrst"]
    assert [sign_in(name, "wrong").status_code for name in spellings] == [200] * 4 + [429]
    assert sign_in("second").status_code == 302
    assert rater.get("/rate/").status_code == 200
    for expected in (429, 302):  # trying during the pause does not prolong it
        AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=8))
        assert sign_in("first").status_code == expected


def test_a_new_link_works_during_a_pause_and_no_passphrase_is_logged(study, joined, rater):
    for _ in range(5):
        sign_in("first", "nearly my passphrase")
    assert "nearly" not in str(list(AccessAttempt.objects.values()))
    assert joined(invite_rater(study, "rater-1")).get("/rate/").status_code == 200


def test_a_revoked_rater_cannot_sign_in(study, rater):
    study.raters.update(revoked_at=timezone.now())
    assert "access has ended" in sign_in("first").text


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/account/", "/account/"), ("//127.0.0.1:1/", "/rate/"), ("nonsense", "/rate/")],
)
def test_signing_in_leads_only_to_this_site(rater, wanted, reached):
    assert sign_in("first", query=f"?next={wanted}").url == reached


def test_a_visit_renews_the_session(rater):
    Session.objects.update(expire_date=timezone.now() + timedelta(days=1))
    rater.get("/rate/")
    assert Session.objects.get().expire_date > timezone.now() + timedelta(days=89)
