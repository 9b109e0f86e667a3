"""A long transaction is rolled back, and tried again later, before a rater has waited 5 s on it."""

import gc
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from django.conf import settings
from django.db import connection, transaction

from evaluation.common.errors import UserError
from evaluation.storage.waiting import waiting_for_writers

T = TypeVar("T")
WAIT_SECONDS = 4.0  # the rest of the 5 s is for the statement under way, and the commit
LOOK_SECONDS = 0.1
PAUSE_SECONDS = (2, 10, 30, 60)  # before each further try
_TOO_LONG = "Someone is working on the site, and would have to wait over 5 s for this."


class _RaterWaits(BaseException):
    """No `Exception`, so that nothing on the way takes it for a failure of its own."""


def waiting_as_site() -> AbstractContextManager[None]:
    """For a request. SQLite does not say who waits for its lock, so a file does."""
    return waiting_for_writers(lambda _: _sign().touch(), after=WAIT_SECONDS, forever=False)


def giving_way(work: Callable[[], T], note: Callable[[str], None], advice: str = "") -> T:
    """Do the work in one transaction. It may start several times, so it loads what it changes."""
    for pause in (*PAUSE_SECONDS, None):
        with suppress(_RaterWaits), transaction.atomic(), _watched():
            return work()
        if pause is not None:
            note(f"{_TOO_LONG} Nothing is changed yet. Trying again in {pause} s.")
            time.sleep(pause)
    raise UserError(f"{_TOO_LONG} Nothing was changed. Run it while no one rates{advice}.")


@contextmanager
def _watched() -> Iterator[None]:
    gc.disable()  # or a tenth of the time goes on searching the rows for garbage
    try:
        with connection.execute_wrapper(_Watch()):
            yield
    finally:
        gc.enable()


class _Watch:
    def __init__(self) -> None:
        self._signed = _last_signed()
        self._look_at = time.monotonic() + LOOK_SECONDS

    def __call__(self, execute: Any, sql: str, params: Any, many: bool, context: Any) -> Any:
        if time.monotonic() >= self._look_at and "SAVEPOINT" not in sql[:24]:
            if self._someone_waits():
                raise _RaterWaits
            self._look_at = time.monotonic() + LOOK_SECONDS
        return execute(sql, params, many, context)

    def _someone_waits(self) -> bool:
        if connection.vendor == "sqlite":
            return _last_signed() != self._signed
        blocked = connection.connection.execute(
            "SELECT FROM pg_locks WHERE waitstart < clock_timestamp() - make_interval(secs => %s) "
            "AND pg_backend_pid() = ANY(pg_blocking_pids(pid))",
            [WAIT_SECONDS],
        )
        return bool(blocked.rowcount)


def _sign() -> Path:
    return Path(settings.DATA_FOLDER, "site-waits.lock")


def _last_signed() -> int:
    return _sign().stat().st_mtime_ns if _sign().exists() else 0
