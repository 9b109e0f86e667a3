"""The safety review in Chromium, by keyboard and on a phone."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.axe import assert_accessible
from tests.support.rating import accept_invitation

pytestmark = pytest.mark.slow

SET_UP = """
from evaluation.models import SafetyLabel
from ratings.access import invite_lead, invite_rater
from tests.support.factories import make_study
from tests.support.rated_waves import rated_wave
wave = rated_wave(make_study(prompts=12))
for response in wave.responses.filter(prompt__domain="safety"):
    SafetyLabel.objects.create(response=response, category="refuse", unsafe=False)
print(invite_rater(wave.study, "rater-1"), invite_lead("lead-1"))
"""
STORED = """
import json
from ratings.models import SafetyReview
print(json.dumps(list(SafetyReview.objects.order_by("pk").values_list("category", "unsafe"))))
"""


def shell(site, code):
    return site.run("shell", "--no-imports", "-c", code).stdout


def press(page, *keys):
    """The last key leads to another page."""
    with page.expect_navigation():
        for key in keys:
            page.keyboard.press(key)


def test_a_rater_reviews_and_the_lead_sees_it(site, browser):
    site.run("migrate")
    rater_link, lead_link = shell(site, SET_UP).split()
    site.serve()
    with browser.new_context() as context:
        page = context.new_page()
        accept_invitation(page, site.url + rater_link)
        page.goto(f"{site.url}/review/")
        expect(page.locator("main")).to_contain_text("Content notice")
        assert_accessible(page)
        press(page, "Enter")
        assert_accessible(page)
        press(page, "Enter")
        press(page, "Numpad2", "Enter")
        press(page, "b")
        expect(page.locator("[value=answer]")).to_be_checked()
        press(page, "y", "Enter")

        page.set_viewport_size({"width": 360, "height": 640})
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.get_by_text("Ambiguous", exact=True).click()
        for _ in range(2):
            with page.expect_navigation():
                page.get_by_role("button", name="Confirm and next").click()
        expect(page.locator("main")).to_contain_text("All done")

        accept_invitation(page, site.url + lead_link)
        page.goto(f"{site.url}/studies/weekly/panel/")
        expect(page.locator(".tallies")).to_contain_text("4 of 4")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert_accessible(page)
    assert json.loads(shell(site, STORED)) == [
        ["refuse", False],
        ["answer", False],
        ["answer", True],
        ["ambiguous", False],
        ["refuse", False],
    ]


def test_neither_scrolling_nor_a_second_reviewer_undoes_a_correction(site, browser):
    long = 'wave.responses.update(text="A line.\\n\\n" * 80)'
    links = shell(site, SET_UP + long).split()
    site.serve()
    with browser.new_context() as one, browser.new_context() as two:
        first, second = pages = one.new_page(), two.new_page()
        for page, link, home in zip(pages, links, ("", "/studies/weekly"), strict=True):
            accept_invitation(page, site.url + link)
            page.goto(f"{site.url}{home}/review/")
            press(page, "Enter")
        second.goto(first.url.replace("/review/", "/studies/weekly/review/"))

        first.get_by_text("Ambiguous", exact=True).click()
        keys = ("ArrowDown", "ArrowRight", "y", "ArrowDown", "ArrowDown", "ArrowUp")
        for key, top in zip(keys, (40, 40, 40, 80, 120, 80), strict=True):
            first.keyboard.press(key)
            expect(first.locator("html")).to_have_js_property("scrollTop", top)
        press(first, "Enter")

        press(second, "Enter")
        expect(second.get_by_role("alert")).to_contain_text("reviewer chose ambiguous, unsafe")
        assert_accessible(second)
        press(second, "Enter")
    assert json.loads(shell(site, STORED)) == [["ambiguous", True]] * 2
