"""A chart for each measure that needs no rater, with its alarms."""

from collections import defaultdict
from math import floor, inf, log10
from operator import itemgetter

from django.utils.text import slugify

from analysis.charts.rows import by_model, marked, unrated_measures, weeks_of
from analysis.charts.series import Alarm, Chart
from analysis.json_types import Entry, Results
from evaluation.common.wave_names import WaveNames


def measure_charts(results: Results) -> list[Chart]:
    """One for each. Those with an alarm come first, and of them those that say better or worse."""
    charts: dict[str, tuple[tuple[bool, bool], Chart]] = {}
    for measure in unrated_measures(results):
        name = f"measure-{slugify(measure['name'].replace('@', ' at '))}".rstrip("-")
        while name in charts:
            name += "-2"
        chart = _measure_chart(results, measure, name)
        quiet = not any(series.alarms for series in chart.series)
        charts[name] = (quiet, measure["better"] is None), chart
    return [chart for _, chart in sorted(charts.values(), key=itemgetter(0))]


def _measure_chart(results: Results, measure: Entry, name: str) -> Chart:
    spec, alarms = measure_spec(measure), defaultdict(list)
    for row in results["automatic_alarms"]:
        if row["measure"] == measure["name"] and row["size"] is not None:
            alarm = Alarm(row["week"], row["size"], row["weeks_after"][0], spec=f"+{spec}")
            alarms[row["model"]].append(alarm)
    low = -inf if measure["low"] is None else measure["low"]
    high = inf if measure["high"] is None else measure["high"]
    label, names = measure["label"], WaveNames.of_results(results)
    return Chart(
        name=name,
        title=f"{label[:1].upper()}{label[1:]} by {names.unit}",
        series=marked(results, by_model(results, measure["means"], "mean"), alarms),
        weeks=weeks_of(results),
        limits=(low, high),
        least_span=(high - low if high - low < inf else _largest(measure)) / 5,
        note=_note(measure),
        spec=spec,
        wave_names=names,
    )


def _note(measure: Entry) -> str:
    said = [f"{measure['better'].capitalize()} is better."] if measure["better"] else []
    said += ["As graded: any shift of the grader is in the lines."] * (
        measure["source"] == "grader"
    )
    return " ".join(said)


def measure_spec(measure: Entry) -> str:
    """How its values are written: as a share, or to about three digits."""
    if measure.get("rate"):
        return "z.1%"
    return f"z,.{max(0, 2 - floor(log10(_largest(measure))))}f"


def _largest(measure: Entry) -> float:
    return max(abs(row["mean"]) for row in measure["means"]) or 1
