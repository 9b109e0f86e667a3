import pytest
from django.test import Client

from ratings.access import invite_lead, invite_rater
from ratings.access.invitations import raters_who_lead
from ratings.assignment.assigning import open_for_rating
from tests.support.factories import make_study, make_wave

NEXT = "/api/v1/tasks/next/"
WARNING = "is not blind"


def statuses(client):
    return [client.get(page).status_code for page in ("/rate/", "/studies/", NEXT)]


def test_each_role_reaches_only_its_own_pages(study, joined):
    rater, lead = joined(invite_rater(study, "rater-1")), joined(invite_lead("lead-1"))
    assert statuses(Client()) == [302, 302, 401]
    assert statuses(rater) == [200, 403, 200]
    assert statuses(lead) == [403, 200, 401]
    assert rater.get(f"/studies/{study}/").status_code == rater.get("/studies/x/").status_code
    assert not raters_who_lead(study)


@pytest.mark.parametrize("order", [1, -1])
def test_one_browser_holds_both_roles_with_a_warning_and_a_record(study, joined, order):
    first, second = [invite_lead("lead-1"), invite_rater(study, "rater-1")][::order]
    browser = joined(first)
    assert WARNING in browser.get(second).text
    assert not raters_who_lead(study)
    browser.post(second)
    assert statuses(browser) == [200, 200, 200]
    assert WARNING in browser.get("/").text
    assert [rater.name for rater in raters_who_lead(study)] == ["rater-1"]
    browser.post("/sign-out/")
    assert statuses(browser) == [302, 302, 401]


def test_the_same_name_in_both_roles_is_recorded(study):
    invite_rater(study, "person-1")
    invite_lead("Person-1")
    invite_lead("person-2")
    assert WARNING in Client().get(invite_rater(study, "person-2")).text
    assert raters_who_lead(study).count() == 2


def test_a_second_rater_replaces_the_first_and_keeps_the_lead(study, joined):
    names = ("rater-1", "rater-2")
    browser = joined(invite_lead("lead-1"), *(invite_rater(study, name) for name in names))
    page = browser.get("/account/").text
    assert "rater-2" in page and "lead-1" in page and "rater-1" not in page


def test_a_rater_gets_no_task_of_another_study(study, joined):
    invite_rater(study, "rater-1")
    open_for_rating(make_wave(study))
    elsewhere = joined(invite_rater(make_study("other"), "rater-1"))
    assert elsewhere.get(NEXT).json()["task"] is None


@pytest.mark.parametrize("simulated", [False, True])
def test_a_raters_pages_say_what_is_simulated_and_never_name_the_study(study, simulated):
    link, browser = invite_rater(study, "<b>rater", simulated=simulated), Client()
    pages = [browser.get(link).text]
    browser.post(link)
    pages += [browser.get(page).text for page in ("/account/", "/studies/")]
    for page in pages:
        assert study.name not in page and "model-a" not in page and "<b>" not in page
        assert ("Simulated study" in page) == simulated
