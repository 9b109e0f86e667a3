"""Plain SQL for what every call does. Building the same as querysets costs more than the call."""

from typing import Any

from django.db import connection


def changed(sql: str, *values: Any) -> int:
    """Run an UPDATE or DELETE, and return the number of rows that it met."""
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.rowcount


def inserted(sql: str, *values: Any) -> int:
    """Run an INSERT of one row, and return its id."""
    if connection.vendor != "sqlite":  # which has RETURNING only from 3.35
        return value_of(f"{sql} RETURNING id", *values)
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.lastrowid


def value_of(sql: str, *values: Any) -> Any:
    """Run a statement that gives one row of one column."""
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchone()[0]
