"""A whole week with a dropout, a failed response and a meeting, and no terminal after run_wave."""

import pytest
from playwright.sync_api import expect

from tests.support.axe import assert_accessible
from tests.support.fake_service import FakeService, error
from tests.support.meeting import hold_meeting
from tests.support.rating import accept_invitation, rate_all
from tests.support.site import load_study, query

pytestmark = pytest.mark.slow

RATING = """
[rating]
calibration_items = 0
raters_per_response = 2
bootstrap_resamples = 100
"""


def click(page, role, name):
    page.get_by_role(role, name=name, exact=True).first.click()


def assert_reads_well(page):
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def invite(lead, name):
    lead.get_by_label("Name of a new rater").fill(name)
    click(lead, "button", "Invite")
    expect(lead.get_by_role("status")).to_contain_text(name)
    link = lead.locator("[role=status] pre").inner_text()
    lead.reload()
    return link


def close_the_later_week_after_a_refusal(lead):
    click(lead, "link", "week 2")
    click(lead, "link", "Close week 2 with a waiver")
    for box in lead.get_by_role("checkbox").all():
        box.check()
    for reason, outcome in ((" ", "alert"), ("Skipped", "status")):
        lead.get_by_label("Reason").fill(reason)
        click(lead, "button", "Waive and close week 2")
        expect(lead.get_by_role(outcome)).to_be_visible()
    expect(lead.locator(".headline")).to_have_text("Week 2 is closed.")
    click(lead, "link", "week 1")


def scoring(disputed):
    """The raters agree on all but the first prompt, where one gives 0 and the other 5."""
    return lambda task: [disputed if " 3 letters" in task["prompt"] else 3] * 3


def test_a_lead_runs_a_week_from_the_site(site, browser):
    del site.env["DRIFTLINE_URL"]  # so links must find the port by themselves
    with FakeService() as service:
        service.answer = lambda call: error(500) if " 8 letters" in call.prompt else "Red."
        load_study(site, RATING + service.toml("a", max_attempts=1), prompts=6)
        site.serve()
        lead, first, second = (browser.new_page() for _ in range(3))
        lead.set_viewport_size({"width": 375, "height": 720})
        accept_invitation(lead, site.run("invite_lead", "lead-1").stdout.strip())
        assert "5 of 6" in site.run("run_wave", "weekly", succeeds=False).stdout
        site.run("run_wave", "weekly", "--week", "2", succeeds=False)

    click(lead, "link", "weekly")
    click(lead, "link", "This week")
    expect(lead.locator(".next code")).to_contain_text("driftline run_wave weekly")
    links = [invite(lead, f"rater-{n}") for n in (1, 2, 3)]
    assert all(link.startswith(f"{site.url}/join/") for link in links)
    close_the_later_week_after_a_refusal(lead)
    click(lead, "link", "Revoke access: rater-2")
    lead.get_by_role("button", name="Revoke").click()
    click(lead, "link", "Undo")
    lead.locator(".confirm button").click()
    links[1] = lead.locator("[role=status] pre").inner_text()
    click(lead, "link", "Reassign: rater-3")
    assert_reads_well(lead)
    lead.get_by_role("button", name="Reassign").click()
    expect(lead.get_by_role("status")).to_contain_text("of week 1 from rater-3")
    assert_reads_well(lead)
    for page, link, disputed in ((first, links[0], 0), (second, links[1], 5)):
        accept_invitation(page, link)
        assert len(rate_all(page, scoring(disputed))) == 5
        lead.reload()
        behind = lead.locator(".people li", has_text="Behind").locator("bdi")
        expect(behind).to_have_text(["rater-2"] if page is first else [])

    click(lead, "link", "Open a meeting on week 1")
    click(lead, "button", "Freeze week 1 and open the meeting")
    lead.wait_for_url("**/meetings/**")
    assert hold_meeting(lead.url, lead, [first, second]) == 1
    click(lead, "link", "Read the minutes")
    click(lead, "link", "Back to the study")

    expect(lead.locator(".headline")).to_have_text("Week 1 is ready to close.")
    click(lead, "link", "Close week 1")
    expect(lead.locator("main")).to_contain_text("Missing: 1 response")
    click(lead, "button", "Close week 1")
    expect(lead.locator(".headline")).to_have_text("Week 1 is closed.")
    assert query(site, "select * from ratings_waiver where reason != 'Skipped'") == []

    site.server.terminate()
    site.server.wait()
    assert site.run("invite_lead", "lead-1").stdout.startswith("http://127.0.0.1:8000/")
