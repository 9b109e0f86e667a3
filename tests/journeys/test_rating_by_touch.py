"""A rater on a phone, with a poor connection and a login that runs out."""

import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.axe import assert_accessible
from tests.support.chromium import PHONE
from tests.support.rating import accept_invitation, task_on_screen
from tests.support.served_waves import invitation, serve_answers, stored

pytestmark = pytest.mark.slow


def overlap(one, other):
    return one["y"] < other["y"] + other["height"] and other["y"] < one["y"] + one["height"]


def tap_scores(page, scores):
    for row, score in zip(page.locator(".criterion").all(), scores, strict=True):
        level = row.locator(f"[value='{score}']")
        level.evaluate("level => level.scrollIntoView({block: 'end'})")
        before = level.bounding_box()
        level.tap()
        # A second tap, to correct the first, must meet the same row and not Save.
        assert level.bounding_box() == before
        assert not overlap(before, page.locator("#save").bounding_box())
    expect(page.locator("#save")).to_be_in_viewport(ratio=0.99)


def lose_the_reply(route):
    route.fetch()
    route.abort("connectionreset")


def test_no_score_is_lost_or_doubled(site, browser, tmp_path):
    serve_answers(site, tmp_path, {f"p{n}": "A line that goes on. " * 60 for n in range(4)})
    with browser.new_context(viewport=PHONE, has_touch=True, is_mobile=True) as phone:
        page = phone.new_page()
        accept_invitation(page, invitation(site, "rater-1"))
        message, count = page.locator("#message"), page.locator("#count")
        first = task_on_screen(page)

        phone.set_offline(True)
        tap_scores(page, (0, 0, 0))
        page.tap("#save")
        expect(message).to_contain_text("Not saved yet. The server does not answer.")
        expect(message).to_be_in_viewport()
        expect(page.locator("#texts")).to_have_attribute("data-task", first["id"])
        phone.set_offline(False)
        expect(count).to_have_text("1 of 4 done")
        expect(page.locator("#prompt")).to_be_in_viewport()

        page.route("**/rating/", lose_the_reply, times=1)
        tap_scores(page, (1, 2, 3))
        page.tap("#save")
        expect(count).to_have_text("2 of 4 done")

        with closing(sqlite3.connect(site.home / "driftline.sqlite3")) as database, database:
            database.execute("update django_session set expire_date = '2000-01-01 00:00:00'")
        tap_scores(page, (5, 4, 0))
        page.tap("#save")
        expect(message).to_contain_text("Not saved. You are signed out.")
        expect(page.locator("#sign-in")).to_be_in_viewport(ratio=0.99)
        assert_accessible(page)
        with phone.expect_page() as opened:
            page.tap("#sign-in")
        accept_invitation(opened.value, invitation(site, "rater-1"))
        opened.value.close()
        page.tap("#save")
        expect(count).to_have_text("3 of 4 done")
    assert [scores for *_, scores in stored(site)] == [(0, 0, 0), (1, 2, 3), (5, 4, 0)]
