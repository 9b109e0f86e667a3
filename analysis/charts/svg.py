"""Lays a chart out for templates/analysis/chart.html, which writes the SVG.

Positions are percentages of the plot, so it fills any width while its text keeps its size.
Colours are CSS classes, so they follow the theme.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from analysis.charts.arrangement import MOST_DOTS, colour_of, in_panels, offsets
from analysis.charts.axes import spread, time_ticks, value_ticks
from analysis.charts.key import key_to
from analysis.charts.series import Alarm, Chart, Point, Series
from analysis.typeset.numbers import display_number

LABEL_GAP = 7

Shape = dict[str, Any]


@dataclass(frozen=True)
class _Frame:
    weeks: range
    bottom: float
    top: float
    shift: float = 0  # in weeks

    def x(self, week: float) -> float:
        return round(100 * (week + self.shift - self.weeks.start + 0.5) / len(self.weeks), 2)

    def y(self, value: float) -> float:
        """An interval that reaches beyond the axis is cut off there."""
        return round(100 * min(max((self.top - value) / (self.top - self.bottom), 0), 1), 2)

    def path(self, vertices: Sequence[tuple[int, float]]) -> str:
        return "M" + " ".join(f"{self.x(week):g},{self.y(value):g}" for week, value in vertices)


def lay_out(chart: Chart, *, low: bool = False) -> Shape:
    """A `low` plot has half the height, and so room for fewer ticks and labels."""
    split, names = in_panels(chart), chart.wave_names
    ticks = value_ticks(*chart.extent(), most_steps=4 if split or low else 7)
    frame = _Frame(chart.weeks, ticks[0], ticks[-1])
    shifts = offsets(chart)
    drawn = [
        {"colour": colour_of(chart, index)}
        | _series(series, replace(frame, shift=shifts[index]), chart)
        for index, series in enumerate(chart.series)
        if series.points
    ]
    if not split:
        heights = spread([each["label_y"] for each in drawn], LABEL_GAP * (1 + low), end=100)
        drawn = [{**each, "label_y": round(y, 2)} for each, y in zip(drawn, heights, strict=True)]
    scale, kind = (100, "%") if chart.spec.endswith("%") else (1, "f")
    decimals = max(len(f"{scale * tick:.8f}".rstrip("0").partition(".")[2]) for tick in ticks)
    return {
        "title": chart.title,
        "unit": "" if names.dated else names.unit,
        "split": split,
        "label_x": frame.x(chart.weeks[-1] + shifts[-1]),
        "key": key_to(chart),
        "rater_alarms": [{"x": frame.x(a.week), "text": a.label} for a in chart.rater_alarms],
        "panels": [[each] for each in drawn] if split else [drawn] if drawn else [],
        "value_ticks": [
            {"y": frame.y(t), "text": display_number(t, f"z,.{decimals}{kind}")} for t in ticks
        ],
        "week_ticks": [
            {"x": frame.x(week), "text": names.short(week)}
            for week in time_ticks(chart.weeks, most=12, dated=names.dated)
        ],
        "threshold": chart.threshold
        and {"y": frame.y(chart.threshold.value), "text": chart.threshold.label},
    }


def _series(series: Series, frame: _Frame, chart: Chart) -> Shape:
    runs, names = series.runs(), chart.wave_names
    alone = [run[0] for run in runs if len(run) == 1]
    dotted = series.points if len(frame.weeks) <= MOST_DOTS else alone
    return {
        "name": series.name,
        "label_y": frame.y(series.points[-1].value),
        "line": "".join(frame.path([(p.week, p.value) for p in run]) for run in runs),
        **_intervals(series.points, frame),
        "dots": [
            {
                "x": frame.x(p.week),
                "y": frame.y(p.value),
                "wave": names.one(p.week),
                "text": display_number(p.value, chart.spec),
            }
            for p in dotted
        ],
        "events": [
            {"x": frame.x(e.week), "wave": names.one(e.week), "text": e.text} for e in series.events
        ],
        "changes": [
            {"x": frame.x(c.week - 0.5), "gradual": c.gradual, "text": c.label, "dy": 10 + 15 * n}
            for n, c in enumerate(series.changes)
        ],
        "alarms": [
            _alarm(a, frame.y(series.value_near(a.week)), frame) | {"when": names.when(a.week)}
            for a in series.alarms
        ],
    }


def _alarm(alarm: Alarm, y: float, frame: _Frame) -> Shape:
    return {
        "x": frame.x(alarm.week),
        "y": y,
        "since_x": frame.x(alarm.since),
        "doubtful": alarm.doubtful,
        "text": alarm.label,
        "below": y < 15 or (alarm.size < 0 and y < 75),
    }


def _intervals(points: Sequence[Point], frame: _Frame) -> Shape:
    """A band along consecutive weeks, and a whisker for a week that stands alone."""
    lows = [Point(p.week, p.low) for p in points if p.low is not None]
    highs = {p.week: p.high for p in points if p.high is not None}
    paths = {"band": "", "whiskers": ""}
    for run in Series("", lows).runs():
        outline = [(p.week, p.value) for p in run] + [(p.week, highs[p.week]) for p in run[::-1]]
        paths["band" if len(run) > 1 else "whiskers"] += frame.path(outline)
    return paths
