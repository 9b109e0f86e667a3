"""Locks that hold for every process that shares the data, and end with their process."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import Error, connection
from filelock import FileLock, Timeout

from evaluation.common.errors import UserError
from evaluation.common.seeds import derive_seed


@contextmanager
def only_run(command: str, name: str) -> Iterator[None]:
    """Keep a command that plans and concludes model calls to one run at a time."""
    with lock(command, name, wait=False) as held:
        if not held:
            raise UserError(
                f"Another {command} is collecting {name!r}. "
                "Let it finish, or stop it and run again."
            )
        yield


@contextmanager
def lock(
    purpose: str, name: str = "", *, wait: bool = True, shared: bool = False
) -> Iterator[bool]:
    """Yields whether the lock is held, which with `wait` it always is.

    On PostgreSQL, holders of a `shared` lock keep out only those who want it alone.
    """
    number = derive_seed(purpose, name)
    if connection.vendor == "sqlite":
        try:
            held = FileLock(settings.DATA_FOLDER / f"{purpose}-{number}.lock").acquire(
                blocking=wait
            )
        except Timeout:
            yield False
            return
        with held:
            yield True
        return
    kind = "_shared" if shared else ""
    taken = _ask(f"pg_{'' if wait else 'try_'}advisory_lock{kind}", number) is not False
    try:
        yield taken
    finally:
        if taken:
            with suppress(Error):  # a lost connection has freed it already
                _ask(f"pg_advisory_unlock{kind}", number)


def _ask(function: str, number: int) -> object:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s)", [number])
        return cursor.fetchone()[0]
