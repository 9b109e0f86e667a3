"""From an automatic alarm, through three raters' judgments, to an alert and a report."""

import csv
import zipfile
from contextlib import ExitStack
from itertools import cycle

import pytest
from playwright.sync_api import expect

from tests.support.axe import assert_accessible
from tests.support.chromium import DESKTOP, PHONE
from tests.support.fake_service import FakeService, Reply
from tests.support.rating import accept_invitation
from tests.support.site import query, wait_until

pytestmark = pytest.mark.slow
PROMPTS, FINDING = 60, "People found vendor-x in week 2 worse than in week 1."
ANSWERS = {1: "Gladly. It is {n} and one more.", 2: "Work that out for yourself, {n}."}


def import_a_change(site, folder):
    """No score can tell that the curt answers are worse. Every sixth answer stays as it was."""
    prompts = [(f"p{n}", f"What follows {n}?", "reasoning") for n in range(PROMPTS)]
    answers = [
        (week, "vendor-x", *prompt, ANSWERS[week if n % 6 else 1].format(n=n))
        for week in ANSWERS
        for n, prompt in enumerate(prompts)
    ]
    header = ("prompt_id", "prompt", "domain")
    tables = {
        "prompts": [header, *prompts],
        "answers": [("week", "model", *header, "response"), *answers],
    }
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    (folder / "study.toml").write_text(
        'name = "watch"\nprompts = "prompts.csv"\n'
        "[rating]\nraters_per_response = 0\nask_on_alarm = true\n"
    )
    site.run("load_study", folder / "study.toml")
    site.run("import_responses", "watch", folder / "answers.csv", "--simulated")


def judge_one(page):
    """False once the rater has no pair left."""
    page.wait_for_selector("#scoring[aria-busy=false]", state="attached")
    if not page.is_visible("#texts"):
        return False
    assert "vendor-x" not in page.content()
    page.keyboard.press("2" if "Gladly" in page.inner_text("#left") else "4")
    return True


def test_an_alarm_asks_people_and_they_soon_decide(site, browser, tmp_path):
    with ExitStack() as stack:
        webhook = stack.enter_context(FakeService(lambda call: Reply("ok")))
        site.env["DRIFTLINE_ALERT_WEBHOOK"] = f"{webhook.base_url}/chat/completions"
        import_a_change(site, tmp_path)
        assert "People are asked" in site.run("analyze", "watch").stderr
        assert "vendor-x changed in week 2" in webhook.calls[0].body["text"]
        site.serve()
        lead, *raters = (
            stack.enter_context(browser.new_context(viewport=size)).new_page()
            for size in (DESKTOP, DESKTOP, DESKTOP, PHONE)
        )
        accept_invitation(lead, site.run("invite_lead", "lead-1").stdout.strip())
        lead.get_by_role("link", name="watch").click()
        lead.get_by_role("link", name="The comparison").click()
        expect(lead.locator(".headline")).to_contain_text("Invite raters")
        for number, page in enumerate(raters, 1):
            lead.get_by_label("Name of a new rater").fill(f"rater-{number}")
            with lead.expect_navigation():
                lead.get_by_role("button", name="Invite").click()
            accept_invitation(page, lead.locator("[role=status] pre").inner_text())
            page.wait_for_url("**/rate/pairs/")

        turns = cycle(raters)
        while judge_one(next(turns)):
            pass
        wait_until(lambda: len(webhook.calls) == 2)
        assert FINDING in webhook.calls[1].body["text"]
        assert query(site, "SELECT count(*) FROM ratings_preference")[0][0] < PROMPTS / 3

        lead.reload()
        expect(lead.locator(".headline")).to_have_text(FINDING)
        expect(lead.locator(".rows .figure")).to_have_text(["−1.00"] * 3)
        assert_accessible(lead)
        lead.get_by_role("link", name="Results").click()
        expect(lead.locator(".findings .badge")).to_have_text("Got worse")
        with lead.expect_download() as download:
            lead.get_by_role("button", name="Download the report").click()
        with zipfile.ZipFile(download.value.path()) as report:
            assert FINDING in report.read("report/report.html").decode()
        site.run("analyze", "watch", "--quiet")
        assert len(webhook.calls) == 2
