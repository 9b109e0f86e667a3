"""Ending a comparison at the first judgment that decides it."""

from typing import Any

from django.db import transaction

from analysis.side_by_side.reading import how_it_stands
from ratings.models import Comparison
from ratings.pairs.comparisons import end_comparison


def end_if_known(comparison: Comparison, **_: Any) -> None:
    """Called after every save with the comparison locked, so no judgment changes meanwhile."""
    outcome = how_it_stands(comparison)
    if outcome["verdict"] and end_comparison(comparison, outcome["verdict"], outcome):
        from analysis.alerts.outbox import send_outcomes_in_background

        transaction.on_commit(lambda: send_outcomes_in_background(comparison.study), robust=True)
