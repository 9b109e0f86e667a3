"""The table behind a chart: a row for each week and a column for each series."""

from typing import Any

from analysis.charts.series import Chart, Point
from analysis.typeset.blocks import Table
from analysis.typeset.numbers import display_number


def tabulate(chart: Chart) -> dict[str, Any]:
    points = {(s.name, point.week): point for s in chart.series for point in s.points}
    changes = {(s.name, change.week) for s in chart.series for change in s.changes}
    names = [series.name for series in chart.series]
    rows = [
        (week, [_cell(points.get((name, week)), (name, week) in changes) for name in names])
        for week in sorted({week for _, week in points})
    ]
    return {"title": chart.title, "names": names, "rows": rows}


def chart_table(chart: Chart) -> Table:
    """A row for each point, unrounded, for download."""
    rows = [
        (series.name, p.week, p.value, p.low, p.high, any(c.week == p.week for c in series.changes))
        for series in chart.series
        for p in series.points
    ]
    return Table(("series", "week", "value", "low", "high", "change_point"), rows, chart.name)


def _cell(point: Point | None, changed: bool) -> dict[str, Any] | None:
    if point is None:
        return None
    interval = ""
    if point.low is not None and point.high is not None:
        interval = f"{display_number(point.low)} to {display_number(point.high)}"
    return {"value": display_number(point.value), "interval": interval, "changed": changed}
