"""Declaring a table's columns, and finding them in a file's header.

A table is a NamedTuple. Each field annotated with a `Column` is a column, optional if the field
has a default. Its last field, `line`, receives the row's place in the file.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_type_hints

from evaluation.common.errors import UserError
from evaluation.providers.text import storable
from evaluation.tables import cells
from evaluation.tables.cells import folded
from evaluation.tables.problems import quoted

REQUIRED = object()


@dataclass(frozen=True)
class Column:
    parse: Callable[[str], object] = cells.name
    empty: object = REQUIRED  # what an empty cell means in a column that must be present
    stand_in: str = ""  # the column that serves where this one is absent
    unless: str = ""  # with that column, this one may be absent, and is then 0
    spared_by: str = ""  # a row that fills that column may leave this one empty, or out


class Layout:
    """The columns of one kind of table, with the user's renames (ours to theirs).

    `options` are the columns that an option of the same name can fill, with its text or None.
    """

    def __init__(
        self,
        row_type: Any,
        renames: Mapping[str, str],
        options: Mapping[str, str | None] | None = None,
    ) -> None:
        hints = get_type_hints(row_type, include_extras=True)
        self.columns: dict[str, Column] = {
            name: hint.__metadata__[0] for name, hint in hints.items() if name != "line"
        }
        self.defaults: dict[str, object] = row_type._field_defaults
        self._renames = {self._own_name(ours): theirs for ours, theirs in renames.items()}
        taken = set(map(folded, self._renames.values()))
        self._headings = {name: folded(name) for name in self.columns if folded(name) not in taken}
        self._headings |= {ours: folded(theirs) for ours, theirs in self._renames.items()}
        self._options = options or {}
        self.given = {
            name: self._given(name, str(text))
            for name, text in self._options.items()
            if text is not None
        }

    def locate(self, header: Sequence[str]) -> dict[str, int]:
        """The position of each column that the header has."""
        positions = {folded(heading): index for index, heading in enumerate(header)}
        found = {name: positions[key] for name, key in self._headings.items() if key in positions}
        for name, column in self.columns.items():
            if name not in found and name not in self._renames and column.stand_in in found:
                found[name] = found[column.stand_in]
        return found

    def replaced(self, found: Mapping[str, int]) -> dict[str, object]:
        """The absent columns that another, or an option, makes needless, with their values."""
        needless: dict[str, object] = {
            name: 0 if column.unless in found else ""
            for name, column in self.columns.items()
            if name not in found and (column.unless in found or column.spared_by in found)
        }
        return needless | self.given

    def missing(self, header: Sequence[str]) -> list[str]:
        found = self.locate(header)
        optional = {*self.defaults, *self.replaced(found)}
        return [
            self._renames.get(name, name.rstrip("_"))
            for name in self.columns
            if name not in found and (name not in optional or name in self._renames)
        ]

    def fit(self, header: Sequence[str]) -> tuple[bool, int, int]:
        """Orders candidate rows: whether it is a whole header, then how like one it is."""
        found = self.locate(header)
        return not self.missing(header), len(found), sum(bool(cell.strip()) for cell in header)

    def check(self, header: Sequence[str], source: str, added: Sequence[str] = ()) -> None:
        """Refuse a header that lacks a column, or has one twice."""
        for name in sorted(self.given.keys() & self.locate(header).keys()):
            raise UserError(
                f"{source} has a {name} column, and --{name} is for a file that lacks one. "
                "Leave out the option, or remove the column."
            )
        if missing := self.missing(header):
            own = [cell for cell in header if cell.strip() and cell not in added]
            seen = ", ".join(quoted(cell, 30) for cell in own[:30])
            ours = {theirs: ours for ours, theirs in self._renames.items()}.get(missing[0])
            offered = " and ".join(f"--{name}" for name in missing if name in self._options)
            missing += [
                c.unless for name, c in self.columns.items() if c.unless and name in missing
            ]
            raise UserError(
                f"{source} has no column named {' or '.join(map(repr, missing))}. "
                f"Its columns seem to be: {seen or 'none'}. Correct the header row, or on import "
                f"name your own column with --map {ours or missing[0]}=YOURS."
                + f" If it is the same in all rows, give it with {offered}."
                * bool(offered)
            )
        headings = [folded(cell) for cell in header]
        for index in self.locate(header).values():
            if headings.count(headings[index]) > 1:
                raise UserError(
                    f"{source} has two columns named {quoted(header[index])}. Remove or rename one."
                )

    def _given(self, name: str, text: str) -> object:
        try:
            if not text.strip():
                raise ValueError("is empty; fill it in")
            return self.columns[name].parse(storable(text))
        except ValueError as error:
            raise UserError(f"--{name} {quoted(text)} {error}.") from None

    def _own_name(self, spelled: str) -> str:
        for name in self.columns:
            if folded(name) == folded(spelled):
                return name
        raise UserError(
            f"--map takes OURS=THEIRS, and {quoted(spelled)} is not one of ours: "
            f"{', '.join(self.columns)}."
        )
