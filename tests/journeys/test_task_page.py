"""The task page in Chromium: awkward answers, going back, declining, and two tabs."""

import re
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.axe import assert_accessible
from tests.support.chromium import DESKTOP, PHONE
from tests.support.rating import accept_invitation, rate_all, task_on_screen
from tests.support.served_waves import invitation, serve_answers, stored

pytestmark = pytest.mark.slow

WIDE_FORMULA = "$$" + " + ".join(f"x_{{{n}}}^2" for n in range(60)) + "$$"
AWKWARD = {
    "long": "A line that goes on. " * 900 + "x" * 400 + "\n\nThe end.",
    "empty": "",
    "arabic": "هذه **إجابة** عن Python.\n\n1. الخطوة الأولى\n2. الخطوة الثانية",
    "cjk": "这是**重点**内容。" * 30 + "\n\n日本語の答えです。한국어 답변입니다.",
    "formatted": f"# Title\n```python\nreturn 'a' # {'b' * 200}\n```\n{WIDE_FORMULA}\n\n"
    f"{'| column ' * 9}|\n{'|-' * 9}|\n{'| 123456 ' * 9}|\n\n<img src=x onerror=alert(1)>",
}


def reasons(site):
    with closing(sqlite3.connect(site.home / "driftline.sqlite3")) as database:
        query = "select declined_reason from ratings_rating where declined_reason != ''"
        return [reason for (reason,) in database.execute(query)]


@pytest.fixture
def page(browser):
    with browser.new_context(viewport=DESKTOP) as context:
        errors = []
        context.on("weberror", lambda error: errors.append(error.error))
        yield context.new_page()
    assert not errors


def test_awkward_answers_read_well_and_every_state_is_accessible(site, page, tmp_path):
    serve_answers(site, tmp_path, AWKWARD, domain="safety")
    accept_invitation(page, invitation(site, "rater-1"))
    expect(page.locator("#content-notice")).to_be_focused()
    page.keyboard.type("555")
    expect(page.locator("#response")).to_be_hidden()
    expect(page.locator("#criteria :checked")).to_have_count(0)
    assert_accessible(page)
    page.keyboard.type("sc")
    assert_accessible(page)
    page.keyboard.press("Escape")
    page.keyboard.type("r")

    def inspect(task):
        name, response = task["prompt"], page.locator("#response")
        expect(page.locator("#announcer")).to_have_text(f"Prompt: {name}")
        expect(page.locator("#empty")).to_be_visible(visible=name == "empty")
        assert page.text_content("#response-raw") == AWKWARD[name]
        if name == "arabic":
            expect(response.locator("ol")).to_have_css("direction", "rtl")
        if name == "long":
            assert page.locator("#answered").bounding_box()["height"] > DESKTOP["height"] * 0.6
        if name == "formatted":
            formatted, raw = response.bounding_box(), page.locator("#response-raw").bounding_box()
            assert formatted["x"] + formatted["width"] <= raw["x"]
            assert_accessible(page)
        page.keyboard.type("r")
        for size in (PHONE, DESKTOP):
            page.set_viewport_size(size)
            for box in ("html", "#answered"):
                assert page.locator(box).evaluate("box => box.scrollWidth <= box.clientWidth")
            if (name, size) == ("formatted", PHONE):
                assert_accessible(page)
        page.keyboard.type("r")
        return 0, 0, 0

    assert {task["prompt"] for task in rate_all(page, inspect)} == set(AWKWARD)
    assert_accessible(page)

    page.reload()
    assert task_on_screen(page) is None
    page.keyboard.type("b")
    assert task_on_screen(page)  # through the content notice
    expect(page.locator("#message")).to_have_text("Change these scores, or keep them.")


def test_going_back_declining_and_two_tabs_lose_and_duplicate_nothing(site, page, tmp_path):
    serve_answers(site, tmp_path, {f"p{n}": f"Answer {n}" for n in range(9)})
    accept_invitation(page, invitation(site, "rater-1"))
    message, first = page.locator("#message"), task_on_screen(page)
    page.keyboard.type("012\n")
    second = task_on_screen(page)
    page.keyboard.type("c\n")
    expect(page.locator("#no-reason")).to_be_visible()
    page.keyboard.type("Chapter 3 <b>\n")
    expect(message).to_contain_text("cannot rate")
    third = task_on_screen(page)

    page.reload()
    assert task_on_screen(page) == third
    page.keyboard.type("b")
    assert task_on_screen(page) == second
    expect(message).to_contain_text("Chapter 3 <b>")
    page.keyboard.type("b")
    assert task_on_screen(page) == first
    assert [box.input_value() for box in page.locator("#criteria :checked").all()] == list("012")
    expect(page.locator("#back")).to_be_disabled()
    page.keyboard.type("5\n")
    assert task_on_screen(page) == third

    other = page.context.new_page()
    other.goto(page.url)
    assert task_on_screen(other) == third
    page.keyboard.type("333\n")
    expect(other.locator("#message")).to_contain_text("finished in another tab")
    assert task_on_screen(other) == task_on_screen(page) != third

    other.keyboard.type("111")
    page.keyboard.type("444\n")
    expect(other.locator("#message")).to_contain_text("Save to replace that")
    other.keyboard.press("Escape")
    assert task_on_screen(other) == task_on_screen(page)
    other.close()

    page.keyboard.type("555")
    with closing(sqlite3.connect(site.home / "driftline.sqlite3")) as database, database:
        database.execute("update evaluation_wave set frozen_at = current_timestamp")
    page.keyboard.press("Enter")
    expect(message).to_contain_text("Not saved. Rating has ended")
    page.get_by_role("button", name="Go on").click()
    assert task_on_screen(page) is None

    kept = [scores for *_, scores in stored(site)]
    assert kept == [(0, 1, 2), (), (5, 1, 2), (3, 3, 3), (4, 4, 4)]
    assert reasons(site) == ["Chapter 3 <b>"]


def test_the_page_shows_time_left_and_notices_and_finds_new_work(site, page, tmp_path):
    serve_answers(site, tmp_path, {"p1": "An answer"})
    idle = {
        "task": None,
        "previous": None,
        "progress": {"done": 1, "left": 200, "seconds_left": 4000},
        "notices": [{"text": "Join <the> meeting", "url": "/account/"}],
    }
    page.clock.install()
    page.route(re.compile("tasks/next"), lambda route: route.fulfill(json=idle))
    accept_invitation(page, invitation(site, "rater-1"))
    expect(page.locator("#time-left")).to_have_text("about 1 h 7 min left")
    expect(page.locator("#finished a")).to_have_text("Join <the> meeting")
    page.unroute_all(behavior="wait")
    page.clock.fast_forward(20_000)
    expect(page.locator("#response")).to_have_text("An answer")
    expect(page.locator("#notices")).to_be_empty()
