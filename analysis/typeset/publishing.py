"""Writing a report into a folder: HTML and PDF, with each figure and table as files of its own."""

from collections.abc import Iterator
from pathlib import Path

from analysis.typeset.blocks import Document, Figure, Table
from analysis.typeset.drawing import draw
from analysis.typeset.html import as_html
from analysis.typeset.latex import as_latex
from analysis.typeset.numbering import numbered
from analysis.typeset.output_folder import output_folder
from analysis.typeset.pdf import as_pdf
from evaluation.tables.writer import csv_text


def publish(document: Document, folder: Path, extras: dict[str, str]) -> list[Path]:
    """All of the files or none. Returns their paths."""
    with output_folder(folder) as draft:
        for name, content in (*_files(document), *extras.items()):
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return sorted(folder / path.name for path in draft.iterdir())


def table_csv(table: Table, *, simulated: bool) -> str:
    """Its full figures where it has them, else the cells as shown."""
    columns, *rows = table.data or (table.columns, *table.rows)
    if simulated:
        columns, rows = (*columns, "simulated"), [(*row, True) for row in rows]
    return csv_text(list(map(str, columns)), rows)


def _files(document: Document) -> Iterator[tuple[str, str | bytes]]:
    pictures = {}
    for block in (*document.blocks, *document.attachments):
        if isinstance(block, Figure):
            pictures[block.name] = draw(block, "svg", notice=document.notice)
            yield f"figures/{block.name}.svg", pictures[block.name]
            yield f"figures/{block.name}.png", draw(block, "png", notice=document.notice)
        elif isinstance(block, Table) and block.name:
            yield f"tables/{block.name}.csv", table_csv(block, simulated=bool(document.notice))
            yield f"tables/{block.name}.tex", as_latex(block, document.notice)
    yield "report.html", as_html(shown := numbered(document), pictures)
    yield "report.pdf", as_pdf(shown, pictures)
