"""How a chart's series share the space. The page and the figure both follow it."""

from analysis.charts.series import Chart

# Beyond these, bands hide each other or labels crowd the plot, and each series gets a panel.
MOST_OVERLAID = 4
LONGEST_LABEL = 28
MOST_DOTS = 16
# Between series that are moved apart: a share of the plot's width, and the most in weeks.
GAP_SHARE, WIDEST_GAP = 0.04, 0.16


def in_panels(chart: Chart) -> bool:
    return (
        len(chart.series) > MOST_OVERLAID
        or any(len(series.name) > LONGEST_LABEL for series in chart.series)
        or any(series.changes for series in chart.series)
    )


def colour_of(chart: Chart, index: int) -> int:
    """The series' place in the palette. 0, the accent, where colour tells nothing apart."""
    return index + 1 if 1 < len(chart.series) <= MOST_OVERLAID else 0


def offsets(chart: Chart) -> list[float]:
    """How many weeks each series is moved sideways, where its markers would hide another's."""
    places = [(point.week, point.value) for series in chart.series for point in series.points]
    alone = any(len(run) == 1 for series in chart.series for run in series.runs())
    hiding = (alone or len(set(places)) < len(places)) and not in_panels(chart)
    gap = min(GAP_SHARE * len(chart.weeks), WIDEST_GAP) if hiding else 0
    return [gap * (index - (len(chart.series) - 1) / 2) for index in range(len(chart.series))]
