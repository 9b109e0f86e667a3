"""A card for each model: what each kind of evidence found, the gravest first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from analysis.charts.study import spoken
from analysis.json_types import Entry, Results
from analysis.outcomes.alarm_text import bound_text, when_text
from analysis.outcomes.automatic_text import STATUSES, event_when
from analysis.sections.automatic import change_text, events_of, gravest_first
from analysis.sections.findings import alarms_of, has_dropped
from analysis.side_by_side import wording
from analysis.side_by_side.reading import sides_of
from analysis.typeset.numbers import SIGNED, display_number, true_minus
from evaluation.common.wave_names import WaveNames
from ratings.models import Comparison

ANSWERS, PEOPLE, SIDE_BY_SIDE = "Answers", "People", "Side by side"
LABELS = {
    "worse": "Got worse",
    "mixed": "Better and worse",
    "better": "Got better",
    "changed": "Changed",
    "no_change": "No change found",
    "unknown": "Too early to tell",
}
MOST_TOLD = 2  # of people's latest alarms


@dataclass(frozen=True)
class Finding:
    model: str
    source: str
    status: str  # one of STATUSES
    sentence: str  # what happened, and how much
    bounds: str = ""
    links: Sequence[tuple[int, str]] = ()  # each alarm's week, and the query of its page
    comparison: int | None = None

    @property
    def label(self) -> str:
        return LABELS[self.status]

    @property
    def is_change(self) -> bool:
        return self.status not in ("no_change", "unknown")


def findings_by_model(
    results: Results, more: Sequence[Finding] = (), judged: Sequence[Finding] = ()
) -> dict[str, list[Finding]]:
    """The gravest model first. Among equals, people's word goes before a measure's."""
    found = [*_of_people(results), *judged, *_of_answers(results), *more]
    cards: dict[str, list[Finding]] = {}
    for finding in sorted(found, key=lambda each: STATUSES.index(each.status)):
        cards.setdefault(finding.model, []).append(finding)
    return cards


def side_by_side_finding(comparison: Comparison, names: WaveNames) -> Finding:
    """Only a model that is better or worse than its own past has changed."""
    sides, status, bounds = sides_of(comparison), "unknown", ""
    sentence = f"People are judging {wording.title(sides, names)}."
    if comparison.verdict:
        sentence = wording.finding(comparison.outcome, names)
        bounds = true_minus(wording.evidence(comparison.outcome))
        own_past = sides["base"] == sides["candidate"]
        if own_past and sides["base_week"] < sides["candidate_week"]:
            status = comparison.verdict if comparison.verdict in LABELS else status
    model = sides["candidate"]
    return Finding(model, SIDE_BY_SIDE, status, sentence, bounds, comparison=comparison.pk)


def _of_answers(results: Results) -> Iterator[Finding]:
    for verdict in gravest_first(results):
        events = events_of(results, verdict["model"])
        sizes = [
            f"{alarm['label']} {true_minus(change_text(alarm))}"
            for alarm in (events[-1] if events else ())
            if alarm["low"] is not None
        ]
        bounds = f"With 95% intervals: {'; '.join(sizes)}." if sizes else ""
        links = [(event[0]["event_week"], _query(event[0], "measure")) for event in events]
        model, sentence = verdict["model"], verdict["sentence"]
        if events:  # the card's head already has the model and the verdict
            when = event_when(events[-1], WaveNames.of_results(results))
            _, _, evidence = sentence.removeprefix(model).partition(f"{when}: ")
            sentence = f"{when.capitalize()}, {evidence}" if evidence else sentence
        yield Finding(model, ANSWERS, verdict["status"], sentence, bounds, links)


def _of_people(results: Results) -> Iterator[Finding]:
    names = WaveNames.of_results(results)
    for verdict in results.get("verdicts", ()):
        model, status, criterion = verdict["model"], verdict["status"], spoken(results["criterion"])
        alarms = alarms_of(results, model)
        bounds = [_bounds(alarm) for alarm in alarms[-1:]]
        if verdict["rules_out"] is not None:
            bounds.append(bound_text(verdict, names))
        if alarms:
            status = "worse" if has_dropped(results, verdict) else "better"
            if status == "worse" and any(alarm["direction"] == "up" for alarm in alarms):
                status = "mixed"
            if all(alarm["cause"] == "undetermined" for alarm in alarms):
                status = "changed"
            sentence = " ".join(_moved(alarm, criterion, names) for alarm in alarms[-MOST_TOLD:])
        elif status == "unknown":
            sentence = verdict["sentence"]
        else:
            sentence = f"No change found in its {criterion}."
        links = [(alarm["week"], _query(alarm)) for alarm in alarms]
        yield Finding(model, PEOPLE, status, sentence, " ".join(bounds), links)


def _moved(alarm: Entry, criterion: str, names: WaveNames) -> str:
    verb = "rose" if alarm["direction"] == "up" else "dropped"
    doubt = ", unless the raters shifted" * (alarm["cause"] == "undetermined")
    unmoved = " No change was found in the answers themselves." * (
        alarm.get("answers_changed") is False
    )
    return (
        f"Its {criterion} {verb} {abs(alarm['size']):.2f} points {when_text(alarm, names)}{doubt}."
        + unmoved
    )


def _bounds(alarm: Entry) -> str:
    low, high = (display_number(alarm[end], SIGNED) for end in ("low", "high"))
    net = ", with the raters' own shift subtracted" * bool(alarm["panel_shift"])
    return f"The 95% interval is {low} to {high}{net}."


def _query(alarm: Entry, *further: str) -> str:
    return urlencode({key: alarm[key] for key in ("model", "week", *further)})
