"""The alarms and verdicts of the analysis. docs/methods/alarms.md describes every key."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.json_types import Entry
from analysis.outcomes.alarm_text import alarm_sentence, verdict_sentence
from analysis.outcomes.inputs import Inputs
from analysis.stats.alarm import ERROR_BUDGET, Alarm, Watch, watch
from analysis.stats.alarm.change import Change
from analysis.stats.alarm.comparison import Comparison
from analysis.stats.judge_drift import judge_alarms
from analysis.stats.scores import Scores
from evaluation.common.wave_names import WaveNames

MOST_PROMPTS = 10
NOTABLE_TASTE = 0.25  # of the change's standard error


@dataclass(frozen=True)
class Names:
    """What the numbers in `Scores` stand for."""

    models: list[str]
    prompts: list[str]
    domains: list[str]  # of each prompt


def alarm_keys(
    inputs: Inputs, answers_changed: Callable[[Entry], bool | None] = lambda alarm: None
) -> Entry:
    """`alarms`, `verdicts`, `panel_verdict` and `alarm_plan`."""
    ratings = inputs.ratings[inputs.ratings["criterion"] == inputs.design.rating.primary_criterion]
    # Were a week counted before an earlier one, its baseline would still be moving.
    settled = ratings["rated_week"] < min(inputs.open_weeks, default=np.inf)
    scores, names = as_arrays(ratings[settled])
    planned = inputs.design.analysis.planned_waves
    state = watch(scores, planned)
    weeks = state.history.weeks.tolist() if state else []

    alarms = [alarm_entry(alarm, state, names) for alarm in state.alarms] if state else []
    for alarm in alarms:
        alarm["past_plan"] = alarm["week"] in weeks[planned:]
        alarm["answers_changed"] = answers_changed(alarm)
    alarms += judge_alarms(inputs.judgments, planned)
    for alarm in alarms:
        alarm["sentence"] = alarm_sentence(alarm, inputs.wave_names)
    models = sorted(set(ratings["model"]))
    return {
        "alarms": sorted(alarms, key=lambda alarm: alarm["week"]),
        "verdicts": [
            _verdict(model, state, names, scores, alarms, inputs.wave_names) for model in models
        ],
        "panel_verdict": _verdict(None, state, names, scores, alarms, inputs.wave_names),
        "alarm_plan": {
            "error_budget": ERROR_BUDGET,
            "planned_waves": planned,
            "weeks": weeks,
            "open_weeks": sorted(inputs.open_weeks),
            "waiting_weeks": sorted(set(ratings.loc[~settled, "rated_week"].tolist())),
            "past_plan": len(weeks) > planned,
        },
    }


def label_change_points(change_points: list[Entry], alarms: list[Entry]) -> None:
    """Mark those that fall in the weeks in which the panel moved to a new level."""
    shifted = {week for a in alarms if a["cause"] == "raters" for week in a["weeks_after"]}
    for point in change_points:
        point["with_panel_shift"] = point["week"] in shifted


def as_arrays(ratings: pd.DataFrame) -> tuple[Scores, Names]:
    (model, models), (prompt, prompts), (rater, _) = (
        pd.factorize(ratings[column], sort=True) for column in ("model", "prompt", "rater")
    )
    week, rated_week = (ratings[column].to_numpy(np.int64) for column in ("week", "rated_week"))
    score = ratings["score"].to_numpy(np.float64)
    domains = ratings["domain"].fillna("").groupby(prompt).first()
    names = Names(models.tolist(), prompts.tolist(), domains.tolist())
    return Scores(week, model, prompt, rater, score, rated_week), names


def alarm_entry(alarm: Alarm, state: Watch, names: Names) -> Entry:
    comparison, weeks = alarm.comparison, state.history.weeks
    before, after = weeks[comparison.before].tolist(), weeks[comparison.after].tolist()
    shifted = any(a.model is None and before[0] < a.week <= alarm.week for a in state.alarms)
    return {
        "week": alarm.week,
        "model": None if alarm.model is None else names.models[alarm.model],
        "direction": alarm.direction,
        "cause": alarm.cause,
        **_sized(_reported(comparison)),
        "p": alarm.p,
        "p_threshold": alarm.threshold,
        "weeks_before": before,
        "weeks_after": after,
        "panel_shift": comparison.panel and _sized(comparison.panel),
        "raters_shifted": comparison.panel and shifted,
        "taste_shift": _taste_shift(comparison),
        "domains": _domains(comparison, names),
        "prompts": _prompts(comparison, names),
    }


def _reported(comparison: Comparison) -> Change:
    """The panel's wobble is part of its test, but no uncertainty about how far it moved."""
    return comparison.change if comparison.paired or not comparison.panel else comparison.panel


