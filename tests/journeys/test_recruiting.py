"""One participant on a phone: consent, screening, a batch, and the completion code."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.axe import assert_accessible
from tests.support.chromium import PHONE
from tests.support.fake_service import FakeService
from tests.support.rating import accept_invitation, rate_all, task_on_screen
from tests.support.served_waves import invitation
from tests.support.site import load_study, query

pytestmark = pytest.mark.slow

STUDY = '''
[rating]
calibration_items = 6
raters_per_response = 1
[recruiting]
consent = """
# About this study
You will score **short answers**. See [our privacy notice](https://example.org/privacy).
"""
instructions = "Judge the facts, *not* the style."
screening = true
batch_size = 2
[[models]]
name = "heron"
provider = "openai"
model = "heron-9b"
base_url = "{url}"
'''


def scores(task):
    return [int(re.search(r"\d", task["prompt"])[0]) - 3] * 3


def test_from_consent_to_the_completion_code(site, browser):
    with FakeService() as service:
        load_study(site, STUDY.format(url=service.spec("heron")["base_url"]), prompts=6)
        links = [invitation(site, name) for name in ("rater-1", "rater-2")]
        site.run("run_pilot", "weekly")
        site.serve()
        with browser.new_context() as desk:
            page = desk.new_page()
            for link in links:
                accept_invitation(page, link)
                assert len(rate_all(page, scores)) == 6
        site.run("run_wave", "weekly")
    link = site.run("recruit", "weekly", "--places", 1, "--code", "C1DONE42").stdout.strip()

    with browser.new_context(viewport=PHONE, has_touch=True, is_mobile=True) as phone:
        page = phone.new_page()

        def read(text):
            expect(page.locator("main")).to_contain_text(text)
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
            assert_accessible(page)

        page.goto(f"{link}?PROLIFIC_PID=5f1a&STUDY_ID=60b2&SESSION_ID=61c3")
        read("You will score short answers.")
        page.get_by_role("button", name="I agree").tap()
        read("Judge the facts, not the style.")
        page.get_by_role("link", name="Go to the tasks").tap()
        for _ in range(6 + 2):
            task = task_on_screen(page)
            for row, score in zip(page.locator(".criterion").all(), scores(task), strict=True):
                row.locator(f"[value='{score}']").tap()
            page.tap("#save")
        read("C1DONE42")
    assert query(site, "select outside_id, state from ratings_participant") == [
        ("5f1a", "finished")
    ]
