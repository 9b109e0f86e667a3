"""Every kind of evidence on the charts' time axis, laid out for study/timeline.html."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import ceil, floor
from typing import Any

from analysis.charts.axes import time_ticks
from analysis.charts.rows import weeks_of
from analysis.json_types import Results
from analysis.outcomes.automatic_text import event_summary, events, status_of
from evaluation.common.wave_names import WaveNames

_SIGNS = {"worse": "▼", "better": "▲", "service": "◆"}
_OTHER_SIGN = "●"
_MEANINGS = {"▼": "worse", "▲": "better", "●": "changed", "◆": "reported by the service"}


@dataclass(frozen=True)
class Mark:
    at: float  # in waves; between two for what has a date of its own
    kind: str  # a verdict's status, or "service"
    text: str

    @property
    def sign(self) -> str:
        return _SIGNS.get(self.kind, _OTHER_SIGN)


@dataclass(frozen=True)
class Lane:
    """One kind of evidence on one model, over the stretch in which it was watched."""

    model: str
    source: str
    watched: Sequence[float]
    marks: Sequence[Mark]


def lanes_of(results: Results) -> Iterator[Lane]:
    names = WaveNames.of_results(results)
    for verdict in results.get("automatic_verdicts", ()):
        own = events(a for a in results["automatic_alarms"] if a["model"] == verdict["model"])
        marks = [
            Mark(each[0]["event_week"], status_of(each), event_summary(each, names)) for each in own
        ]
        yield Lane(verdict["model"], "Answers", verdict["weeks"], marks)
    for model in (verdict["model"] for verdict in results["verdicts"]):
        weeks = [row["week"] for row in results["observed_means"] if row["model"] == model]
        marks = [
            Mark(alarm["week"], "changed" if alarm["cause"] != "model" else kind, alarm["sentence"])
            for alarm in results["alarms"]
            if alarm["model"] == model
            for kind in ["better" if alarm["direction"] == "up" else "worse"]
        ]
        yield Lane(model, "People", weeks, marks)
    for model in dict.fromkeys(change["model"] for change in results["service_changes"]):
        marks = [
            Mark(change["week"], "service", f"{change['what']} {names.when(change['week'])}")
            for change in results["service_changes"]
            if change["model"] == model
        ]
        yield Lane(model, "Service", weeks_of(results), marks)


def lay_out_timeline(
    lanes: Sequence[Lane],
    weeks: range,
    models: Sequence[str],
    names: WaveNames,
    date: Callable[[int], str] | None = None,
) -> dict[str, Any]:
    """In percentages of the width, with the `models` in that order. Empty without any mark.

    With `date`, the axis has dates, for a study that has no waves to count.
    """
    signs = {mark.sign for lane in lanes for mark in lane.marks}
    if not signs:
        return {}
    places = [*weeks, *(at for e in lanes for at in (*e.watched, *(m.at for m in e.marks)))]
    shown = range(ceil(min(places) - 0.5), floor(max(places) + 0.5) + 1)

    def x(at: float) -> float:
        return round(100 * (at - shown.start + 0.5) / len(shown), 2)

    dated = bool(date) or names.dated
    rows: dict[str, list[dict[str, Any]]] = {model: [] for model in models}
    for lane in lanes:
        rows.setdefault(lane.model, []).append(
            {
                "source": lane.source,
                "ends": lane.watched and (x(min(lane.watched)), x(max(lane.watched))),
                "marks": [(x(mark.at), mark) for mark in lane.marks],
            }
        )
    return {
        "rows": [(model, own) for model, own in rows.items() if own],
        "unit": "" if dated else names.unit,
        "ticks": [
            (x(week), (date or names.short)(week))
            for week in time_ticks(shown, most=12, dated=dated)
            if week > 0
        ],
        "key": [(sign, meaning) for sign, meaning in _MEANINGS.items() if sign in signs],
    }
