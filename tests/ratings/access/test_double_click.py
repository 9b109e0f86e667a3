"""A double click sends a form twice, with or without the cookies of the first reply."""

from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from ratings.access import invite_lead, invite_rater
from ratings.models import Account

pytestmark = pytest.mark.postgres_too


def browser_with(secret):
    browser = Client(enforce_csrf_checks=True)
    browser.cookies["csrftoken"] = secret
    return browser


def press(browser, path, secret="a" * 32, **fields):
    return browser.post(path, {"csrfmiddlewaretoken": secret, **fields}, follow=True)


@pytest.mark.parametrize("first_reply", ["dropped", "received"])
@pytest.mark.parametrize("home", ["/rate/", "/studies/"])
def test_a_double_click_signs_in_that_browser_and_no_other(study, home, first_reply):
    link = invite_rater(study, "rater-1") if home == "/rate/" else invite_lead("lead-1")
    press(browser := browser_with("a" * 32), link)
    if first_reply == "dropped":
        browser = browser_with("a" * 32)
    reply = press(browser, link)
    assert (reply.status_code, reply.redirect_chain[-1][0]) == (200, home)
    assert press(browser_with("b" * 32), link, "b" * 32).status_code == 410


@pytest.mark.parametrize("since", ["six minutes", "a new link", "a revocation"])
def test_the_second_try_ends(study, since):
    link = invite_rater(study, "rater-1")
    press(browser_with("a" * 32), link)
    if since == "six minutes":
        Account.objects.update(link_used_at=timezone.now() - timedelta(minutes=6))
    elif since == "a new link":
        invite_rater(study, "rater-1")
    else:
        study.raters.update(revoked_at=timezone.now())
    assert press(browser_with("a" * 32), link).status_code == 410


def test_a_stale_form_does_not_use_another_persons_link(study):
    press(browser := browser_with("a" * 32), invite_rater(study, "rater-1"))
    assert "Welcome, <bdi>rater-2" in press(browser, invite_rater(study, "rater-2")).text
    assert "R01" in browser.get("/account/").text


def test_a_double_click_on_sign_in_leads_to_work(study, joined):
    fields = {"username": "Ada", "password": "a long passphrase"}
    joined(invite_rater(study, "rater-1")).post("/account/", {"role": "rater", **fields})
    browser = browser_with("a" * 32)
    for _ in range(2):
        assert press(browser, "/sign-in/", **fields).redirect_chain == [("/rate/", 302)]
    assert press(browser, "/sign-in/", username="other", password="x").status_code == 403
