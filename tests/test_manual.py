"""The manual's links, and the pages that the product names."""

import os
import re

from tests.support.site import CHECKOUT

PAGES = [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md"), *CHECKOUT.glob("examples/**/*.md")]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_leads_to_a_file_and_its_heading():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{os.path.relpath(page, CHECKOUT)}: {path}#{anchor}")
    assert broken == []


def test_every_page_that_the_source_names_exists():
    folders = ("driftline", "analysis", "ratings", "evaluation", "templates", "examples")
    files = (path for folder in folders for path in (CHECKOUT / folder).rglob("*"))
    named = {
        name
        for path in files
        if path.suffix in (".py", ".toml", ".html")
        for name in re.findall(r"docs/[\w/-]+\.md", path.read_text("utf-8"))
    }
    assert named
    assert [name for name in named if not (CHECKOUT / name).exists()] == []
