"""Formulas and list markers as Chromium draws them."""

from io import BytesIO

import pytest
from PIL import Image
from playwright.sync_api import expect

from ratings.rendering.markdown import render
from tests.support.axe import assert_accessible
from tests.support.chromium import DESKTOP, PHONE
from tests.support.rating import accept_invitation, task_on_screen
from tests.support.served_waves import invitation, serve_answers

pytestmark = pytest.mark.slow

LISTS = "299792458.\n\n998. Nearly\n999. There\n\n1) One\n\n  123\n+ 456\n-----\n  579"
FORMULAS = (
    r"So \(5\sqrt{2}\) and $\sqrt{16} = 4$, but $a \not= b$ and $\vec{v} \in \mathbb{R}^3$."
    r" $$x = \left(\frac{-b \pm \sqrt{b^2 - 4ac}}{2a}\right)$$"
    r" A seventh is $\boxed{0.\overline{142857}}$."
    f" It wraps: ${' + '.join(f'{n}^2' for n in range(24))} = 4324$."
    rf" It scrolls: $\sqrt{{{'1234567890' * 12}}}$."
    f" $${' + '.join(f'x_{{{n}}}' for n in range(40))}$$"
)
# A marker is as wide as the text moves when the marker is put inside the item.
MARKER_FITS = """item => {
    const line = item.querySelector("p");
    line.style.display = "inline";
    item.style.listStylePosition = "inside";
    const width = line.getBoundingClientRect().left - item.getBoundingClientRect().left;
    line.style.display = item.style.listStylePosition = "";
    return 0 < width && width <= parseFloat(getComputedStyle(item.parentNode).paddingLeft);
}"""
FONTS = "document.fonts.ready.then(fonts => [...fonts].map(font => font.status))"


def inked_height(page, area):
    """How tall the dark part of a screenshot of `area` is."""
    picture = Image.open(BytesIO(page.screenshot(clip=area))).convert("L")
    _, top, _, bottom = picture.point(lambda grey: grey < 160).getbbox() or (0, 0, 0, 0)
    return bottom - top


def test_formulas_bring_their_font_and_nothing_leaves_the_page(site, browser, tmp_path):
    serve_answers(site, tmp_path, {"lists": LISTS})
    with browser.new_context(viewport=DESKTOP) as context:
        page = context.new_page()
        response = page.locator("#response")
        accept_invitation(page, invitation(site, "rater-1"))
        assert task_on_screen(page)["response"].startswith("299792458.")
        assert [item.evaluate(MARKER_FITS) for item in response.locator("li").all()] == [True] * 3
        assert page.evaluate(FONTS) == ["unloaded"]

        # Put in by hand, since tasks come in random order and the font stays once it is loaded.
        response.evaluate("(box, html) => box.innerHTML = html", render(f"{FORMULAS}\n\n{LISTS}"))
        assert response.locator("math").count() == 9
        assert page.evaluate(FONTS) == ["loaded"]
        root, under_it = (response.locator(s).first.bounding_box() for s in ("msqrt", "msqrt mn"))
        sign = root | {"width": under_it["x"] - root["x"]}
        assert inked_height(page, sign) > under_it["height"]
        for lined, side in ((".overline", "top"), (".box", "left")):
            expect(response.locator(lined)).to_have_css(f"border-{side}-width", "1px")
        for size in (DESKTOP, PHONE):
            page.set_viewport_size(size)
            page.screenshot(path=tmp_path / f"{size['width']}.png", full_page=True)
            for box in ("html", "#answered", "math.long"):
                assert page.locator(box).first.evaluate("box => box.scrollWidth <= box.clientWidth")
        assert_accessible(page)
