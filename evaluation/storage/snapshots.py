"""Reading the database consistently, and not more often than it changes."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.db import connection, transaction

T = TypeVar("T")
MOST_KEPT = 100
MOST_LASTING = 12  # of those that outlast a write. A wave of 20,000 ratings takes 5 MB
_STATE = {
    "sqlite": (
        "SELECT schema_version, data_version, total_changes() "
        "FROM pragma_schema_version, pragma_data_version"
    ),
    "postgresql": "SELECT pg_relation_filenode('evaluation_study'), pg_current_snapshot()::text",
}
_kept = threading.local()


@contextmanager
def one_snapshot() -> Iterator[None]:
    """A transaction whose reads agree with each other, and which keeps no rater waiting."""
    if connection.in_atomic_block or _in_sqlite_transaction():
        yield
    elif connection.vendor == "sqlite":
        # Not atomic(), which the settings make take the write lock.
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
    else:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield


def _in_sqlite_transaction() -> bool:
    return bool(getattr(connection.connection, "in_transaction", False))


def until_next_write(key: Hashable, read: Callable[[], T]) -> T:
    """Keep what `read` makes of the database, on this connection, until anyone writes to it."""
    if connection.in_atomic_block:  # a rollback would undo writes without a trace
        return read()
    _forget_the_outdated()
    return _keep(_kept.values, MOST_KEPT, key, lambda before: before or (read(),))[0]


def until_changed(key: Hashable, version: Callable[[], object], read: Callable[[], T]) -> T:
    """Keep it through writes too, while they leave the result of `version` as it is."""

    def update(before: tuple[object, T] | None) -> tuple[object, T]:
        with one_snapshot():
            now = version()
            return before if before and before[0] == now else (now, read())

    return read() if connection.in_atomic_block else updated_after_writes(key, update)[1]


def updated_after_writes(key: Hashable, update: Callable[[T | None], T]) -> T:
    """After a write, `update` gets what it last returned, so that it can read only what is new."""
    if connection.in_atomic_block:
        return update(None)
    state = _forget_the_outdated()

    def renew(before: tuple[object, T] | None) -> tuple[object, T]:
        then, value = before or (None, None)
        return before if before and then == state else (state, update(value))

    return _keep(_kept.lasting, MOST_LASTING, key, renew)[1]


def _forget_the_outdated() -> object:
    """Returns a state that every write changes."""
    with connection.cursor() as cursor:
        cursor.execute(_STATE[connection.vendor])
        tables, *writes = cursor.fetchone()
    # Restoring a backup makes the tables anew, and the same ids then stand for other rows.
    database = connection.connection, tables
    if getattr(_kept, "database", None) != database:
        _kept.database, _kept.lasting, _kept.writes = database, {}, None
    if _kept.writes != writes:
        _kept.writes, _kept.values = writes, {}
    return writes


def _keep(kept: dict[Hashable, T], most: int, key: Hashable, renew: Callable[[T | None], T]) -> T:
    value = kept[key] = renew(kept.pop(key, None))
    if len(kept) > most:
        del kept[next(iter(kept))]  # the one that has gone unused longest
    return value
