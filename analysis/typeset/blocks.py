"""What a document is made of. Every string in it is plain text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

PAGE_INCHES, PHONE_INCHES = 6.6, 3.2  # the widths that a figure is drawn for
# What XML cannot hold, and the invisible controls that would reorder or hide text.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_FIGURES = re.compile(r"(?:[-+−–<\d.,%() ]|to|of)*")


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1


@dataclass(frozen=True)
class Paragraph:
    text: str
    lead: bool = False  # the document's answer, set large


@dataclass(frozen=True)
class Code:
    """Shown in a fixed-width face, with its line breaks."""

    text: str


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    name: str = ""  # of its files; without one it gets none
    caption: str = ""
    data: Sequence[Sequence[object]] = ()  # a header and rows of unrounded figures, for CSV

    def numeric(self) -> list[bool]:
        """For each column, whether it holds figures, which are set flush right."""
        columns = zip(*self.rows, strict=True) if self.rows else [["text"] for _ in self.columns]
        return [all(_FIGURES.fullmatch(str(cell)) for cell in column) for column in columns]

    def cells(self) -> list[list[str]]:
        """The heading row and then the others, as visible text."""
        return [[visible(str(cell)) for cell in row] for row in (self.columns, *self.rows)]


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    draw: Callable[[Any, Any], None]  # on a matplotlib figure, with a `drawing.Palette`
    height: float = 3.0  # inches
    width: float = PAGE_INCHES


Block = Heading | Paragraph | Code | Table | Figure
Blocks = Iterator[Block]


@dataclass(frozen=True)
class Document:
    title: str
    blocks: Sequence[Block]
    # A warning that heads the document and, where it has pages, every page.
    notice: str = ""
    attachments: Sequence[Table | Figure] = ()  # written as files, and not shown


def note_list(notes: Iterable[str]) -> Blocks:
    """For the terminal: each note once, on a line of its own."""
    if lines := [f"- {note}" for note in dict.fromkeys(notes)]:
        yield from (Heading("Notes"), Paragraph("\n".join(lines)))


def visible(text: str) -> str:
    """The text with plain line breaks, and unprintable characters spelt as escapes."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))