def _sized(change: Change) -> Entry:
    low, high = change.interval
    return {"size": change.size, "low": low, "high": high}


def _taste_shift(comparison: Comparison) -> Entry | None:
    """None where much the same people rated on both sides, so that their tastes cancel."""
    taste = comparison.taste
    if not taste or max(abs(taste.size), taste.se) < NOTABLE_TASTE * comparison.change.se:
        return None
    return _sized(taste)


def _domains(comparison: Comparison, names: Names) -> list[Entry]:
    """Those with two prompts or more, furthest in the alarm's direction first."""
    if not comparison.paired:
        return []
    domains = np.array(names.domains)[comparison.paired.prompts]
    members = {name: np.flatnonzero(domains == name) for name in sorted(set(domains.tolist()))}
    entries = [
        {"domain": name, **_sized(comparison.of_prompts(chosen)), "prompts": len(chosen)}
        for name, chosen in members.items()
        if name and len(chosen) > 1
    ]
    return _furthest_first(entries, comparison)


def _prompts(comparison: Comparison, names: Names) -> list[Entry]:
    if not (paired := comparison.paired):
        return []
    correction = comparison.change.size - paired.change.size
    entries = [
        {
            "prompt": names.prompts[prompt],
            "domain": names.domains[prompt],
            "before": float(before),
            "after": float(after),
            "size": float(after - before + correction),
        }
        for prompt, before, after in zip(paired.prompts, paired.before, paired.after, strict=True)
    ]
    moved = [entry for entry in entries if entry["size"] * comparison.change.size > 0]
    return _furthest_first(moved, comparison)[:MOST_PROMPTS]


def _furthest_first(entries: list[Entry], comparison: Comparison) -> list[Entry]:
    sign = np.sign(comparison.change.size)
    return sorted(entries, key=lambda entry: -round(sign * entry["size"], 9))


def _verdict(
    model: str | None,
    state: Watch | None,
    names: Names,
    scores: Scores,
    alarms: list[Entry],
    waves: WaveNames,
) -> Entry:
    """Of one model, or of the panel."""
    own = [a for a in alarms if a["model"] == model and a["cause"] != "judge"]
    weeks: list[int] = []
    splits: list[Comparison] = []
    if state and (model is None or model in names.models):
        subject = None if model is None else names.models.index(model)
        weeks = state.history.weeks[state.level(subject)].tolist()
        splits = state.since_alarm(subject)
    reason = next(_reasons(model, weeks, splits, scores, waves.unit, alarmed=bool(own)), None)
    limits = [abs(limit) for split in splits for limit in _reported(split).interval]
    verdict = {
        "model": model,
        "status": "changed" if own else "unknown" if reason else "no_change",
        "alarm_weeks": [alarm["week"] for alarm in own],
        "weeks": weeks,
        "rules_out": None if reason else max(limits),
        "bridged": None if reason else all(split.panel for split in splits),
        "reason": reason,
    }
    return verdict | {"sentence": verdict_sentence(verdict, own, waves)}


def _reasons(
    model: str | None,
    weeks: list[int],
    splits: list[Comparison],
    scores: Scores,
    unit: str,
    *,
    alarmed: bool,
) -> Iterator[str]:
    """Why no size of change can be ruled out."""
    if not weeks:
        yield f"no {unit} has been fully rated"
    elif len(weeks) == 1:
        yield (
            f"no later {unit} has been rated"
            if alarmed
            else f"only one {unit} has been fully rated"
        )
    elif np.ptp(scores.score) == 0:
        yield "all scores are equal"
    elif not splits and model is None:
        yield f"no bridge ratings link the latest {unit} to an earlier one"
    elif not splits:
        yield f"no two {unit}s can be compared on two prompts or more"
