"""Waves and audits on several machines, through Procrastinate on PostgreSQL.

The units stay rows that runs claim one by one. A job only asks a worker to join a run until no
unit is left. So workers never wait for each other, and a killed one loses only its open calls.
"""

from argparse import ArgumentParser

from django.db import connection

from evaluation.common.errors import UserError

API, GPU = "api", "gpu"
BETWEEN = "between"  # what lies between one step's calls and the next's, which every worker takes


def add_run_options(parser: ArgumentParser, dry_run_help: str) -> None:
    """The two ways of not making the calls in this process."""
    add = parser.add_argument
    add("--dry-run", action="store_true", help=dry_run_help)
    add("--queue", action="store_true", help="hand the work to workers, and return at once")


def require_queue() -> None:
    """Call it before importing the modules here, which need the `postgres` extra."""
    if connection.vendor != "postgresql":
        raise UserError(
            "Workers need PostgreSQL. Set DATABASE_URL, or run the wave or audit without --queue."
        )
