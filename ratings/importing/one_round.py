"""A ratings file with no week column is a study's first and only round."""

import re
from dataclasses import replace

from evaluation.common.errors import UserError
from evaluation.models import Wave
from evaluation.tables.cells import folded
from evaluation.tables.grid import Grid
from evaluation.tables.layout import Layout
from ratings.models import Rating

# Such a column may hold several rounds, which must not be pooled.
_TIME = re.compile(r".*(?:week|wave|round).*|wk|date|day|month|quarter|year|period|session")


def lacks_week(grid: Grid, layout: Layout) -> bool:
    timed = any(_TIME.fullmatch(folded(heading)) for heading in grid.header)
    return "week" in layout.missing(grid.header) and not timed


def in_first_week(grid: Grid) -> Grid:
    rows = (each for each in grid.records if each[1] != grid.header and "".join(each[1]).strip())
    return replace(
        grid,
        header=["week", *grid.header],
        added=["week"],
        records=((line, ["1", *row]) for line, row in rows),
        notes=[
            *grid.notes,
            "There is no week column, so all rows are wave 1. --week sets another.",
        ],
    )


def has_a_round(study: str) -> bool:
    """Whether ratings without a week could as well be a later round of this study."""
    return (
        Rating.objects.filter(
            task__wave__study__name=study, task__wave__kind=Wave.Kind.WEEKLY
        ).exists()
        or Wave.objects.filter(study__name=study, kind=Wave.Kind.WEEKLY, number__gt=1).exists()
    )


def week_needed(study: str) -> UserError:
    return UserError(
        f"The file has no week column, and {study} already has ratings or several waves. "
        "Say which wave these are with --week N. Nothing was stored."
    )
