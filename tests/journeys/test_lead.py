"""The lead's pages in a real browser, on the demo's simulated study."""

import pytest
from playwright.sync_api import expect

from tests.support.axe import assert_accessible
from tests.support.rating import accept_invitation
from tests.support.rating_frames import REFERENCE

pytestmark = pytest.mark.slow

LOAD = "from driftline.demo.simulated import load_simulated_study; load_simulated_study()"


def assert_reads_well(page):
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def assert_nothing_shrinks_or_clips(page):
    """A chart's text is 11 px at its natural width."""
    scales = "(all) => all.map((each) => each.width / each.naturalWidth)"
    assert min(page.locator("main img").evaluate_all(scales), default=1) > 0.9
    page.locator("main details").evaluate_all("(all) => all.forEach((each) => each.open = true)")
    hidden = "(all) => all.map((each) => each.scrollWidth - each.clientWidth)"
    assert set(page.locator(".scroll").evaluate_all(hidden)) == {0}


def test_from_the_verdict_to_the_answers_in_two_clicks(site, browser):
    site.run("shell", "-c", LOAD)
    site.serve()
    with browser.new_context(viewport={"width": 375, "height": 700}) as context:
        page = context.new_page()
        accept_invitation(page, site.run("invite_lead", "lead-1").stdout.strip())
        assert_reads_well(page)
        page.get_by_role("link", name="demo-simulated").click()
        page.get_by_role("button", name="Analyse now").click()
        while page.get_by_role("link", name="Look again").count():
            page.wait_for_timeout(1000)
            page.reload()
        expect(page.locator(".headline")).to_contain_text("C dropped in week 6")
        expect(page.locator(".headline")).to_contain_text("No change found in A")
        assert_reads_well(page)

        page.get_by_role("link", name="Evidence for week 6").first.click()
        assert_reads_well(page)
        page.locator(".rows a").first.click()
        expect(page.locator(".sides h2")).to_have_text(["Week 5", "Week 6"])
        expect(page.locator(".sides del").first).to_be_visible()
        assert_reads_well(page)

        for tab in ("Responses", "This week"):
            page.get_by_role("link", name=tab, exact=True).click()
            assert_reads_well(page)
        page.get_by_label("Name of a new rater").fill("rater-9")
        page.get_by_role("button", name="Invite").click()
        expect(page.get_by_role("status")).to_contain_text(f"{site.url}/join/")
        assert_reads_well(page)


def test_an_audit_and_its_card_on_a_phone(site, browser):
    site.run("import_audit", "audit", REFERENCE / "audit_counts.csv", "--simulated")
    site.run("analyze_audit", "audit")
    site.serve()
    with browser.new_context(viewport={"width": 375, "height": 700}) as context:
        page = context.new_page()
        accept_invitation(page, site.run("invite_lead", "lead-1").stdout.strip())
        page.goto(f"{site.url}/audits/audit/")
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
        assert_nothing_shrinks_or_clips(page)
        assert_reads_well(page)
        page.locator(".model-cards a").last.click()
        expect(page.get_by_role("link", name="Download as Markdown")).to_be_visible()
        assert_nothing_shrinks_or_clips(page)
