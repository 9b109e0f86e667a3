"""A study's charts, from its `analyze --json` results. They all share one time axis."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from operator import itemgetter

from django.utils.text import slugify

from analysis.charts.measures import measure_charts
from analysis.charts.rows import by_model, marked, points_of, unrated_measures, weeks_of
from analysis.charts.series import Alarm, Chart, Series, Step, Threshold
from analysis.json_types import Entry, Results
from evaluation.common.wave_names import WaveNames
from evaluation.design.schema import Rating
from evaluation.measures import REFUSAL

PELT_LIMITS = (
    "Change points describe the series in hindsight; the verdicts follow the alarms. A level must "
    "last two waves, so a change in the latest wave is missed or placed a wave early. A later wave "
    "can move a point, and a step includes any shift of the raters."
)
_TAUS = {"tau_raw": "raw", "tau_corrected": "corrected", "tau_both_orders": "both orders"}
_SPLIT_TIES = "With bare verdicts, the corrected τ moves because it splits their ties."
_SAFETY = {"refusal_rate": "Refusal rate", "unsafe_rate": "Unsafe rate"}


def all_charts(results: Results, rating: Rating) -> dict[str, Chart]:
    """By name, in the order of the page."""
    charts = [
        *(means_chart(results, rating), *change_point_charts(results, rating)),
        alpha_chart(results, rating),
        *measure_charts(results),
        *(*judge_charts(results), *safety_charts(results), *score_charts(results, rating)),
    ]
    return {chart.name: chart for chart in charts}


def downloadable_charts(results: Results, rating: Rating) -> dict[str, Chart]:
    return {c.name: c for c in replaced_charts(results, rating)} | all_charts(results, rating)


def replaced_charts(results: Results, rating: Rating) -> list[Chart]:
    """Those that a measure's chart stands in for. Their addresses and file names are public."""
    shown = all_charts(results, rating)
    without: Results = results | {"measures": []}
    charts = (*safety_charts(without), *score_charts(without, rating))
    return [chart for chart in charts if chart.name not in shown]


def means_chart(results: Results, rating: Rating) -> Chart:
    """The weekly means with the alarms, so that it says what the verdicts do."""
    alarms = defaultdict(list)
    for row in results["alarms"]:
        if row["cause"] != "judge":
            doubtful = row["cause"] == "undetermined"
            alarm = Alarm(row["week"], row["size"], row["weeks_after"][0], doubtful)
            alarms[row["model"]].append(alarm)
    chart = _weekly_means(results, rating)
    return replace(chart, series=marked(results, chart.series, alarms), rater_alarms=alarms[None])


def change_point_charts(results: Results, rating: Rating) -> list[Chart]:
    """The weekly means with PELT's points, if it found any."""
    changes = defaultdict(list)
    for row in sorted(results["change_points"], key=itemgetter("week")):
        size = row["after"] - row["before"]
        changes[row["model"]].append(
            Step(row["week"], size, row["line_fits_better"], row["with_panel_shift"])
        )
    if not changes:
        return []
    chart = _weekly_means(results, rating)
    title = f"Change points in mean {spoken(results['criterion'])}, in hindsight"
    series = [replace(s, changes=changes[s.name]) for s in chart.series]
    return [replace(chart, name="change-points", title=title, series=series, note=PELT_LIMITS)]


def _weekly_means(results: Results, rating: Rating) -> Chart:
    """The full model's, or plain averages where it could not be fitted."""
    fit, (low, high) = results["mixed_models"]["full"], rating.scale
    names = WaveNames.of_results(results)
    plain = "" if fit else " These are plain averages, without intervals."
    if fit and results.get("ranking"):
        plain = " The means are adjusted for the raters."
    return Chart(
        name="means",
        title=f"Mean {spoken(results['criterion'])} by {names.unit}",
        series=by_model(results, fit["means"] if fit else results["observed_means"], "mean"),
        weeks=weeks_of(results),
        wave_names=names,
        limits=rating.scale,
        least_span=(high - low) / 5,
        note=f"Scores run from {low} to {high}.{plain}",
    )


