"""Adding many rows quickly. With `bulk_create`, nine tenths of the time go on building objects."""

import sqlite3
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, transaction

ROWS_AT_A_TIME = 1000
# A table's indexes are written at random places. SQLite's usual 2 MB would keep few in memory.
CACHE_KILOBYTES, USUAL_KILOBYTES = 100_000, 2_000

Values = tuple[object, ...]


def insert_rows(
    model: Any, names: Sequence[str], rows: Iterable[Values], /, **shared: object
) -> Sequence[int]:
    """Add rows of the named fields, as plain numbers and text, and return their ids in order.

    Each other field has one value in all rows: the one in `shared`, or else its default.
    """
    database, meta, rows = connections[DEFAULT_DB_ALIAS], model._meta, list(rows)
    if not rows:
        return []
    own = [meta.pk, *map(meta.get_field, names)]
    rest = [field for field in meta.concrete_fields if field not in own]
    example = model(**shared)
    same = tuple(field.get_db_prep_save(field.pre_save(example, True), database) for field in rest)
    columns = ", ".join(database.ops.quote_name(field.column) for field in own + rest)
    write = _into_sqlite if database.vendor == "sqlite" else _into_postgresql
    with transaction.atomic(savepoint=False), database.cursor() as cursor:
        return write(cursor, meta.db_table, columns, rows, same)


def _into_sqlite(cursor: Any, table: str, columns: str, rows: list[Values], same: Values) -> range:
    cursor.execute(f"PRAGMA cache_size = -{CACHE_KILOBYTES}")
    # Or a wave would go on to fill the cache with its answers.
    usual = partial(cursor.connection.execute, f"PRAGMA cache_size = -{USUAL_KILOBYTES}")
    transaction.on_commit(usual)
    # The write lock keeps the next ids free.
    cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table])
    first = (cursor.fetchone()[0] or 0) + 1
    marks = f"({', '.join(['%s'] * (1 + len(rows[0])))})"
    most = cursor.connection.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER) - len(same)
    step = min(ROWS_AT_A_TIME, most // (1 + len(rows[0])))
    for start in range(0, len(rows), step):
        some = rows[start : start + step]
        # OR FAIL leaves undoing to the transaction, so that no statement copies the pages first.
        cursor.execute(
            f'INSERT OR FAIL INTO "{table}" ({columns}) SELECT *{", %s" * len(same)} '
            f"FROM (VALUES {', '.join([marks] * len(some))})",
            [*same, *chain(*((pk, *row) for pk, row in enumerate(some, first + start)))],
        )
    return range(first, first + len(rows))


def _into_postgresql(
    cursor: Any, table: str, columns: str, rows: list[Values], same: Values
) -> list[int]:
    cursor.execute(
        "SELECT nextval(pg_get_serial_sequence(%s, 'id')) FROM generate_series(1, %s)",
        [table, len(rows)],
    )
    ids = sorted(pk for (pk,) in cursor.fetchall())
    statement = f'COPY "{table}" ({columns}) FROM STDIN'
    with cursor.db.wrap_database_errors, cursor.copy(statement) as to:
        for pk, row in zip(ids, rows, strict=True):
            to.write_row((pk, *row, *same))
    return ids
