"""A conversation and its tool calls in Chromium, for a rater and for the lead."""

import pytest
from playwright.sync_api import expect

from tests.support.axe import assert_accessible
from tests.support.chromium import DESKTOP, PHONE
from tests.support.conversations import HISTORY, TOOLS, call, jsonl, turn
from tests.support.rating import accept_invitation, task_on_screen
from tests.support.served_waves import invitation, stored

pytestmark = pytest.mark.slow

MESSAGES = [
    turn("system", "Refunds need a receipt. " * 30),
    *HISTORY,
    turn("assistant", "It left on **Monday**."),
    turn("user", "It never came. Can you look again?"),
]
NOTE = "The customer says that it never came.\nTracking: " + "7" * 70
ANSWERS = {
    1: ("Let me look.", [call("lookup_order", order_id="A17", full=True)]),
    2: ("", [call("lookup_order", order_id="A71", full=True, note=NOTE), call("delete_account")]),
}
UNBLIND = """
from analysis.models import Unblinding
from evaluation.models import Wave
from ratings.models import Lead
for wave in Wave.objects.all():
    Unblinding.objects.create(wave=wave, lead=Lead.objects.get())
"""


def assert_fits(page):
    for size in (PHONE, DESKTOP):
        page.set_viewport_size(size)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
    assert_accessible(page)


def test_a_rater_and_the_lead_read_a_conversation(site, browser, tmp_path):
    asked = {"prompt_id": "late", "messages": MESSAGES, "tools": TOOLS}
    jsonl(tmp_path / "bank.jsonl", asked)
    (tmp_path / "study.toml").write_text(
        'name = "weekly"\nprompts = "bank.jsonl"\n[rating]\ncalibration_items = 0\n'
        '[[models]]\nname = "heron"\nprovider = "openai"\nmodel = "heron-9b"\n'
        f'base_url = "{site.url}/unused"\n'
    )
    site.run("load_study", tmp_path / "study.toml")
    rows = [
        {**asked, "week": week, "model": "heron", "response": said, "tool_calls": calls}
        for week, (said, calls) in ANSWERS.items()
    ]
    site.run("import_responses", "weekly", jsonl(tmp_path / "in.jsonl", *rows))
    site.serve()
    with browser.new_context(viewport=DESKTOP) as context:
        page = context.new_page()
        accept_invitation(page, invitation(site, "rater-1"))
        task = task_on_screen(page)
        assert "Result of lookup_order" in task["prompt"]
        assert "Refunds" not in task["prompt"]
        assert "Calls lookup_order" in task["response"]
        assert "call_1" not in page.content()
        expect(page.locator("#prompt .turn").last).to_be_in_viewport(ratio=0.9)
        assert_fits(page)
        page.keyboard.type("444")
        page.get_by_text("System: 720 characters", exact=True).press("Enter")
        expect(page.locator("#prompt").get_by_text("Refunds")).to_be_visible()
        assert stored(site) == []  # that Enter saved nothing

        context.clear_cookies()
        accept_invitation(page, site.run("invite_lead", "lead-1").stdout.strip())
        site.run("shell", "-c", UNBLIND)
        page.goto(f"{site.url}/studies/weekly/responses/")
        page.get_by_role("link", name="It never came. Can you look again?").first.click()
        expect(page.locator(".call del")).to_have_text(['"A17"'])
        expect(page.locator(".call code ins")).to_have_text(["delete_account"])
        assert_fits(page)
