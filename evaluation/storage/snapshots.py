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
    if connection.in_atomic_block:  # a rollback would undo writes without a trace
        return read()
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT data_version, total_changes() FROM pragma_data_version")
            state = (connection.connection, *cursor.fetchone())
        else:
            cursor.execute("SELECT pg_current_snapshot()::text")
            state = cursor.fetchone()
    if getattr(_kept, "state", None) != state or len(_kept.values) >= MOST_KEPT:
        _kept.state, _kept.values = state, {}
    if key not in _kept.values:
        _kept.values[key] = read()
    return _kept.values[key]
