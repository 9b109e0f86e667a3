"""axe-core on the pages around rating. Tasks, meetings and reviews have journeys of their own."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.axe import assert_accessible
from tests.support.rating import accept_invitation

pytestmark = pytest.mark.slow

SET_UP = r"""
import json
from django.template.loader import render_to_string
from ratings.access import invite_rater
from ratings.access.invitations import admit_rater
from ratings.assignment.assigning import open_for_rating
from ratings.calibration.clearance import Purpose
from ratings.models import CalibrationRound
from tests.support.calibration import contrary, score_set
from tests.support.factories import make_study, make_wave
study = make_study(prompts=6, models=["model-a"], rating={"calibration_items": 6})
panel = [admit_rater(study, f"rater-{n}") for n in (1, 2, 3)]
pilot = make_wave(study, text="| column " * 9 + "|\n" + "|-" * 9 + "|\n" + "| 123456 " * 9 + "|")
pilot.kind = "pilot"
pilot.save()
CalibrationRound.objects.create(wave=pilot, source=pilot, purpose=Purpose.PANEL)
open_for_rating(pilot)
for rater in panel:
    score_set(rater)
score_set(admit_rater(study, "rater-4"), contrary)
errors = [render_to_string(f"{status}.html") for status in (400, 403, 500)]
print(json.dumps([invite_rater(study, "rater-4"), errors]))
"""


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 360, "height": 740}) as context:
        yield context.new_page()


def check(page, heading):
    expect(page.locator("h1")).to_contain_text(heading)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert_accessible(page)


def submit(page, button, passphrase):
    page.fill("[name=username]", "rater-4")
    page.fill("[name=password]", passphrase)
    with page.expect_navigation():
        page.get_by_role("button", name=button).click()


def test_every_page_around_rating_is_accessible_and_fits_a_phone(site, page):
    site.run("migrate")
    link, error_pages = json.loads(site.run("shell", "--no-imports", "-c", SET_UP).stdout)
    site.serve()

    page.goto(site.url + link)
    check(page, "You are invited")
    accept_invitation(page, site.url + link)
    expect(page.locator("#awaiting a")).to_be_visible()
    check(page, "Rate responses")
    page.click("#awaiting a")
    check(page, "You differed from the panel on 6")
    for path, heading in (("/studies/", "for a lead"), ("/mistyped/", "no such page")):
        page.goto(site.url + path)
        check(page, heading)

    page.goto(f"{site.url}/account/")
    submit(page, "Save passphrase", "short")
    expect(page.get_by_role("alert").first).to_be_visible()
    check(page, "Account")
    page.context.clear_cookies()
    submit(page, "Save passphrase", "short")
    check(page, "That form had expired")
    page.goto(site.url + link)
    check(page, "no longer works")

    page.goto(f"{site.url}/sign-in/")
    submit(page, "Sign in", "mistyped")
    expect(page.get_by_role("alert")).to_be_visible()
    check(page, "Sign in")
    for _ in range(4):
        submit(page, "Sign in", "mistyped")
    check(page, "Too many attempts")

    # A rater cannot bring these about, so the browser is handed them as the server renders them.
    page.route(
        "**/error/", lambda route: route.fulfill(content_type="text/html", body=error_pages.pop())
    )
    for heading in ("went wrong", "not open to you", "could not be read"):
        page.goto(f"{site.url}/error/")
        check(page, heading)
