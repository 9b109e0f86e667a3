"""A study's results in plain sentences. They follow the alarms, and never say why."""

from collections.abc import Sequence

from analysis.charts.series import Chart
from analysis.json_types import Entry, Results
from analysis.outcomes.alarm_text import plan_sentences
from analysis.outcomes.automatic_text import event_summary
from analysis.sections.automatic import events_of, gravest_first
from evaluation.common.text import counted, listed
from evaluation.common.wave_names import WaveNames

MOST_NAMED = 4


def headline(results: Results, besides: Sequence[Entry] = ()) -> str:
    """Drops first, since they are what a lead acts on. People's word goes before a measure's.

    `besides` has further verdicts: a `model`, a `status`, and the `summary` of any change.
    """
    verdicts = [*results.get("verdicts", ()), *gravest_first(results), *besides]
    names = WaveNames.of_results(results)
    changed: dict[str, tuple[bool, str]] = {}  # by model: whether it got worse, and a summary
    for verdict in verdicts:
        model = verdict["model"]
        if own := alarms_of(results, model):
            changed[model] = has_dropped(results, verdict), _summary(own, names)
        elif found := events_of(results, model):
            changed[model] = (
                any(alarm["worse"] for alarm in found[-1]),
                event_summary(found[-1], names),
            )
        elif "summary" in verdict:
            changed[model] = False, verdict["summary"]
    alike: dict[str, list[str]] = {}
    for model, (_, summary) in sorted(changed.items(), key=lambda each: not each[1][0]):
        alike.setdefault(summary, []).append(model)
    sentences = [f"{_named(models)} {summary}." for summary, models in alike.items()]
    if len(sentences) > MOST_NAMED:
        worse = [model for model, (dropped, _) in changed.items() if dropped]
        sentences = [f"{len(changed)} models changed."]
        sentences += [f"{_named(worse)} got worse."] if worse else []
    rest = list(dict.fromkeys(v["model"] for v in verdicts if v["model"] not in changed))
    told = {verdict["model"] for verdict in verdicts if verdict["status"] != "unknown"}
    steady, unknown = ([m for m in rest if (m in told) == known] for known in (True, False))
    if not sentences and not steady:
        return "It is not yet possible to tell whether a model changed."
    sentences += [f"No change found in {_named(steady)}."] if steady else []
    sentences += [f"It is too early to tell for {_named(unknown)}."] if unknown else []
    if weeks := results and results["panel_verdict"]["alarm_weeks"]:
        sentences.append(f"The raters shifted {names.preposition} {_waves(weeks, names)}.")
    return " ".join(sentences)


def alarms_of(results: Results, model: str) -> list[Entry]:
    return [alarm for alarm in results.get("alarms", ()) if alarm["model"] == model]


def has_dropped(results: Results, verdict: Entry) -> bool:
    return any(alarm["direction"] == "down" for alarm in alarms_of(results, verdict["model"]))


def drops_first(results: Results) -> list[Entry]:
    """The models' verdicts: drops, then other changes, then the rest."""
    return sorted(
        results["verdicts"], key=lambda v: (not has_dropped(results, v), v["status"] != "changed")
    )


def other_findings(results: Results) -> list[str]:
    """What is known of the raters, the judge and the grader, and of the alarm's own limits."""
    panel = [results["panel_verdict"]] if results["verdicts"] else []
    judged = [alarm for alarm in results["alarms"] if alarm["cause"] == "judge"]
    limits = plan_sentences(results["alarm_plan"], WaveNames.of_results(results))
    graded = (results.get("grader") or {}).get("sentences", ())
    return [*(e["sentence"] for e in (*panel, *judged)), *graded, *limits]


def _summary(alarms: list[Entry], names: WaveNames) -> str:
    parts = []
    for direction, verb in (("down", "dropped"), ("up", "rose")):
        own = [alarm for alarm in alarms if alarm["direction"] == direction]
        if own:
            # An alarm can come some weeks after its change began.
            word = (
                names.preposition if all(len(alarm["weeks_after"]) == 1 for alarm in own) else "by"
            )
            weeks = [alarm["week"] for alarm in own]
            parts.append((weeks[0], f"{verb} {word} {_waves(weeks, names)}"))
    unsure = any(alarm["cause"] == "undetermined" for alarm in alarms)
    return listed(text for _, text in sorted(parts)) + ", unless the raters shifted" * unsure


def _waves(weeks: list[int], names: WaveNames) -> str:
    if len(weeks) == 1 or names.dated:
        return listed(map(names.one, weeks))
    return f"{names.units} {listed(map(str, weeks))}"


def agreement_sentence(chart: Chart, threshold: float) -> str:
    points, names = chart.series[0].points, chart.wave_names
    low = [point.week for point in points if point.value < threshold]
    if not points:
        return f"α could not be estimated {names.preposition} any {names.unit}."
    if not low:
        weeks = f"its one {names.unit}" if len(points) == 1 else f"all {names.count(len(points))}"
        scope = "" if len(points) == len(chart.weeks) else " with an estimate"
        return f"α reached the threshold of {threshold:g} {names.preposition} {weeks}{scope}."
    many = len(low) > MOST_NAMED
    weeks = f"{len(low)} of {names.count(len(points))}" if many else _waves(low, names)
    return f"α was below the threshold of {threshold:g} {names.preposition} {weeks}."


def _named(models: list[str]) -> str:
    return listed(models) if len(models) <= MOST_NAMED else counted(len(models), "model")
