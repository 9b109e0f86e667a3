"""Waves and audits on several machines, through Procrastinate on PostgreSQL.

The units stay rows that runs claim one by one. A job is a seat at a run: whichever worker takes it
joins in until no unit is left. So workers never wait for each other, and a killed one loses only
its calls in flight.
"""

from django.db import connection

from evaluation.common.errors import UserError

API, GPU = "api", "gpu"
BETWEEN = "between"  # the steps from one stage to the next, which every worker takes


def require_queue() -> None:
    """Call it before importing the modules here, which need the `postgres` extra."""
    if connection.vendor != "postgresql":
        raise UserError(
            "Workers need PostgreSQL. Set DATABASE_URL, or run the wave or audit without --queue."
        )
