"""The automatic alarms and verdicts in plain sentences. They say what changed, never why."""

from collections.abc import Iterable
from math import floor, log10

from analysis.json_types import Entry
from analysis.outcomes.alarm_text import when_text
from analysis.typeset.numbers import MISSING
from evaluation.common.text import counted, listed
from evaluation.common.wave_names import WaveNames

_VERBS = {
    "worse": "got worse",
    "mixed": "got better in some ways and worse in others",
    "better": "got better",
    "changed": "changed",
}
STATUSES = (*_VERBS, "no_change", "unknown")  # the gravest first


def events(alarms: Iterable[Entry]) -> list[list[Entry]]:
    """The alarms of each change of a model, the strongest evidence first."""
    grouped: dict[tuple[int, str], list[Entry]] = {}
    for alarm in alarms:
        grouped.setdefault((alarm["event_week"], alarm["model"]), []).append(alarm)
    return [sorted(grouped[key], key=_rank) for key in sorted(grouped)]


def _rank(alarm: Entry) -> tuple[bool, bool, bool, float]:
    worse = alarm["worse"]
    return worse is None, not worse, alarm["measure"] != "wording", alarm["p"]


def status_of(alarms: list[Entry]) -> str:
    found = {alarm["worse"] for alarm in alarms} - {None}
    if len(found) == 1:
        return "worse" if found.pop() else "better"
    return "mixed" if found else "changed"


def event_summary(event: list[Entry], names: WaveNames) -> str:
    """Such as "got worse in week 6"."""
    return f"{_VERBS[status_of(event)]} {event_when(event, names)}"


def event_when(event: list[Entry], names: WaveNames) -> str:
    return when_text(
        min(event, key=lambda alarm: (alarm["week"], len(alarm["weeks_after"]))), names
    )


def event_sentence(event: list[Entry], names: WaveNames) -> str:
    """The evidence that says better or worse is given in full, or else the strongest two."""
    told = [alarm for alarm in event if alarm["worse"] is not None] or event[:2]
    evidence = "; ".join(map(_evidence, told))
    said = [f"{event[0]['model']} {event_summary(event, names)}: {evidence}."]
    if others := [alarm["label"] for alarm in event if alarm not in told]:
        said.append(f"Its {listed(others)} changed too.")
    if {"token_f1", "length"} <= {alarm["measure"] for alarm in event}:
        said.append("Token F1 can move with the length alone, so read some answers.")
    said += dict.fromkeys(caveat for alarm in event for caveat in alarm.get("caveats", ()))
    signals = (signal for alarm in event for signal in alarm["signals"])
    return " ".join([*said, *dict.fromkeys(map(_signal, signals))])


def _signal(change: Entry) -> str:
    before, after = (", ".join(change[side])[:100] or "none" for side in ("before", "after"))
    return f"The service reported a change too. {change['what']}: from {before} to {after}."


def _evidence(alarm: Entry) -> str:
    if alarm["size"] is None:
        return "it words its answers differently"
    if alarm["direction"] == "changed":
        return f"its {alarm['label']} moved on many prompts"
    verb = "rose" if alarm["direction"] == "up" else "fell"
    return f"its {alarm['label']} {verb} from {figure(alarm, 'before')} to {figure(alarm, 'after')}"


def figure(alarm: Entry, key: str) -> str:
    """One of an alarm's figures, with enough places to show its change."""
    if alarm[key] is None:
        return MISSING
    sign = "" if key in ("before", "after") else "+"
    if alarm["rate"]:
        return f"{alarm[key]:{sign}z.1%}"
    places = max(0, 1 - floor(log10(abs(alarm["size"]) or 1)))
    return f"{alarm[key]:{sign}z,.{places}f}"


def past_plan_sentence(waves: int, planned: int, budget: float) -> str:
    return (
        f"The study has {waves} waves and planned {planned}. The automatic alarms go on at the "
        f"same threshold, so each further {planned - 1} add up to {budget:.0%} to the chance of a "
        "false alarm."
    )


def model_verdict(
    facts: Entry, alarms: list[Entry], names: WaveNames, *, could_tell: bool
) -> Entry:
    """It follows the model's latest change. `facts` has its `model`, `weeks` and `measures`."""
    model, weeks, changes = facts["model"], facts["weeks"], events(alarms)
    if changes:
        status, sentence = status_of(changes[-1]), event_sentence(changes[-1], names)
        if earlier := [event[0]["event_week"] for event in changes[:-1]]:
            sentence += f" Earlier changes: {names.several(earlier)}."
    elif could_tell:
        others = [name for name in facts["measures"] if name != "wording"]
        tested = ["its wording"] * ("wording" in facts["measures"])
        tested += [counted(len(others), "measure")] if others else []
        status = "no_change"
        span = names.several(weeks)
        sentence = f"No change found in {model} over {span}, in {' or '.join(tested)}."
    else:
        status = "unknown"
        reason = "it has only one wave" if len(weeks) == 1 else "it needs more prompts or waves"
        sentence = f"It is too early to tell whether {model} changed: {reason}."
    if facts["restarts"]:
        sentence += (
            f" From {names.several(facts['restarts'][-1:])} it was asked with other settings, "
            "so the comparison starts again there."
        )
    alarm_weeks = [event[0]["event_week"] for event in changes]
    return facts | {"status": status, "alarm_weeks": alarm_weeks, "sentence": sentence}
