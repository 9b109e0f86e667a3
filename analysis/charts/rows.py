"""From rows of the results to series, with the models and weeks that all charts share."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from operator import itemgetter

from analysis.charts.series import Alarm, Event, Point, Series
from analysis.json_types import Entry, Results


def marked(
    results: Results, series: Iterable[Series], alarms: dict[str, list[Alarm]]
) -> list[Series]:
    events = defaultdict(list)
    for row in results["service_changes"]:
        events[row["model"]].append(Event(row["week"], row["what"]))
    return [replace(s, alarms=alarms.get(s.name, ()), events=events[s.name]) for s in series]


def unrated_measures(results: Results) -> list[Entry]:
    """The measures that need no rater. People's criteria are charted from the mixed model."""
    return [each for each in results.get("measures", ()) if each["source"] != "people"]


def _dated_rows(results: Results) -> list[Entry]:
    return [
        *results["observed_means"],
        *results["judges"],
        *(row for each in unrated_measures(results) for row in each["means"]),
        *(results["safety"]["weeks"] if results["safety"] else ()),
        *(
            row
            for each in results["secondary"]
            if each["kind"] == "automatic"
            for row in each["means"]
        ),
    ]


def models_of(results: Results) -> list[str]:
    return sorted({row["model"] for row in _dated_rows(results) if "model" in row})


def by_model(results: Results, rows: list[Entry], key: str) -> list[Series]:
    """Every model of the study, so that each has one colour in all the charts."""
    own = defaultdict(list)
    for row in rows:
        own[row["model"]].append(row)
    return [Series(model, points_of(own[model], key)) for model in models_of(results)]


def points_of(rows: Iterable[Entry], key: str) -> list[Point]:
    known = (row for row in sorted(rows, key=itemgetter("week")) if row[key] is not None)
    return [Point(row["week"], row[key], row.get("low"), row.get("high")) for row in known]


def weeks_of(results: Results) -> range:
    weeks = [row["week"] for row in _dated_rows(results)]
    return range(min(weeks), max(weeks) + 1) if weeks else range(0)
