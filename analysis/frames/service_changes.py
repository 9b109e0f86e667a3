"""What the services themselves have said of a change: ids, fingerprints and shutdown dates."""

from collections import defaultdict
from typing import Any

from evaluation.models import Study
from evaluation.signals import study_signals


def service_changes(study: Study) -> list[dict[str, Any]]:
    """`{model, week, what, before, after}`. A shutdown date counts when announced or moved."""
    announced: dict[str, list[str]] = defaultdict(list)
    rows = []
    for signals in sorted(study_signals(study), key=lambda each: (each.model, each.week)):
        found = [(c.what.capitalize(), list(c.before), list(c.after)) for c in signals.changes]
        shutdown = [signals.shutdown_date] if signals.shutdown_date else []
        if shutdown != announced[signals.model]:
            found.append(("Announced shutdown", announced[signals.model], shutdown))
        announced[signals.model] = shutdown
        rows += [(signals.model, signals.week, *change) for change in found]
    return [
        dict(zip(("model", "week", "what", "before", "after"), row, strict=True)) for row in rows
    ]
