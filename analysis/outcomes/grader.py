"""The grader as a panel of one: its alarms on the models and on itself.

See docs/watching/grader.md.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pandas as pd

from analysis.json_types import Entry
from analysis.outcomes.alarm_text import when_text
from analysis.outcomes.alarms import alarm_entry, as_arrays
from analysis.outcomes.grader_agreement import agreement_entries, trust_sentence
from analysis.outcomes.inputs import Inputs
from analysis.outcomes.measures import UNIT
from analysis.stats.alarm import ERROR_BUDGET, watch_grader
from evaluation.common.text import counted, listed
from evaluation.measures import Measure, graded_measure

NO_BRIDGE = "Too few earlier answers were graded again to tell the model from the grader."
_SHARED = ("week", "p", "p_threshold", "weeks_before", "weeks_after", "size", "low", "high")


@dataclass
class Graded:
    """What the grader adds to the analysis."""

    entry: Entry | None = None  # the `grader` key
    alarms: list[Entry] = field(default_factory=list)  # in the form of the automatic ones
    tested: dict[str, list[str]] = field(default_factory=dict)  # by model, the measures compared
    trust: str = ""  # on the primary criterion

    def of(self, model: str) -> list[Entry]:
        return [alarm for alarm in self.alarms if alarm["model"] == model]


def analyze_grades(everything: Inputs, shown: Inputs, withheld: frozenset[int]) -> Graded:
    """Agreement reads only the ratings that are `shown`. No prompt is named from `withheld`."""
    if (grades := everything.grades).empty:
        return Graded()
    rating, planned = everything.design.rating, everything.design.analysis.planned_waves
    agreement = agreement_entries(shown, grades[grades["week"] == grades["rated_week"]])
    found = Graded(
        trust=trust_sentence(agreement, rating.primary_criterion, rating.alpha_threshold)
    )
    # A model that is asked in another way starts afresh, as it does in the automatic alarms.
    asked = everything.answers[[*UNIT, "setup"]].rename(columns={"setup": "asked"})
    scored = grades.dropna(subset="score").merge(asked, on=UNIT)
    scored["name"], scored["rater"] = scored["model"], scored["setup"]
    scored["model"] = scored["model"] + "\n" + scored["asked"].astype(str)
    own: list[Entry] = []
    linked = False
    for criterion, rows in scored.groupby("criterion"):
        measure = graded_measure(str(criterion), rating.criteria, rating.scale)
        trust = trust_sentence(agreement, str(criterion), rating.alpha_threshold)
        scores, names = as_arrays(rows)
        state = watch_grader(scores, planned, grades["criterion"].nunique())
        assert state
        models = dict(zip(rows["model"], rows["name"], strict=True))
        for number, key in enumerate(names.models):
            if len(state.level(number)) > 1 or any(a.model == number for a in state.alarms):
                found.tested.setdefault(models[key], []).append(measure.name)
        linked |= bool(state.since_alarm(None))
        for alarm in state.alarms:
            entry = alarm_entry(alarm, state, names)
            if paired := alarm.comparison.paired:
                entry |= {"model": models[entry["model"]], "before": float(paired.before.mean())}
                found.alarms.append(_of_model(everything, entry, measure, trust, withheld))
            else:
                own.append({key: entry[key] for key in _SHARED} | {"criterion": criterion})
    alarms = list(_own_alarms(everything, own))
    found.entry = {
        "names": sorted(set(grades["grader"])),
        "error_budget": ERROR_BUDGET,
        "weeks": _weeks(grades),
        "alarms": alarms,
        "agreement": agreement,
        "sentences": [*_sentences(everything, alarms, linked=linked), found.trust],
    }
    return found


def _of_model(
    inputs: Inputs, entry: Entry, measure: Measure, trust: str, withheld: frozenset[int]
) -> Entry:
    """`after` is on the earlier waves' footing: the grader's own shift is taken out of it."""
    sure, shift = entry["cause"] == "model", entry["panel_shift"]
    caveats = [NO_BRIDGE] * (not sure)
    if shift and shift["low"] * shift["high"] > 0:
        caveats.append("The grader shifted too, and that is subtracted.")
    hidden = withheld & {*entry["weeks_before"], *entry["weeks_after"]}
    return {key: entry[key] for key in (*_SHARED, "model", "direction", "before")} | {
        "measure": measure.name,
        "label": measure.label,
        "rate": measure.better is None,
        "worse": entry["direction"] == "down" if sure and measure.better else None,
        "after": entry["before"] + entry["size"],
        "event_week": entry["week"],
        "signals": inputs.signals(entry["model"], entry["weeks_after"][0], entry["week"]),
        "details": [],
        "prompts": [] if hidden else entry["prompts"],
        "grader_shift": shift,
        "caveats": [*caveats, trust],
    }


def join_events(alarms: list[Entry]) -> None:
    """Give one `event_week` to a model's graded and other alarms that tell of the same change.

    An event joins the one before it if it began no later than that was raised. Only its first
    alarms decide, so a later wave never renames an event, and its alert is not sent again.
    """
    last: int | None = None
    graded = False
    for week in sorted({alarm["event_week"] for alarm in alarms}):
        event = [alarm for alarm in alarms if alarm["event_week"] == week]
        first = [alarm for alarm in event if alarm["week"] == week] or event
        own = any("grader_shift" in alarm for alarm in first)
        if last is not None and (graded or own) and min(a["weeks_after"][0] for a in first) <= last:
            for alarm in event:
                alarm["event_week"] = last
            graded = True
        else:
            last, graded = week, own


def _own_alarms(inputs: Inputs, shifts: list[Entry]) -> Iterator[Entry]:
    """One for each change of the grader, however many criteria it moved."""
    events: list[list[Entry]] = []
    for shift in sorted(shifts, key=lambda each: each["week"]):
        if events and shift["weeks_after"][0] <= events[-1][0]["week"]:
            events[-1].append(shift)
        else:
            events.append([shift])
    for event in events:
        moves = (f"{each['size']:+.2f} on {each['criterion'].replace('_', ' ')}" for each in event)
        yield {
            "week": event[0]["week"],
            "model": None,
            "cause": "grader",
            "shifts": event,
            "sentence": "The grader scored the same answers differently "
            f"{when_text(event[0], inputs.wave_names)}: {listed(moves)}. That is subtracted from "
            "every model's change.",
        }


def _weeks(grades: pd.DataFrame) -> list[Entry]:
    marked = grades.assign(bridge=grades["week"] < grades["rated_week"], no=grades["score"].isna())
    answers = marked.groupby(["rated_week", *UNIT])[["bridge", "no"]].any()
    return [
        {
            "week": int(str(week)),
            "answers": int((~rows["bridge"]).sum()),
            "bridge_items": int(rows["bridge"].sum()),
            "unreadable": int(rows["no"].sum()),
        }
        for week, rows in answers.groupby("rated_week")
    ]


def _sentences(inputs: Inputs, alarms: list[Entry], *, linked: bool) -> Iterator[str]:
    yield from (alarm["sentence"] for alarm in alarms)
    if linked and not alarms:
        yield "No shift of the grader was found."
    if unreadable := int(inputs.grades["score"].isna().sum()):
        total = counted(len(inputs.grades), "score")
        yield f"{unreadable:,} of the grader's {total} could not be read, and count as missing."
    if lacking := set(inputs.answers["week"].tolist()) - set(inputs.grades["rated_week"].tolist()):
        yield f"The grader's alarm has not looked at {inputs.wave_names.several(lacking)}."
