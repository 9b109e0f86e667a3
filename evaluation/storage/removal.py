"""Removing rows with all that refers to them, as the models' relations tell it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from django.apps import apps
from django.db.models import Model, QuerySet

from evaluation.common.text import counted

Table = type[Model]
Rows = defaultdict[Table, set[int]]  # ids
_AT_ONCE = 10_000


def rows_of(*selections: QuerySet[Any]) -> Rows:
    rows: Rows = defaultdict(set)
    for selection in selections:
        rows[selection.model].update(selection.values_list("pk", flat=True))
    return rows


def among(table: Table, ids: Collection[int], field: str = "pk") -> Iterator[QuerySet[Any]]:
    """The rows whose field is one of the ids, in parts that a database accepts."""
    ordered = sorted(ids)
    for start in range(0, len(ordered), _AT_ONCE):
        yield table._base_manager.filter(**{f"{field}__in": ordered[start : start + _AT_ONCE]})


def values(table: Table, ids: Collection[int], field: str) -> set[int]:
    return {value for part in among(table, ids) for value in part.values_list(field, flat=True)}


def referring(table: Table, ids: Collection[int]) -> Rows:
    return rows_of(
        *(
            part
            for other in apps.get_models(include_auto_created=True)
            for field in other._meta.concrete_fields
            if field.related_model is table
            for part in among(other, ids, field.name)
        )
    )


def with_dependents(rows: Rows) -> Rows:
    found: Rows = defaultdict(set)
    waiting = list(rows.items())
    while waiting:
        table, ids = waiting.pop()
        if new := ids - found[table]:
            found[table] |= new
            waiting += referring(table, new).items()
    return found


def remove(rows: Rows) -> None:
    """In a transaction, at whose end the database refuses it if any row still refers to these."""
    for table, ids in reversed(rows.items()):
        for part in among(table, ids):
            # `delete()` would load every row, and stop at the keys that guard against accidents.
            part._raw_delete(part.db)


def described(rows: Rows, *but: Table) -> list[str]:
    """Such as "12 responses", by the tables' names."""
    nouns = {_noun(table): len(ids) for table, ids in rows.items() if ids and table not in but}
    return [counted(number, noun) for noun, number in sorted(nouns.items())]


def _noun(table: Table) -> str:
    name = str(table._meta.verbose_name)
    return f"{name} record" if name.endswith(("s", "y")) else name
