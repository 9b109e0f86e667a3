"""The table behind a chart, for the page and for download. Both have all of its marks."""

from typing import Any

from analysis.charts.series import Chart, Point, Series
from analysis.typeset.blocks import Table
from analysis.typeset.numbers import display_number

_COLUMNS = ("series", "week", "value", "low", "high", "change_point")
_ALARM_COLUMNS = ("alarm", "alarm_size", "alarm_since", "alarm_doubtful")


def tabulate(chart: Chart) -> dict[str, Any]:
    """A row for each week, with its notes and a cell for each series."""
    cells = [
        {week: _cell(series, week, point, chart.spec) for week, point in _by_week(series).items()}
        for series in chart.series
    ]
    shifts = {alarm.week: f"raters {alarm.label}" for alarm in chart.rater_alarms}
    rows = [
        (chart.wave_names.short(week), shifts.get(week), [own.get(week) for own in cells])
        for week in sorted({week for own in cells for week in own})
    ]
    return {
        "title": chart.title,
        "heading": chart.wave_names.heading,
        "names": [series.name for series in chart.series],
        "rows": rows,
    }


def chart_table(chart: Chart) -> Table:
    """A row for each series and week, unrounded. `change_point` is any change that it marks."""
    rows = [
        _row(chart, series, week, point)
        for series in chart.series
        for week, point in _by_week(series).items()
    ]
    further = {
        "raters_shift": chart.rater_alarms,
        "service_change": any(series.events for series in chart.series),
    }
    columns = (*_COLUMNS, *_ALARM_COLUMNS, *(name for name, used in further.items() if used))
    return Table(columns, [[row.get(column) for column in columns] for row in rows], chart.name)


def _by_week(series: Series) -> dict[int, Point | None]:
    """The weeks that have a value or an alarm."""
    points = {point.week: point for point in series.points}
    return {week: points.get(week) for week in sorted({*points, *(a.week for a in series.alarms)})}


def _row(chart: Chart, series: Series, week: int, point: Point | None) -> dict[str, object]:
    alarm = next((each for each in series.alarms if each.week == week), None)
    marks = (True, alarm.size, alarm.since, alarm.doubtful) if alarm else (False,)
    return {
        **(vars(point) if point else {"week": week}),
        **dict(zip(_ALARM_COLUMNS, marks, strict=False)),
        "series": series.name,
        "change_point": bool(alarm) or any(change.week == week for change in series.changes),
        "raters_shift": next((a.size for a in chart.rater_alarms if a.week == week), None),
        "service_change": "; ".join(event.text for event in series.events if event.week == week),
    }


def _cell(series: Series, week: int, point: Point | None, spec: str) -> dict[str, Any]:
    interval = ""
    if point and point.low is not None and point.high is not None:
        interval = f"{display_number(point.low, spec)} to {display_number(point.high, spec)}"
    return {
        "value": point and display_number(point.value, spec),
        "interval": interval,
        "marks": [
            *(f"alarm {alarm.label}" for alarm in series.alarms if alarm.week == week),
            *("change point" for change in series.changes if change.week == week),
        ],
    }
