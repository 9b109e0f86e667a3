"""A document as HTML: in a page of the site, or as one file that needs nothing else."""

from base64 import b64encode
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from analysis.typeset.blocks import Document, Figure, Table, visible

_STYLES = ("driftline/base.css", "analysis/document.css")
LONG_TABLE_ROWS = 24  # a longer one starts folded
PHONE_COLUMNS = 3  # a wider table is set row by row there


def as_html(document: Document, pictures: dict[str, bytes]) -> str:
    """`pictures` has each figure's SVG by name."""
    blocks = page_blocks(document)
    for block in blocks:
        if block["kind"] == "figure":
            block["source"] = (
                f"data:image/svg+xml;base64,{b64encode(pictures[block['name']]).decode()}"
            )
    style = "".join(Path(str(finders.find(name))).read_text(encoding="utf-8") for name in _STYLES)
    context = {"title": visible(document.title), "notice": document.notice}
    return render_to_string("analysis/report.html", context | {"blocks": blocks, "style": style})


def page_blocks(document: Document, files: str = "") -> list[dict[str, Any]]:
    """For templates/analysis/blocks.html. `files` is the address under which downloads are."""
    blocks: list[dict[str, Any]] = []
    for block in document.blocks:
        shown = {key: visible(v) if isinstance(v, str) else v for key, v in vars(block).items()}
        shown["kind"] = type(block).__name__.lower()
        if isinstance(block, Table):
            cells, numeric = block.cells(), block.numeric()
            head, *body = (list(zip(row, numeric, cells[0], strict=True)) for row in cells)
            shown |= {"head": head, "body": body, "folded": len(body) > LONG_TABLE_ROWS}
            shown["wide"] = len(head) > PHONE_COLUMNS
        if isinstance(block, Table | Figure) and files and block.name:
            shown["file"] = files + block.name
        blocks.append(shown)
    return blocks
