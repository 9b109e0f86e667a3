"""Alarms and verdicts in plain sentences. They say what changed and when, never why."""

from collections.abc import Iterator
from math import ceil

from analysis.json_types import Entry
from evaluation.common.wave_names import WaveNames

MOST_TOLD = 2  # a verdict tells this many of the latest alarms in full


def alarm_sentence(alarm: Entry, names: WaveNames) -> str:
    if alarm.get("answers_changed") is not False:
        return _what_moved(alarm, names)
    unmoved = "People's scores moved, but no change was found in the answers themselves."
    return f"{_what_moved(alarm, names)} {unmoved}"


def _what_moved(alarm: Entry, names: WaveNames) -> str:
    up, when = alarm["direction"] == "up", when_text(alarm, names)
    if alarm["cause"] == "judge":
        return f"The judge {alarm['judge']} judged the same pairs differently {when}."
    size = _size(alarm, 1 if up else -1)
    if alarm["cause"] == "raters":
        return f"The raters became {'more lenient' if up else 'harsher'} by {size} {when}."
    moved = f"{'rose' if up else 'dropped'} {size} {when}."
    if alarm["cause"] == "undetermined":
        return (
            f"The scores of {alarm['model']} {moved} "
            "Without bridge ratings, the data cannot tell the model from the raters."
        )
    if alarm["panel_shift"] is None:
        panel = "It also moved against the other models."
    elif alarm["raters_shifted"]:
        panel = "The raters shifted too, and that is subtracted."
    elif alarm["panel_shift"]["low"] * alarm["panel_shift"]["high"] > 0:
        panel = f"The raters' own move of {alarm['panel_shift']['size']:+.2f} is subtracted."
    else:
        panel = "No shift of the raters was found."
    if taste := alarm.get("taste_shift"):
        panel += (
            " The panel's make-up changed, and the difference in its taste for this model, "
            f"{taste['size']:+.2f}, is subtracted."
        )
    return f"{alarm['model']} {moved} {panel}"


def verdict_sentence(verdict: Entry, alarms: list[Entry], names: WaveNames) -> str:
    """`alarms` are the subject's own, in order."""
    model = verdict["model"]
    if verdict["status"] == "unknown":
        subject = "the raters shifted" if model is None else f"{model} changed"
        return f"It cannot be told whether {subject}: {verdict['reason']}."
    if not alarms:
        found = (
            "No shift of the raters was found" if model is None else f"No change found in {model}"
        )
        return f"{found}. {bound_text(verdict, names)}"
    told = [alarm["sentence"] for alarm in alarms[-MOST_TOLD:]]
    if earlier := verdict["alarm_weeks"][:-MOST_TOLD]:
        told.append(f"Earlier alarms: {names.several(earlier)}.")
    if verdict["rules_out"] is not None:
        told.append(bound_text(verdict, names))
    return " ".join(told)


def plan_sentences(plan: Entry, names: WaveNames) -> Iterator[str]:
    """What a reader must know of the weeks that the alarm has not seen, or has seen too many of."""
    if waiting := plan["waiting_weeks"]:
        yield (
            f"The alarm has not looked at {names.several(waiting)}: it waits until "
            f"{names.one(plan['open_weeks'][0])}, which is still being rated, is closed or frozen."
        )
    if plan["past_plan"]:
        planned = plan["planned_waves"]
        yield (
            f"The study has {len(plan['weeks'])} waves and planned {planned}. The alarm goes on at "
            f"the same threshold, so each further {planned - 1} add up to "
            f"{plan['error_budget']:.0%} to the chance of a false alarm."
        )


def _size(alarm: Entry, sign: int) -> str:
    low, high = sorted((sign * alarm["low"], sign * alarm["high"]))
    return f"{abs(alarm['size']):.2f} points ({low:.2f} to {high:.2f})"


def when_text(alarm: Entry, names: WaveNames) -> str:
    if len(alarm.get("weeks_after", ())) < 2:
        return names.when(alarm["week"])
    return f"from about {names.one(alarm['weeks_after'][0])}, noticed {names.when(alarm['week'])}"


def bound_text(verdict: Entry, names: WaveNames) -> str:
    """How large a change could have gone unseen, since the last alarm if there was one."""
    limit = ceil(100 * verdict["rules_out"]) / 100
    span = f"between {names.both(verdict['weeks'][0], verdict['weeks'][-1])}"
    text = f"If a lasting change {span} went unnoticed, it was at most {limit:.2f} points."
    if verdict["alarm_weeks"]:
        text = f"There has been no alarm since. {text}"
    if not verdict["bridged"]:
        text += " A shift of the raters the other way could hide a larger one."
    return text
