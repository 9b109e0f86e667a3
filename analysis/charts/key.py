"""What a chart's marks mean, in the words that the page and the figure both use."""

from analysis.charts.series import Chart


def key_to(chart: Chart) -> str:
    """The chart's own note, and a sentence for each kind of mark that it has."""
    alarms = [alarm for series in chart.series for alarm in series.alarms]
    changes = [change for series in chart.series for change in series.changes]
    unit = chart.wave_names.unit
    sentences = {
        chart.note: chart.note,
        "Shading and whiskers are 95% intervals.": any(
            point.low is not None for series in chart.series for point in series.points
        ),
        f"A ring marks the {unit} of an alarm, with the size of the change.": alarms,
        "It is dashed where the data cannot tell the model from the raters.": any(
            alarm.doubtful for alarm in alarms
        ),
        f"A bar leads to it from about the {unit} in which the change began.": any(
            alarm.since < alarm.week for alarm in alarms
        ),
        "A dashed upright line marks an alarm that the raters shifted.": chart.rater_alarms,
        "An upright line marks the start of a new level, with the size of the step.": changes,
        "It is dotted, and has no size, where a steady slope fits better.": any(
            change.gradual for change in changes
        ),
        "A star says that the raters shifted then.": any("*" in c.label for c in changes),
        "A diamond marks a change that the service reported.": any(
            series.events for series in chart.series
        ),
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)
