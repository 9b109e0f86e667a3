"""Slips of the hand and dead ends on the rater's side. The tests share a server and a window."""

import pytest
from playwright.sync_api import expect

from tests.support.axe import assert_accessible
from tests.support.chromium import DESKTOP, PHONE
from tests.support.firefox import DOWN, ENTER, LEFT, PAGE_DOWN, RIGHT, SPACE, TAB, UP, open_firefox
from tests.support.rating import accept_invitation, rate_all, task_on_screen
from tests.support.served_waves import invitation, serve_answers, stored
from tests.support.site import Site, query

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slips")
    with Site(folder / "home") as running:
        answers = {f"p{n}": "A line that goes on. " * 300 for n in range(3)}
        serve_answers(running, folder, answers, domain="safety", seats=9)
        yield running


@pytest.fixture(scope="module")
def page(browser):
    with browser.new_context(viewport=DESKTOP) as context:
        yield context.new_page()


@pytest.fixture
def rater(site, page, request):
    """A new rater, at their first task."""
    name = request.node.name
    page.set_viewport_size(DESKTOP)
    page.context.clear_cookies()
    accept_invitation(page, invitation(site, name))
    return name


def scores_of(site, name):
    return [scores for rater, _, scores in stored(site) if rater == name]


def click_scores(page, *scores):
    for row, score in zip(page.locator(".criterion").all(), scores, strict=False):
        row.locator(f"[value='{score}']").click()


def test_scroll_keys_change_no_score(site, page, rater):
    task_on_screen(page)
    for key in ("ArrowDown", "ArrowDown", "ArrowUp", "ArrowLeft", "ArrowRight", "PageDown", " "):
        click_scores(page, 4, 4, 4)
        page.keyboard.press(key)
        expect(page.locator("#criteria [value='4']:checked")).to_have_count(3)
        expect(page.locator("#answered")).not_to_have_js_property("scrollTop", 0)
    page.keyboard.press("Enter")
    task_on_screen(page)
    page.keyboard.type("333")
    for key in ("Tab", "Tab", "Tab", "ArrowLeft", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#count")).to_have_text("2 of 3 done")
    assert scores_of(site, rater) == [(4, 4, 4), (3, 3, 2)]


def test_a_second_enter_leaves_the_content_notice_up(page, rater):
    page.check("#always-warn")
    task_on_screen(page)
    page.keyboard.type("555\n")
    expect(page.locator("#content-notice")).to_be_focused()
    page.keyboard.press("Enter")
    page.uncheck("#always-warn")
    expect(page.locator("#response")).to_be_hidden()


def test_back_can_be_left_without_a_keyboard(site, page, rater):
    page.set_viewport_size(PHONE)
    task_on_screen(page)
    page.keyboard.type("cToo long\n")
    expect(page.locator("#count")).to_have_text("1 of 3 done")
    following = task_on_screen(page)
    page.click("#back")
    expect(page.locator("#message")).to_have_text("You could not rate this one: Too long")
    click_scores(page, 1)
    page.get_by_role("button", name="Leave as saved").click()
    assert task_on_screen(page) == following

    page.reload()
    page.click("#back")  # to a declined task behind its notice, which need not be lifted
    page.get_by_role("button", name="Leave as saved").click()
    assert task_on_screen(page) == following
    assert scores_of(site, rater) == [()]


def test_a_comment_reaches_the_lead_and_spoils_no_score(site, page, rater):
    task_on_screen(page)
    page.keyboard.type("12mLine 5 is <b>cut</b>.\nSo is 4.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#message")).to_contain_text("Your comment has gone")
    page.click("#comment")
    expect(page.locator("#earlier")).to_contain_text("Line 5 is <b>cut</b>.")
    assert_accessible(page)
    page.keyboard.press("Escape")
    page.keyboard.type("3\n")
    expect(page.locator("#count")).to_have_text("1 of 3 done")
    assert scores_of(site, rater) == [(1, 2, 3)]

    page.context.clear_cookies()
    accept_invitation(page, site.run("invite_lead", "lead-1").stdout.strip())
    page.goto(f"{site.url}/studies/weekly/panel/")
    page.get_by_role("link", name="Comments").click()
    expect(page.locator(".rows")).to_contain_text("Line 5 is <b>cut</b>.")
    assert "heron" not in page.content()
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert_accessible(page)


def test_an_idle_page_says_when_no_task_can_come(site, page, rater):
    def come_back_to_the_tab(heading):
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        expect(page.locator("#finished-heading")).to_have_text(heading)

    rate_all(page, lambda _: (3, 3, 3))
    promise, idle = page.get_by_text("New tasks appear"), page.inner_text("#finished-heading")
    cookies = page.context.cookies()
    page.context.clear_cookies()
    come_back_to_the_tab("You are signed out.")
    expect(promise).to_be_hidden()
    expect(page.locator("#sign-in")).to_be_visible()
    page.context.add_cookies(cookies)
    come_back_to_the_tab(idle)
    expect(promise).to_be_visible()

    site.run("revoke_rater", "weekly", rater)
    come_back_to_the_tab("Your access has ended.")
    expect(promise).to_be_hidden()
    expect(page.locator("#sign-in")).to_be_hidden()
    page.reload()
    expect(page.locator("h1")).to_have_text("Your access has ended")


@pytest.mark.parametrize(("scripts", "pause"), [(True, 30), (False, 5), (False, 120)])
def test_a_double_click_on_an_invitation_signs_in(site, browser, scripts, pause):
    with browser.new_context(java_script_enabled=scripts) as context:
        page = context.new_page()
        page.goto(invitation(site, "hasty"))
        box = page.locator("main button").bounding_box()
        page.mouse.dblclick(box["x"] + 9, box["y"] + 9, delay=pause)
        expect(page).to_have_url(f"{site.url}/rate/")


def test_the_task_page_works_in_firefox(site, tmp_path):
    def wait_for_the_server(done):
        firefox.find(f"#progress[value='{done}']")
        firefox.find("#scoring[aria-busy=false]")

    with open_firefox(tmp_path) as firefox:
        firefox.send("Navigate", url=invitation(site, "in-firefox"))
        firefox.click("main form button")
        firefox.click("#content-notice:not([hidden]) #uncover")
        for key in (DOWN, DOWN, UP, LEFT, RIGHT, PAGE_DOWN, SPACE):
            for row in (1, 2, 3):
                firefox.click(f".criterion:nth-child({row}) .level:has([value='4'])")
            firefox.type(key)
            assert (
                firefox.evaluate("document.querySelectorAll('[value=\"4\"]:checked').length") == 3
            )
        assert firefox.evaluate("document.getElementById('answered').scrollTop") > 0
        assert firefox.evaluate("document.documentElement.scrollWidth <= innerWidth")
        firefox.type(ENTER)
        wait_for_the_server(1)
        firefox.type(f"33mFrom Firefox{TAB}{ENTER}")
        wait_for_the_server(1)
        firefox.type(f"2{ENTER}")
        wait_for_the_server(2)
        firefox.type(f"cToo long{ENTER}")
        wait_for_the_server(3)
        firefox.click("#back")
        firefox.find("#leave:not([hidden])")
        assert firefox.text("#message") == "You could not rate this one: Too long"
    assert scores_of(site, "in-firefox") == [(4, 4, 4), (3, 3, 2), ()]
    assert ("From Firefox",) in query(site, "select text from ratings_comment")
