"""A document as text for a terminal. Its figures are left out."""

import re
import shutil
from io import StringIO

import rich.box
import rich.table
from rich.console import Console

from analysis.typeset.blocks import Document, Figure, Heading, Table, visible

_INTERVAL = re.compile(r"\((\S+) to (\S+)\)")


def as_terminal_text(document: Document) -> str:
    output = StringIO()
    width = max(shutil.get_terminal_size((100, 24)).columns, 80)
    # Markup is off, so a name in brackets stays a name.
    console = Console(file=output, width=width, markup=False, emoji=False, color_system=None)
    console.print(visible("\n".join(filter(None, (document.title, document.notice)))))
    for block in document.blocks:
        if isinstance(block, Table):
            if block.rows:
                console.print(visible(f"\n{block.caption}".rstrip()), _grid(block))
        elif isinstance(block, Heading):
            console.print(f"\n{'#' * block.level} {visible(block.text)}")
        elif not isinstance(block, Figure):
            console.print(f"\n{visible(block.text)}")
    return "\n".join(line.rstrip() for line in output.getvalue().strip().split("\n"))


def _grid(table: Table) -> rich.table.Table:
    grid = rich.table.Table(
        box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
    )
    head, *body = table.cells()
    figures = table.numeric()
    for name, numeric in zip(head, figures, strict=True):
        # Words fold to make room, so that a figure stays on one line.
        grid.add_column(
            name, justify="right" if numeric else "left", no_wrap=numeric, overflow="fold"
        )
    for row in body:
        # An interval as [1, 2] is narrower than as (1 to 2).
        cells = zip(row, figures, strict=True)
        grid.add_row(*(_INTERVAL.sub(r"[\1, \2]", c) if numeric else c for c, numeric in cells))
    return grid
