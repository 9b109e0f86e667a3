"""SQLite has one writer at a time. A command waits for its turn, however long that takes."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import OperationalError, connection

BUSY = "Another program, such as a large import, is writing to the database."
TRY_MILLISECONDS = 500  # SQLite's own wait cannot be interrupted, so it is kept short
QUIET_SECONDS = 5.0


def is_busy(error: BaseException) -> bool:
    """Whether the error means only that someone else was writing."""
    return _code(error) & 0xFF == sqlite3.SQLITE_BUSY


def _code(error: BaseException) -> int:
    return getattr(error.__cause__, "sqlite_errorcode", 0)


class _Retry:
    def __init__(self, note: Callable[[str], None], after: float, most: float) -> None:
        self._note, self._after, self._most = note, after, most

    def __call__(self, execute: Any, sql: str, params: Any, many: bool, context: Any) -> Any:
        started = time.monotonic()
        note_at = started + self._after
        while True:
            try:
                return execute(sql, params, many, context)
            except OperationalError as error:
                # Only BEGIN or a lone statement, which did nothing and rests on no earlier read.
                if _code(error) != sqlite3.SQLITE_BUSY or many or connection.in_atomic_block:
                    raise
                if time.monotonic() - started >= self._most:
                    raise
            if time.monotonic() >= note_at:
                self._note(f"{BUSY} Waiting until it is done.")
                note_at = float("inf")
            time.sleep(0.01)


@contextmanager
def waiting_for_writers(
    note: Callable[[str], None], *, after: float | None = None, forever: bool = True
) -> Iterator[None]:
    """In this block and thread, wait for a locked database, and say so `after` some seconds.

    Unless `forever`, the connection's own timeout still ends the wait. PostgreSQL waits by itself.
    """
    if connection.vendor != "sqlite" or any(
        isinstance(wrapper, _Retry) for wrapper in connection.execute_wrappers
    ):
        yield
        return
    connection.ensure_connection()
    opened = connection.connection
    (usual,) = opened.execute("PRAGMA busy_timeout").fetchone()
    opened.execute(f"PRAGMA busy_timeout = {TRY_MILLISECONDS}")
    retry = _Retry(note, after or QUIET_SECONDS, float("inf") if forever else usual / 1000)
    try:
        with connection.execute_wrapper(retry):
            yield
    finally:
        if connection.connection is opened:
            opened.execute(f"PRAGMA busy_timeout = {usual}")
