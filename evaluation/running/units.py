"""A unit's row: reading it shortly before its turn, claiming it, and filling it once."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import QuerySet

from evaluation.models import Call
from evaluation.providers import Completion, Failure
from evaluation.running.job import UNFINISHED
from evaluation.running.statements import changed

_IF_UNFINISHED = f"id = %s AND status IN ({', '.join(repr(each.value) for each in UNFINISHED)})"


class Waiting(NamedTuple):
    """All that is kept of a unit until its turn, so that memory does not grow with the texts."""

    pk: int
    position: int
    attempts: int


class UnitReader:
    """Reads several batches in one query. A row that changes meanwhile cannot be claimed."""

    def __init__(self, unfinished: QuerySet[Call], batches_at_a_time: int) -> None:
        self._unfinished, self._batches_at_a_time = unfinished, batches_at_a_time
        self._read: dict[int, Call | None] = {}

    def first_of(self, queue: Sequence[list[Waiting]]) -> dict[int, Call]:
        """The units of the first batch that were unfinished, by key."""
        if queue[0][0].pk not in self._read:
            keys = [each.pk for batch in islice(queue, self._batches_at_a_time) for each in batch]
            found = {unit.pk: unit for unit in self._unfinished.filter(pk__in=keys)}
            self._read = {pk: found.get(pk) for pk in keys}
        return {each.pk: unit for each in queue[0] if (unit := self._read[each.pk])}

    def forget(self) -> None:
        self._read = {}


def claim_unit(unit: Call, runner: str) -> bool:
    """False where the row is no longer as it was read."""
    sql = (
        f'UPDATE "{unit._meta.db_table}" SET claimed_by = %s '
        f"WHERE {_IF_UNFINISHED} AND claimed_by = %s AND attempts = %s"
    )
    return bool(changed(sql, runner, unit.pk, unit.claimed_by, unit.attempts))


def fill_unit(unit: Call, outcome: Completion | Failure) -> None:
    """Fill a row, unless it has been filled: an answer is never overwritten."""
    if isinstance(outcome, Completion):
        fields = {**vars(outcome), "status": Call.Status.DONE.value, "error": ""}
        del fields["attempts"]
    else:
        fields = {"status": Call.Status.FAILED.value, "error": outcome.error}
    meta: Any = unit._meta
    database = connections[DEFAULT_DB_ALIAS]
    values = [meta.get_field(name).get_db_prep_save(fields[name], database) for name in fields]
    columns = ", ".join(f'"{name}" = %s' for name in fields)
    sql = (
        f'UPDATE "{meta.db_table}" SET {columns}, attempts = attempts + %s, claimed_by = %s '
        f"WHERE {_IF_UNFINISHED}"
    )
    changed(sql, *values, outcome.attempts, "", unit.pk)
