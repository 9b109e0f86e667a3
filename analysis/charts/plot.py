"""A chart as a figure for print or download. It shows all that the page's chart does."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import ceil
from typing import Any

from analysis.charts.arrangement import MOST_DOTS, colour_of, in_panels, offsets
from analysis.charts.axes import time_ticks
from analysis.charts.dots import dot_figure
from analysis.charts.key import key_to
from analysis.charts.series import Chart, Series
from analysis.typeset.blocks import PAGE_INCHES, Figure
from analysis.typeset.drawing import Palette, wrapped

COLUMNS = 3
# In characters, across the whole figure.
TITLE_WIDTH, NAMES_WIDTH, KEY_WIDTH = 80, 72, 118
# In inches. The last is what a page of the report has room for.
LINE_HEIGHT, PANEL_HEIGHT, PLOT_HEIGHT, PAGE_OF_PANELS = 0.14, 1.25, 2.7, 7.7
SMALL = 7.5


def chart_figure(chart: Chart, width: float = PAGE_INCHES) -> Figure:
    """All of the chart in one picture, however tall. Only that of one wave takes a `width`."""
    if len(chart.weeks) == 1:
        return dot_figure(chart, width)
    return _figure(chart, _drawn(chart), chart.name, chart.title, "")


def report_figures(chart: Chart, caption: str = "") -> Iterator[Figure]:
    """The same, cut into parts where it would not fit on a page."""
    drawn = _drawn(chart)
    if len(chart.weeks) == 1 and drawn:
        yield dot_figure(chart)
        return
    most = COLUMNS * max(int(PAGE_OF_PANELS / _row_height(chart)), 1)
    count = ceil(len(drawn) / most)
    for part in range(count):
        name = chart.name + f"-part-{part + 1}" * (part > 0)
        title = chart.title + f" (part {part + 1} of {count})" * (count > 1)
        yield _figure(chart, drawn[part * most :][:most], name, title, caption)


def _drawn(chart: Chart) -> list[int]:
    return [index for index, series in enumerate(chart.series) if series.points]


def _columns(chart: Chart) -> int:
    return min(len(_drawn(chart)), COLUMNS) if in_panels(chart) else 1


def _panel_title(chart: Chart, series: Series) -> str:
    return wrapped(series.name, NAMES_WIDTH // max(_columns(chart), 1))


def _row_height(chart: Chart) -> float:
    return PANEL_HEIGHT + max(_height(_panel_title(chart, series)) for series in chart.series)


def _height(text: str) -> float:
    return LINE_HEIGHT * (text.count("\n") + 1)


def _figure(chart: Chart, drawn: Sequence[int], name: str, title: str, caption: str) -> Figure:
    # The key's last line stays free for the mark of simulated data.
    heading, key = wrapped(title, TITLE_WIDTH), wrapped(key_to(chart), KEY_WIDTH) + "\n"

    def draw(figure: Any, palette: Palette) -> None:
        figure.suptitle(heading, x=0.01, ha="left", size="medium", weight="bold")
        figure.supxlabel(key, x=0.01, ha="left", size=SMALL, color=palette.muted)
        _plots(chart, drawn, figure, palette)

    plots = _row_height(chart) * ceil(len(drawn) / COLUMNS) if in_panels(chart) else PLOT_HEIGHT
    return Figure(name, caption or f"{title}.", draw, plots + 0.3 + _height(heading) + _height(key))


def _plots(chart: Chart, drawn: Sequence[int], figure: Any, palette: Palette) -> None:
    split, columns = in_panels(chart), _columns(chart)
    count = len(drawn) if split else 1
    panels = figure.subplots(ceil(count / columns), columns, squeeze=False, sharey=True).ravel()
    for place, panel in enumerate(panels):
        if place < count:
            _axes(panel, chart, palette, most_ticks=14 if columns == 1 else 6)
            panel.set_xlabel(chart.wave_names.heading if place >= count - columns else "")
        else:
            panel.remove()
    lines, moved = [], offsets(chart)
    for place, index in enumerate(drawn):
        panel, series = panels[place if split else 0], chart.series[index]
        colour = colour_of(chart, index)
        style = palette.series(colour - 1) if colour else {"color": palette.accent, "marker": "o"}
        dotted = len(chart.weeks) <= MOST_DOTS
        lines.append(_line(panel, series, moved[index], style, dotted=dotted))
        _alarms(panel, series, moved[index], style["color"], palette)
        _changes(panel, series, moved[index], style["color"], palette)
        if split:
            panel.set_title(_panel_title(chart, series))
    if not split:
        labels = [wrapped(chart.series[index].name, NAMES_WIDTH) for index in drawn]
        figure.legend(lines, labels, loc="outside right center")


def _axes(panel: Any, chart: Chart, palette: Palette, *, most_ticks: int) -> None:
    low, high = chart.extent()
    margin = (high - low) / 12
    ticks = time_ticks(chart.weeks, most_ticks, dated=chart.wave_names.dated)
    panel.set_xticks(ticks, [chart.wave_names.short(week) for week in ticks])
    panel.set(
        xlim=(chart.weeks[0] - 0.5, chart.weeks[-1] + 0.5),
        ylim=(low - margin, high + margin),
    )
    if chart.spec.endswith("%"):
        panel.yaxis.set_major_formatter(lambda share, _: f"{round(100 * share, 6):zg}%")
    dashed = {"color": palette.muted, "linestyle": "--", "linewidth": 1}
    label = partial(_label, panel, color=palette.muted, palette=palette, ha="right", va="top")
    if threshold := chart.threshold:
        panel.axhline(threshold.value, **dashed)
        label(threshold.label, (1, threshold.value), (0, -3), xycoords=("axes fraction", "data"))
    for alarm in chart.rater_alarms:
        panel.axvline(alarm.week, **dashed)
        label(f"raters {alarm.label}", (alarm.week, 1), (-3, 0), xycoords=("data", "axes fraction"))


def _line(panel: Any, series: Series, offset: float, style: dict[str, Any], *, dotted: bool) -> Any:
    for run in series.runs():
        marker = style["marker"] if dotted or len(run) == 1 else None
        (line,) = panel.plot(
            [p.week + offset for p in run], [p.value for p in run], **style | {"marker": marker}
        )
        if bounded := [
            (p.week + offset, p.low, p.high)
            for p in run
            if p.low is not None and p.high is not None
        ]:
            weeks, lows, highs = zip(*bounded, strict=True)
            if len(bounded) == 1:
                panel.vlines(weeks, lows, highs, color=style["color"], alpha=0.3, linewidth=4)
            else:
                panel.fill_between(
                    weeks, lows, highs, color=style["color"], alpha=0.12, linewidth=0
                )
    return line


def _alarms(panel: Any, series: Series, offset: float, color: str, palette: Palette) -> None:
    low, high = panel.get_ylim()
    for alarm in series.alarms:
        x, y = alarm.week + offset, series.value_near(alarm.week)
        if alarm.since < alarm.week:
            panel.hlines(y, alarm.since + offset, x, color=color, alpha=0.35, linewidth=3)
        ring = {"facecolors": "none", "edgecolors": color, "linewidths": 1.3, "clip_on": False}
        panel.scatter(x, y, s=110, linestyle="--" if alarm.doubtful else "-", zorder=3, **ring)
        height = (y - low) / (high - low)
        below = height > 0.8 or (alarm.size < 0 and height > 0.2)
        away = (0, -12 if below else 11)
        _label(panel, alarm.label, (x, y), away, palette, color=color, ha="center", va="center")


def _changes(panel: Any, series: Series, offset: float, color: str, palette: Palette) -> None:
    across = panel.get_xaxis_transform()
    for index, change in enumerate(series.changes):
        x, style = change.week - 0.5, ":" if change.gradual else "-"
        panel.axvline(x, color=palette.muted, linestyle=style, linewidth=0.9)
        _label(panel, change.label, (x, 1), (2, -9 * index), palette, xycoords=across, va="top")
    for event in series.events:
        panel.plot(event.week + offset, 0.04, "D", transform=across, color=color, fillstyle="none")


def _label(
    panel: Any,
    text: str,
    at: tuple[float, float],
    away: tuple[float, float],
    palette: Palette,
    **style: Any,
) -> None:
    """`away` is in points."""
    backing = {"facecolor": palette.paper, "alpha": 0.7, "linewidth": 0, "pad": 0.5}
    panel.annotate(text, at, away, textcoords="offset points", size=SMALL, bbox=backing, **style)
