"""A report as it is shown: nothing empty, and a number on every figure and table."""

from collections import Counter
from dataclasses import replace

from analysis.typeset.blocks import Block, Document, Figure, Heading, Table


def numbered(document: Document) -> Document:
    """A table without a caption is named after its section."""
    blocks: list[Block] = []
    counts, section = Counter[str](), document.title
    for block in _filled(document):
        if isinstance(block, Heading):
            section = block.text
        elif isinstance(block, Figure | Table):
            counts[kind := type(block).__name__] += 1
            caption = f"{kind} {counts[kind]}. {block.caption or f'{section}.'}"
            blocks.append(replace(block, caption=caption))
            continue
        blocks.append(block)
    return replace(document, blocks=blocks)


def _filled(document: Document) -> list[Block]:
    """Without the tables that have no rows, and the headings that then head nothing."""
    kept: list[Block] = []
    for block in reversed(document.blocks):
        if isinstance(block, Heading):
            if not kept or (isinstance(kept[-1], Heading) and kept[-1].level <= block.level):
                continue
        elif isinstance(block, Table) and not block.rows:
            continue
        kept.append(block)
    return kept[::-1]
