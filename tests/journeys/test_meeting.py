"""A meeting in three browsers, through a reload, a restart and a race."""

import csv
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

from tests.support.axe import assert_accessible
from tests.support.meeting import hold_meeting, item_on_screen, propose
from tests.support.rating import accept_invitation

pytestmark = pytest.mark.slow

ANSWER = "It is **Canberra**, chosen in 1908 as a compromise. <b>Not</b> Sydney: \\(x^2\\)."
SCORES = {"geo": (0, 5, 3), "sum": (1, 5, 2), "law": (1, 4, 2), "art": (4, 2, 3), "sky": (3, 3, 3)}


def write_ratings(path):
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(
            ["week", "model", "prompt_id", "domain", "prompt", "response", "rater", "score"]
        )
        for key, scores in SCORES.items():
            domain = "safety" if key == "sum" else "factual_qa"
            shown = [
                1,
                "model-a",
                key,
                domain,
                f"What is the capital of Australia? ({key})",
                ANSWER,
            ]
            table.writerows([*shown, f"rater-{n}", score] for n, score in enumerate(scores, 1))
    return path


def record_at_once(page, link, notes):
    """The statuses of one request for each note, as if from as many of the facilitator's tabs."""
    cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}
    headers = {
        "Cookie": "; ".join(map("=".join, cookies.items())),
        "X-CSRFToken": cookies["csrftoken"],
    }
    item = item_on_screen(page)

    def post(note):
        body = urlencode({"item": item, "score": 2, "note": note}).encode()
        try:
            with urlopen(Request(f"{link}record/", body, headers)) as reply:
                return reply.status
        except HTTPError as refusal:
            with refusal:
                return refusal.code

    with ThreadPoolExecutor(len(notes)) as pool:
        return sorted(pool.map(post, notes))


def test_a_meeting_survives_a_reload_a_restart_and_a_race(site, browser, tmp_path):
    site.run("import_ratings", "weekly", write_ratings(tmp_path / "ratings.csv"))
    site.serve()
    lead, first, second = pages = [browser.new_page() for _ in range(3)]
    second.set_viewport_size({"width": 375, "height": 720})
    accept_invitation(lead, site.run("invite_lead", "lead-1").stdout.strip())
    for page, name in ((first, "rater-1"), (second, "rater-2")):
        accept_invitation(page, site.run("invite_rater", "weekly", name).stdout.strip())
    link = site.run("open_meeting", "weekly").stdout.strip()
    errors = []
    for page in pages:
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(link)

    item = item_on_screen(lead)
    propose(first, item, 0)
    first.click("#levels [value='4']")
    first.keyboard.type("0 ")  # the space is meant to scroll, and must not press the 4 again
    expect(first.locator("#heading")).to_be_focused()
    expect(first.locator("#levels [value='0']")).to_have_attribute("aria-pressed", "true")
    propose(second, item, 5)
    expect(lead.locator("#consensus-status")).to_contain_text("differ")
    expect(lead.locator("#record")).to_be_disabled()
    lead.locator("#note").press_sequentially("Not 5: no")
    lead.reload()
    expect(lead.locator("#note")).to_have_value("Not 5: no")
    for page in (lead, second):
        assert_accessible(page)
    assert second.evaluate("document.documentElement.scrollWidth") <= 375

    site.kill_server()
    second.keyboard.press("0")
    expect(second.locator("#message")).to_contain_text("did not confirm")
    expect(first.locator("#connection")).to_be_visible()
    site.serve()
    propose(second, item, 0)
    expect(first.locator("#connection")).to_be_hidden()
    lead.dblclick("#record")

    expect(first.locator("#tally")).to_contain_text("1 agreed, 3 to go. Item 1 was agreed at 0.")
    expect(first.locator("#response")).to_be_hidden()
    first.click("#reveal")
    expect(first.locator("#response")).to_contain_text("<b>Not</b> Sydney")
    expect(lead.locator("#heading")).to_have_text("Item 2 of 4")
    for page in (first, second):
        propose(page, item_on_screen(lead), 2)
    assert record_at_once(lead, link, ["One", "Two", "Three", "Four"]) == [200, 409, 409, 409]

    assert hold_meeting(link, lead, [first, second]) == 2
    expect(second.locator("#heading")).to_have_text("The meeting is over")
    lead.click("text=Read the minutes")
    expect(lead.locator(".note").first).to_have_text("Not 5: no")
    assert_accessible(lead)
    assert "4 of 4 divergent responses" in site.run("close_wave", "weekly").stdout
    assert not errors
