"""A study's results in plain sentences. They follow the alarms, and never say why."""

from typing import Any

from analysis.charts.series import Chart
from evaluation.common.text import counted, listed

Document = dict[str, Any]
MOST_NAMED = 4


def headline(document: Document) -> str:
    """Drops first, since they are what a lead acts on."""
    alike: dict[str, list[str]] = {}
    for verdict in sorted(document["verdicts"], key=lambda each: not has_dropped(document, each)):
        if own := alarms_of(document, verdict["model"]):
            alike.setdefault(_summary(own), []).append(verdict["model"])
    sentences = [f"{_named(models)} {summary}." for summary, models in alike.items()]
    if len(sentences) > MOST_NAMED:
        dropped = [v["model"] for v in document["verdicts"] if has_dropped(document, v)]
        sentences = [f"The scores of {sum(map(len, alike.values()))} models changed."]
        sentences += [f"They fell for {_named(dropped)}."] if dropped else []
    steady, unknown = (
        [verdict["model"] for verdict in document["verdicts"] if verdict["status"] == status]
        for status in ("no_change", "unknown")
    )
    if not sentences and not steady:
        return "It is not yet possible to tell whether a model changed."
    sentences += [f"No change found in {_named(steady)}."] if steady else []
    sentences += [f"It is too early to tell for {_named(unknown)}."] if unknown else []
    if weeks := document["panel_verdict"]["alarm_weeks"]:
        sentences.append(f"The raters shifted in {_weeks(weeks)}.")
    return " ".join(sentences)


def alarms_of(document: Document, model: str) -> list[Document]:
    return [alarm for alarm in document["alarms"] if alarm["model"] == model]


def has_dropped(document: Document, verdict: Document) -> bool:
    return any(alarm["direction"] == "down" for alarm in alarms_of(document, verdict["model"]))


def _summary(alarms: list[Document]) -> str:
    parts = []
    for direction, verb in (("down", "dropped"), ("up", "rose")):
        own = [alarm for alarm in alarms if alarm["direction"] == direction]
        if own:
            # An alarm can come some weeks after its change began.
            word = "in" if all(len(alarm["weeks_after"]) == 1 for alarm in own) else "by"
            parts.append((own[0]["week"], f"{verb} {word} {_weeks([a['week'] for a in own])}"))
    unsure = any(alarm["cause"] == "undetermined" for alarm in alarms)
    return listed(text for _, text in sorted(parts)) + ", unless the raters shifted" * unsure


def _weeks(weeks: list[int]) -> str:
    return f"week{'s' * (len(weeks) > 1)} {listed(map(str, weeks))}"


def agreement_sentence(chart: Chart, threshold: float) -> str:
    points = chart.series[0].points
    low = [point.week for point in points if point.value < threshold]
    if not points:
        return "α could not be estimated in any week."
    if not low:
        weeks = "its one week" if len(points) == 1 else f"all {len(points)} weeks"
        scope = "" if len(points) == len(chart.weeks) else " with an estimate"
        return f"α reached the threshold of {threshold:g} in {weeks}{scope}."
    if len(low) > MOST_NAMED:
        return f"α was below the threshold of {threshold:g} in {len(low)} of {len(points)} weeks."
    return f"α was below the threshold of {threshold:g} in {_weeks(low)}."


def _named(models: list[str]) -> str:
    return listed(models) if len(models) <= MOST_NAMED else counted(len(models), "model")
