"""Holding a meeting in real browsers."""

from playwright.sync_api import expect


def item_on_screen(page):
    """Wait for the meeting to load. Returns the id of the visible item, or None once it ended."""
    page.wait_for_selector("#discussion:not([hidden]), #ended:not([hidden])")
    return (
        page.get_attribute("#discussion", "data-item") if page.is_visible("#discussion") else None
    )


def propose(page, item, score):
    """Wait until the page has followed the facilitator to `item`, then type a score."""
    page.wait_for_selector(f"#discussion[data-item='{item}']")
    page.locator("#heading").press(str(score))
    expect(page.locator(f"#levels [value='{score}']")).to_have_attribute("aria-pressed", "true")


def record(facilitator, note):
    """Wait for the raters' agreement, record it, and wait for what comes next."""
    item = item_on_screen(facilitator)
    facilitator.fill("#note", note)
    facilitator.click("#record")
    facilitator.wait_for_selector(
        f"#discussion:not([data-item='{item}']), #discussion[hidden]", state="attached"
    )


def hold_meeting(link, facilitator, raters, score=3, note="The rubric settles it."):
    """Agree `score` for all that is left, on signed-in pages. Returns how many items that was.

    `facilitator` is a lead's page, or one of `raters`. An item takes up to two polls of a second.
    """
    for page in {facilitator, *raters}:
        page.goto(link)
    agreed = 0
    while item := item_on_screen(facilitator):
        for page in raters:
            propose(page, item, score)
        record(facilitator, note)
        agreed += 1
    return agreed
