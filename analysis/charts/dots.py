"""A chart of one wave as a figure: a row for each series, since there is no time to show."""

from typing import Any

from analysis.charts.series import Chart
from analysis.typeset.blocks import PAGE_INCHES, Figure
from analysis.typeset.drawing import Palette, wrapped

LINE_HEIGHT, ROW_GAP, FRAME_HEIGHT = 0.14, 0.1, 0.75  # in inches
MOST_HEIGHT = 9
CHARACTERS = 12  # to an inch


def dot_figure(chart: Chart, width: float = PAGE_INCHES) -> Figure:
    rows = sorted((s for s in chart.series if s.points), key=lambda each: -each.points[0].value)
    title = chart.title.removesuffix(f" by {chart.wave_names.unit}")
    across = int(width * CHARACTERS)
    names, heading = [wrapped(row.name, across // 3) for row in rows], wrapped(title, across)

    def draw(figure: Any, palette: Palette) -> None:
        figure.suptitle(heading, x=0.01, ha="left", size="medium", weight="bold")
        figure.supxlabel(" ")  # room for the mark of simulated data
        panel = figure.subplots()
        for place, point in enumerate(row.points[0] for row in rows):
            if point.low is not None:
                panel.hlines(place, point.low, point.high, color=palette.accent, alpha=0.45, lw=3)
            panel.plot(point.value, place, "o", color=palette.accent, markersize=5.5)
        if chart.threshold:
            panel.axvline(chart.threshold.value, color=palette.muted, linestyle="--", linewidth=1)
        low, high = chart.extent()
        panel.set(xlim=(low - (high - low) / 20, high + (high - low) / 20))
        panel.set_yticks(range(len(rows)), names, color=palette.ink)
        panel.set_ylim(len(rows) - 0.5, -0.5)
        panel.grid(visible=False, axis="y")
        panel.grid(visible=True, axis="x")
        if chart.spec.endswith("%"):
            panel.xaxis.set_major_formatter(lambda share, _: f"{round(100 * share, 6):zg}%")

    row_height = ROW_GAP + LINE_HEIGHT * max(name.count("\n") + 1 for name in names)
    height = FRAME_HEIGHT + LINE_HEIGHT * heading.count("\n") + row_height * len(rows)
    bars = " Bars are 95% intervals." * any(row.points[0].low is not None for row in rows)
    caption = f"{title}.{bars} {chart.note}".strip()
    return Figure(chart.name, caption, draw, min(height, MOST_HEIGHT), width)
