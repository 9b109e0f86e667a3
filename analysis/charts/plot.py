"""A chart as a figure for print or download."""

from dataclasses import replace
from functools import partial
from typing import Any

from analysis.charts.axes import week_ticks
from analysis.charts.series import Chart, Series
from analysis.charts.svg import MOST_DOTS, MOST_OVERLAID
from analysis.typeset.blocks import Figure
from analysis.typeset.drawing import Palette, shortened
from analysis.typeset.numbers import SIGNED, display_number

COLUMNS, MOST_PANELS = 3, 12  # which fill a page


def chart_figure(chart: Chart, caption: str = "", *, annotated: bool = True) -> Figure:
    """With more series than can share a plot, or with levels to show, each gets a panel."""
    caption = caption or f"{chart.title}."
    if len(chart.series) > MOST_PANELS:
        caption += (
            f" Shown are {MOST_PANELS} of {len(chart.series)}, those with a change point first."
        )
        chart = replace(
            chart, series=sorted(chart.series, key=lambda s: not s.changes)[:MOST_PANELS]
        )
    if not annotated:
        chart = replace(chart, series=[Series(s.name, s.points) for s in chart.series])
    count = len(chart.series)
    split = count > MOST_OVERLAID or (count > 1 and any(s.changes for s in chart.series))
    height = 0.7 + 1.7 * -(-count // COLUMNS) if split else 3.0
    return Figure(chart.name, caption, partial(_draw, chart, split), height)


def _draw(chart: Chart, split: bool, figure: Any, palette: Palette) -> None:
    count = len(chart.series) if split else 1
    columns = min(count, COLUMNS)
    panels = figure.subplots(-(-count // columns), columns, squeeze=False, sharey=True).ravel()
    low, high = chart.extent()
    for panel in panels[:count]:
        panel.set(
            xlim=(chart.weeks[0] - 0.5, chart.weeks[-1] + 0.5),
            xticks=week_ticks(chart.weeks, 6 if split else 14),
        )
        panel.set_ylim(low - (high - low) / 25, high + (high - low) / 25)
        if threshold := chart.threshold:
            panel.axhline(threshold.value, color=palette.muted, linestyle="--", linewidth=1)
    for panel in panels[count:]:
        panel.remove()
    handles = {}
    for index, series in enumerate(chart.series):
        panel = panels[index if split else 0]
        style = (
            palette.series(index)
            if 1 < len(chart.series) <= MOST_OVERLAID
            else {"color": palette.accent, "marker": "o"}
        )
        if series.points:
            handles[index] = _series(panel, series, style, dotted=len(chart.weeks) <= MOST_DOTS)
            _annotations(panel, series, palette)
        if split:
            panel.set_title(shortened(series.name, 24))
    figure.supxlabel("Week")
    figure.suptitle(shortened(chart.title, 90), x=0.01, ha="left", size="medium", weight="bold")
    if not split and len(chart.series) > 1:
        labels = [shortened(chart.series[index].name) for index in handles]
        figure.legend(handles.values(), labels, loc="outside right center")


def _series(panel: Any, series: Series, style: dict[str, Any], *, dotted: bool) -> Any:
    for run in series.runs():
        marker = style["marker"] if dotted or len(run) == 1 else None
        (line,) = panel.plot(
            [p.week for p in run], [p.value for p in run], **style | {"marker": marker}
        )
        if bounded := [
            (p.week, p.low, p.high) for p in run if p.low is not None and p.high is not None
        ]:
            weeks, lows, highs = zip(*bounded, strict=True)
            if len(bounded) == 1:
                panel.vlines(weeks, lows, highs, color=style["color"], alpha=0.3, linewidth=4)
            else:
                panel.fill_between(
                    weeks, lows, highs, color=style["color"], alpha=0.12, linewidth=0
                )
    return line


def _annotations(panel: Any, series: Series, palette: Palette) -> None:
    place = panel.get_xaxis_transform()
    for index, change in enumerate(series.changes):
        style = ":" if change.gradual else "-"
        panel.axvline(change.week - 0.5, color=palette.muted, linestyle=style, linewidth=0.9)
        if not change.gradual:
            label = f" {display_number(change.size, SIGNED)}" + "*" * change.with_panel_shift
            panel.text(
                change.week - 0.5, 0.97 - 0.11 * index, label, transform=place, va="top", size=7.5
            )
    for event in series.events:
        panel.plot(
            event.week,
            0.04,
            "D",
            transform=place,
            color=palette.ink,
            markersize=4,
            fillstyle="none",
        )
