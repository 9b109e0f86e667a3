"""Reading the database consistently, and not more often than it changes."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.db import connection, transaction

T = TypeVar("T")
MOST_KEPT = 100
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
    return updated_after_writes(key, lambda _: read())


def until_changed(key: Hashable, version: Callable[[], object], read: Callable[[], T]) -> T:
    """Keep it through writes too, while they leave the result of `version` as it is."""

    def update(before: tuple[object, T] | None) -> tuple[object, T]:
        with one_snapshot():
            now = version()
            return before if before and before[0] == now else (now, read())

    return updated_after_writes(key, update)[1]


def updated_after_writes(key: Hashable, update: Callable[[T | None], T]) -> T:
    """After a write, `update` gets what it last returned, so that it can read only what is new."""
    if connection.in_atomic_block:  # a rollback would undo writes without a trace
        return update(None)
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT data_version, total_changes() FROM pragma_data_version")
        else:
            cursor.execute("SELECT pg_current_snapshot()::text")
        state = cursor.fetchone()
    if getattr(_kept, "connection", None) is not connection.connection:
        _kept.connection, _kept.values = connection.connection, {}
    values = _kept.values
    then, value = values.pop(key, (None, None))
    if then != state:
        value = update(value)
    values[key] = state, value
    if len(values) > MOST_KEPT:
        del values[next(iter(values))]  # the one that has gone unused longest
    return value
