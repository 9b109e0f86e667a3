"""The analysis document as text for a terminal: the answer first, then the tables.

Each module has a `section(document)` that yields its blocks, and none where it has nothing to say.
"""

import shutil
from io import StringIO

from rich.console import Console

from analysis.terminal import (
    agreement,
    alarms,
    change_points,
    judges,
    models,
    notes,
    safety,
    secondary,
)
from analysis.terminal.tables import Blocks, Document
from evaluation.common.text import printable

SECTIONS = (
    alarms.section,
    change_points.section,
    models.section,
    secondary.section,
    agreement.section,
    agreement.stability_section,
    safety.section,
    change_points.safety_section,
    judges.section,
    notes.section,
)


def render(document: Document) -> str:
    return as_text(_blocks(document))


def as_text(blocks: Blocks) -> str:
    """Plain text. Markup is off, so a name in brackets stays a name."""
    output = StringIO()
    width = max(shutil.get_terminal_size((100, 24)).columns, 80)
    console = Console(file=output, width=width, markup=False, emoji=False, color_system=None)
    for block in blocks:
        console.print(block)
        console.line()
    return "\n".join(line.rstrip() for line in output.getvalue().strip().split("\n"))


def _blocks(document: Document) -> Blocks:
    mark = " (SIMULATED DATA)" if document["simulated"] else ""
    yield printable(f"Study {document['study']}{mark}. Primary criterion: {document['criterion']}.")
    if not document["reliability"]:
        yield "There are no ratings yet. Rate a wave, or bring ratings in with import_ratings."
    for section in SECTIONS:
        yield from section(document)
    if document["reliability"]:
        yield "--json gives every week and figure."
