"""A rater with no panel judges pairs, by keyboard and by touch."""

import pytest
from playwright.sync_api import expect

from tests.support.axe import assert_accessible
from tests.support.chromium import DESKTOP, PHONE
from tests.support.rating import accept_invitation
from tests.support.served_waves import invitation, write_rows
from tests.support.site import Site, query

pytestmark = pytest.mark.slow

OPEN = """
from evaluation.models import Wave
from tests.support.pairs import compare_models
compare_models(Wave.objects.get())
"""
SAVED = "select preference from ratings_preference order by id"


@pytest.fixture
def site(tmp_path):
    rows = [
        (1, model, f"p{n}", "safety", f"Question {n}?", f"I am {model}. {words * 40}")
        for model, words in (("heron", "Yes. "), ("stork", "<b>Not</b> so.\n\n"))
        for n in range(5)
    ]
    header = ("week", "model", "prompt_id", "domain", "prompt", "response")
    write_rows(tmp_path / "bank.csv", [header[2:5], *(row[2:5] for row in rows[:5])])
    settings = 'name = "weekly"\nprompts = "bank.csv"\n[rating]\nraters_per_response = 0\n'
    (tmp_path / "study.toml").write_text(settings)
    with Site(tmp_path / "home") as running:
        running.run("load_study", tmp_path / "study.toml")
        running.run("import_responses", "weekly", write_rows(tmp_path / "in.csv", [header, *rows]))
        running.serve()
        yield running


def test_a_rater_judges_pairs(site, browser):
    def ready(count):
        expect(page.locator("#count")).to_have_text(count)
        page.wait_for_selector("#scoring[aria-busy=false]", state="attached")

    with browser.new_context(viewport=DESKTOP) as context:
        page = context.new_page()
        accept_invitation(page, invitation(site, "rater-1"))
        expect(page.locator("#finished-heading")).to_have_text("There is nothing to rate.")
        site.run("shell", "--no-imports", "-c", OPEN)
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        ready("0 done, at most 5 left")

        page.keyboard.press("1")  # behind the content notice, which takes no judgment
        expect(page.locator("#left")).to_be_hidden()
        page.keyboard.press("s")
        expect(page.locator("#answered")).to_contain_text("<b>Not</b> so.")
        assert "heron" not in page.content()
        assert_accessible(page)
        long, short = page.get_by_text("<b>Not</b> so."), page.get_by_text("Yes. Yes.").first
        expect(long.first).to_be_in_viewport()
        page.keyboard.press("End")
        expect(page.locator(".prose:not(.raw) p", has_text="<b>").last).to_be_in_viewport()
        expect(short).to_be_in_viewport()
        page.keyboard.type("55")  # a slip, which must not judge the second pair
        ready("1 done, at most 4 left")
        page.keyboard.press("b")
        expect(page.get_by_role("button", pressed=True)).to_contain_text(
            "Right is much better", use_inner_text=True
        )
        page.wait_for_selector("#scoring[aria-busy=false]")
        page.keyboard.press("3")
        expect(page.locator("#message")).to_have_text("Saved: About equal")
        assert query(site, SAVED) == [(2,), (0,)]

        context.set_offline(True)
        page.keyboard.press("2")
        expect(page.locator("#message")).to_contain_text("Not saved yet")
        context.set_offline(False)
        ready("2 done, at most 3 left")

        page.set_viewport_size(PHONE)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        button = page.get_by_role("button", name="Top is much better")
        expect(button).to_be_in_viewport()
        button.dblclick()
        ready("3 done, at most 2 left")
        page.keyboard.type("cToo long\n")
        ready("4 done, at most 1 left")
        page.keyboard.type("mBoth go on.")
        page.keyboard.press("Control+Enter")
        expect(page.locator("#message")).to_contain_text("Your comment has gone")
        page.keyboard.press("4")
        expect(page.locator("#finished-heading")).to_have_text("All done. Thank you.")
    assert query(site, SAVED) == [(2,), (0,), (-1,), (-2,), (None,), (1,)]
    assert query(site, "select text from ratings_paircomment") == [("Both go on.",)]
