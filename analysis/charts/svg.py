"""Lays a chart out for templates/analysis/chart.html, which writes the SVG.

Positions are percentages of the plot, so it fills any width while its text keeps its size.
Colours are CSS classes, so they follow the theme.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from analysis.charts.axes import spread, value_ticks, week_ticks
from analysis.charts.series import Chart, Point, Series
from analysis.typeset.numbers import SIGNED, display_number

# Beyond these, bands hide each other or labels crowd the plot, and each series gets a panel.
MOST_OVERLAID = 4
LONGEST_LABEL = 28
MOST_DOTS = 16
LABEL_GAP = 7
WHISKER_GAP = 3

Shape = dict[str, Any]


@dataclass(frozen=True)
class _Frame:
    weeks: range
    bottom: float
    top: float
    shift: float = 0

    def x(self, week: float) -> float:
        return round(100 * (week - self.weeks.start + 0.5) / len(self.weeks) + self.shift, 2)

    def y(self, value: float) -> float:
        """An interval that reaches beyond the axis is cut off there."""
        return round(100 * min(max((self.top - value) / (self.top - self.bottom), 0), 1), 2)

    def path(self, vertices: Sequence[tuple[int, float]]) -> str:
        return "M" + " ".join(f"{self.x(week):g},{self.y(value):g}" for week, value in vertices)


def lay_out(chart: Chart, *, low: bool = False) -> Shape:
    """A `low` plot has half the height, and so room for fewer ticks and labels."""
    split = len(chart.series) > MOST_OVERLAID or any(
        len(series.name) > LONGEST_LABEL for series in chart.series
    )
    ticks = value_ticks(*chart.extent(), most_steps=4 if split or low else 7)
    frame = _Frame(chart.weeks, ticks[0], ticks[-1])
    # With a single week, the whiskers would lie on top of each other.
    step = WHISKER_GAP if len(chart.weeks) == 1 and not split else 0
    shifts = [step * (index - (len(chart.series) - 1) / 2) for index in range(len(chart.series))]
    drawn = [
        {"colour": colour_of(chart, index), **_series(series, replace(frame, shift=shifts[index]))}
        for index, series in enumerate(chart.series)
        if series.points
    ]
    if not split:
        heights = spread([each["label_y"] for each in drawn], LABEL_GAP * (1 + low), end=100)
        drawn = [{**each, "label_y": round(y, 2)} for each, y in zip(drawn, heights, strict=True)]
    decimals = max(len(f"{tick:g}".partition(".")[2]) for tick in ticks)
    return {
        "title": chart.title,
        "split": split,
        "label_x": frame.x(chart.weeks[-1]) + shifts[-1],
        "panels": [[each] for each in drawn] if split else [drawn] if drawn else [],
        "value_ticks": [
            {"y": frame.y(t), "text": display_number(t, f"z.{decimals}f")} for t in ticks
        ],
        "week_ticks": [
            {"x": frame.x(week), "text": week} for week in week_ticks(chart.weeks, most=12)
        ],
        "threshold": chart.threshold
        and {"y": frame.y(chart.threshold.value), "text": chart.threshold.label},
    }


def colour_of(chart: Chart, index: int) -> int:
    """The series' place in the palette. 0, the accent, where colour tells nothing apart."""
    return index + 1 if 1 < len(chart.series) <= MOST_OVERLAID else 0


def _series(series: Series, frame: _Frame) -> Shape:
    runs = series.runs()
    alone = [run[0] for run in runs if len(run) == 1]
    dotted = series.points if len(frame.weeks) <= MOST_DOTS else alone
    values = {point.week: point.value for point in series.points}
    return {
        "name": series.name,
        "label_y": frame.y(series.points[-1].value),
        "line": "".join(frame.path([(p.week, p.value) for p in run]) for run in runs),
        **_intervals(series.points, frame),
        "dots": [
            {
                "x": frame.x(p.week),
                "y": frame.y(p.value),
                "week": p.week,
                "text": display_number(p.value),
            }
            for p in dotted
        ],
        "events": [{"x": frame.x(e.week), "week": e.week, "text": e.text} for e in series.events],
        "changes": [
            {
                "x": frame.x(change.week),
                "y": frame.y(values[change.week]),
                "week": change.week,
                "gradual": change.gradual,
                "text": display_number(change.size, SIGNED) + "*" * change.with_panel_shift,
                "below": change.size < 0 and frame.y(values[change.week]) < 85,
            }
            for change in series.changes
        ],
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