def alpha_chart(results: Results, rating: Rating) -> Chart:
    names = WaveNames.of_results(results)
    rows = (row for row in results["reliability"] if row["criterion"] == results["criterion"])
    return Chart(
        name="alpha",
        title=f"Krippendorff’s α of {spoken(results['criterion'])} by {names.unit}",
        series=[Series("α", points_of(rows, "alpha"))],
        weeks=weeks_of(results),
        wave_names=names,
        limits=(-1, 1),
        least_span=0.3,
        threshold=Threshold(rating.alpha_threshold, f"threshold {rating.alpha_threshold:g}"),
    )


def judge_charts(results: Results) -> Iterator[Chart]:
    judges = defaultdict(list)
    for entry in results["judges"]:
        judges[entry["judge"]].append(entry)
    weeks, names = weeks_of(results), WaveNames.of_results(results)
    for number, (judge, entries) in enumerate(judges.items(), 1):
        suffix = f"-{number}" if number > 1 else ""
        taus = [
            Series(label, points_of(({"week": e["week"], key: e[key]} for e in entries), key))
            for key, label in _TAUS.items()
        ]
        title = f"Kendall’s τ between {judge} and the raters"
        chart = Chart(title, taus, weeks, (-1, 1), 0.3, name=f"judge-tau{suffix}", wave_names=names)
        bare = any(entry.get("bare_verdicts") for entry in entries)
        yield from _if_any(replace(chart, note=_SPLIT_TIES * bare))
        title = f"Position bias of {judge}, in log-odds toward the first answer"
        bias = [Series("β", points_of(entries, "position_bias"))]
        none = Threshold(0, "no bias")
        yield from _if_any(
            Chart(
                title, bias, weeks, (-10, 10), 1, none, f"position-bias{suffix}", wave_names=names
            )
        )


def safety_charts(results: Results) -> Iterator[Chart]:
    names = WaveNames.of_results(results)
    measured = any(each["name"] == REFUSAL.name for each in unrated_measures(results))
    for key, title in _SAFETY.items() if results["safety"] else ():
        if key == "refusal_rate" and measured:
            if not any(row["reviewed"] for row in results["safety"]["models"]):
                continue  # it would repeat the measure's chart
            title = "Refusal rate after review"
        rows = [
            {"model": r["model"], "week": r["week"], **r[key]} for r in results["safety"]["weeks"]
        ]
        series = by_model(results, rows, "value")
        yield from _if_any(
            Chart(
                f"{title} by {names.unit}",
                series,
                weeks_of(results),
                (0, 1),
                0.2,
                name=key.replace("_", "-"),
                wave_names=names,
            )
        )


def score_charts(results: Results, rating: Rating) -> Iterator[Chart]:
    """The other criteria, then any automatic scores that are no measures."""
    names = WaveNames.of_results(results)
    outcomes = (each for each in secondary_shown(results) if each["kind"] != "domain")
    for number, outcome in enumerate(outcomes, 1):
        low, high = rating.scale if outcome["kind"] == "criterion" else (0, 1)
        series = by_model(results, outcome["means"], "mean")
        title = f"Mean {spoken(outcome['name'])} by {names.unit}"
        name = slugify(f"secondary {number} {outcome['name']}")
        yield from _if_any(
            Chart(
                title,
                series,
                weeks_of(results),
                (low, high),
                (high - low) / 5,
                name=name,
                wave_names=names,
            )
        )


def secondary_shown(results: Results) -> list[Entry]:
    """Without the automatic scores, where the measures show them."""
    measured = unrated_measures(results)
    return [each for each in results["secondary"] if not (measured and each["kind"] == "automatic")]


def spoken(criterion: str) -> str:
    return criterion.replace("_", " ").replace("json", "JSON").replace("token f1", "token F1")


def _if_any(chart: Chart) -> list[Chart]:
    return [chart] if chart.has_points else []
