"""The database that DATABASE_URL chooses."""

import os
import sys
from pathlib import Path
from typing import Any

from evaluation.common import extras


def database_settings(data_folder: Path) -> dict[str, Any]:
    if url := os.environ.get("DATABASE_URL", "").strip():
        return _postgresql(url)
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": data_folder / "driftline.sqlite3",
        "CONN_MAX_AGE": None,
        # Concurrent raters need all three: WAL, a timeout, and the write lock taken at BEGIN.
        "OPTIONS": {
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
            "timeout": 60,
            "transaction_mode": "IMMEDIATE",
        },
    }


def _postgresql(url: str) -> dict[str, Any]:
    import dj_database_url

    try:
        # One lasting connection for each thread, checked before each request.
        database = dict(dj_database_url.parse(url, conn_max_age=None, conn_health_checks=True))
    except (ValueError, dj_database_url.ParseError):
        database = {}
    if database.get("ENGINE") != "django.db.backends.postgresql" or not database["NAME"]:
        sys.exit(  # without the value, which may hold a password
            "DATABASE_URL is not a PostgreSQL address. Write it as postgresql://USER:PASSWORD@HOST/"
            "NAME, with special characters percent-encoded, or unset it to use SQLite."
        )
    if problem := extras.problem("postgres"):
        sys.exit(f"DATABASE_URL needs psycopg and procrastinate. {problem}")
    options: Any = database.get("OPTIONS", {})
    return database | {"OPTIONS": {"connect_timeout": 10, **options}}
