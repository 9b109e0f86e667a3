"""The alarms that need no rater. docs/watching/automatic-alarms.md describes every key."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from analysis.json_types import Entry
from analysis.outcomes.automatic_text import event_sentence, model_verdict, past_plan_sentence
from analysis.outcomes.grader import Graded, join_events
from analysis.outcomes.inputs import Inputs
from analysis.outcomes.measures import Measured
from analysis.outcomes.run_totals import Totals, too_short_sentence
from analysis.outcomes.wording_changes import wording_changes
from analysis.stats.alarm import ERROR_BUDGET
from analysis.stats.automatic.looks import WORDING, Monitor, Shift
from analysis.stats.automatic.wording import features
from analysis.stats.paired import graded_change, rate_change
from evaluation.measures import Measure

MOST_PROMPTS = 10
_WORDING = Measure(WORDING, "wording", better=None)


class _Table:
    """One model's values of one measure, as waves × prompts."""

    def __init__(self, measure: Measure, rows: pd.DataFrame) -> None:
        self.measure = measure
        # A wave that was amended halfway counts with the answers that came after.
        latest = rows.groupby("week")["setup"].transform("max")
        rows = rows[rows["setup"] == latest]
        # So that every wave varies alike, a prompt that was run again counts with its first value.
        if measure.source == "imported":
            rows = rows.drop_duplicates(["week", "prompt"])
        self.setups: dict[Any, Any] = rows.groupby("week")["setup"].first().to_dict()
        self.domains = rows.groupby("prompt")["domain"].first()
        self.grid = rows.pivot(index="week", columns="prompt", values="value")
        self.values = dict(zip(self.grid.index.tolist(), self.grid.to_numpy(), strict=True))


def automatic_keys(
    inputs: Inputs,
    measured: list[Measured],
    withheld: frozenset[int],
    notes: dict[str, list[str]],
    graded: Graded,
) -> Entry:
    """`automatic_alarms` and `automatic_verdicts`. Nothing is quoted from `withheld` weeks."""
    tables, totals = _tables(inputs, measured), _totals(measured)
    models = {name: (tables.get(name, {}), totals.get(name, [])) for name in {*tables, *totals}}
    # A model's first wave tests nothing, so it takes no share of that wave's budget.
    looked_at = pd.Series(
        [week for own in models.values() for week in _weeks(*own)[1:]], dtype="int64"
    ).value_counts()
    planned = inputs.design.analysis.planned_waves
    budgets = (ERROR_BUDGET / (planned - 1) / looked_at).to_dict()
    if len(budgets) >= planned:
        notes["automatic_alarms"] = [past_plan_sentence(len(budgets) + 1, planned, ERROR_BUDGET)]
    alarms, verdicts = [], []
    for model in sorted(models):
        found, verdict = _follow(inputs, model, *models[model], budgets, withheld, graded)
        alarms += found
        verdicts.append(verdict)
    return {
        "automatic_alarms": sorted(alarms, key=lambda alarm: alarm["week"]),
        "automatic_verdicts": verdicts,
    }


def _follow(
    inputs: Inputs,
    model: str,
    tables: dict[str, _Table],
    totals: list[Totals],
    budgets: dict[Any, float],
    withheld: frozenset[int],
    graded: Graded,
) -> tuple[list[Entry], Entry]:
    """One model's alarms and verdict. Each measure of a wave has an equal share of its budget."""
    paired = Counter(week for table in tables.values() for week in table.values)
    measures = paired + Counter(week for each in totals for week in each.runs)
    shares = {week: budgets.get(week, 0) / count for week, count in measures.items()}
    of_paired = {week: shares[week] * count for week, count in paired.items()}
    monitor, restarts = Monitor(), list[int]()
    found = [
        _paired_alarm(inputs, model, tables[shift.measure], shift, withheld)
        for shift in _shifts(inputs, model, tables, monitor, of_paired, restarts)
    ]
    for each in totals:
        for shift, sized in each.shifts(shares, [alarm["event_week"] for alarm in found]):
            alarm = _alarm(inputs, model, each.measure, shift) | sized
            found.append(_with_sentence(alarm, inputs))
    found += [_with_sentence(alarm, inputs) for alarm in graded.of(model)]
    join_events(found)
    by_grader = list(dict.fromkeys(graded.tested.get(model, ())))
    short = [each for each in totals if not each.could_tell(shares)]
    could_tell = monitor.could_tell or len(short) < len(totals)
    names = [*tables, *(each.measure.name for each in totals if each not in short), *by_grader]
    weeks = _weeks(tables, totals)
    facts = {"model": model, "weeks": weeks, "restarts": restarts, "measures": names}
    verdict = model_verdict(facts, found, inputs.wave_names, could_tell=could_tell)
    if by_grader and verdict["status"] == "no_change":
        verdict["sentence"] += f" {graded.trust}"
    if short and not names:
        verdict["sentence"] = f"It is too early to tell whether {model} changed."
    if short:
        verdict["sentence"] += f" {too_short_sentence(short, alone=not could_tell)}"
    return found, verdict


def answers_changed(automatic: Entry, rated: Entry) -> bool | None:
    """Whether the answers changed in the weeks that an alarm of the panel compared.

    None where they were not tested. `automatic` is what `automatic_keys` gives.
    """
    first, last = rated["weeks_before"][0], rated["week"]
    own = [v for v in automatic["automatic_verdicts"] if rated["model"] in (None, v["model"])]
    models = {verdict["model"] for verdict in own}
    for alarm in automatic["automatic_alarms"]:
        if "grader_shift" in alarm:  # an opinion of the answers, and not the answers themselves
            continue
        if alarm["model"] in models and first < alarm["weeks_after"][0] <= last:
            return True
    tested = (
        verdict["status"] != "unknown"
        and WORDING in verdict["measures"]
        and {first, last} <= set(verdict["weeks"])
        and not any(first < week <= last for week in verdict["restarts"])
        for verdict in own
    )
    return False if own and all(tested) else None


def _tables(inputs: Inputs, measured: list[Measured]) -> dict[str, dict[str, _Table]]:
    """By model and measure. That of the wording only says which prompts were answered."""
    # Scores from people or a grader are tested against their bridge, which a permutation is not.
    parts = [
        (m.measure, m.values) for m in measured if m.measure.source not in ("people", "grader")
    ]
    if not inputs.answers.empty:
        parts.append((_WORDING, inputs.answers.assign(value=1.0)))
    tables: dict[str, dict[str, _Table]] = {}
    for measure, values in parts:
        for model, rows in values[values["prompt"] != ""].groupby("model"):
            tables.setdefault(str(model), {})[measure.name] = _Table(measure, rows)
    return tables


def _totals(measured: list[Measured]) -> dict[str, list[Totals]]:
    totals: dict[str, list[Totals]] = {}
    for each in measured:
        for model, rows in each.values[each.values["prompt"] == ""].groupby("model"):
            totals.setdefault(str(model), []).append(Totals(each.measure, rows))
    return totals


def _weeks(tables: dict[str, _Table], totals: Iterable[Totals] = ()) -> list[int]:
    weeks = {week for table in tables.values() for week in table.values}
    return sorted(weeks.union(*(each.weeks for each in totals)))


def _shifts(
    inputs: Inputs,
    model: str,
    tables: dict[str, _Table],
    monitor: Monitor,
    budgets: dict[Any, float],
    restarts: list[int],
) -> Iterator[Shift]:
    """Adds to `restarts` the weeks from which the model was asked in another way."""
    setups: dict[str, object] = {}
    for week in _weeks(tables):
        wave = {name: table.values[week] for name, table in tables.items() if week in table.values}
        for name in wave:
            if setups.setdefault(name, now := tables[name].setups[week]) != now:
                setups[name] = now
                monitor.levels.pop(name, None)
                restarts += [week] * (name == WORDING)
        if WORDING in wave:
            texts = inputs.texts(model, week)
            asked = zip(tables[WORDING].grid.columns.tolist(), wave[WORDING], strict=True)
            wave[WORDING] = features([texts.get(key) if has == 1 else None for key, has in asked])
        yield from monitor.look(week, wave, budgets.get(week, 0))


def _alarm(inputs: Inputs, model: str, measure: Measure, shift: Shift) -> Entry:
    return {
        "week": shift.week,
        "model": model,
        "measure": shift.measure,
        "label": measure.label,
        "rate": False,
        "direction": "changed",
        **dict.fromkeys(("worse", "size", "low", "high", "before", "after")),
        "p": shift.p,
        "p_threshold": shift.threshold,
        "weeks_before": shift.before,
        "weeks_after": shift.after,
        "event_week": shift.event,
        "signals": inputs.signals(model, shift.after[0], shift.week),
        "details": [],
        "prompts": [],
    }


def _paired_alarm(
    inputs: Inputs, model: str, table: _Table, shift: Shift, withheld: frozenset[int]
) -> Entry:
    alarm = _alarm(inputs, model, table.measure, shift)
    if shift.measure == WORDING:
        before, after = (inputs.texts(model, week) for week in (shift.before[-1], shift.week))
        alarm |= wording_changes(before, after)
    else:
        alarm |= _sized(table, shift)
    if withheld & {*shift.before, *shift.after}:
        alarm |= {"details": [], "prompts": []}
    for each in alarm["prompts"]:
        each["domain"] = table.domains.get(each["prompt"], "")
    return _with_sentence(alarm, inputs)


def _with_sentence(alarm: Entry, inputs: Inputs) -> Entry:
    return alarm | {"sentence": event_sentence([alarm], inputs.wave_names)}


def _sized(table: _Table, shift: Shift) -> Entry:
    sides = {"before": table.grid.loc[shift.before], "after": table.grid.loc[shift.after]}
    paired = pd.DataFrame({side: waves.mean() for side, waves in sides.items()}).dropna()
    paired["size"] = differences = (paired["after"] - paired["before"]).to_numpy()
    measure, sign = table.measure, 1 if shift.rose else -1
    binary = measure.can_be_share and all(
        np.isin(waves.fillna(0), (0, 1)).all() for waves in sides.values()
    )
    reach = None if measure.high is None or measure.low is None else measure.high - measure.low
    change = rate_change(differences) if binary else graded_change(differences, reach)
    moved = paired[sign * paired["size"] > 0].round(9)
    moved = moved.sort_values("size", ascending=sign < 0, kind="stable").head(MOST_PROMPTS)
    sized: Entry = {
        "rate": binary,
        "size": change.value,
        "low": change.low,
        "high": change.high,
        **{side: float(paired[side].mean()) for side in sides},
        "prompts": moved.reset_index().to_dict("records"),
    }
    # Most prompts can move one way while a few pull the mean the other. That is no verdict.
    if sign * change.value > 0:
        sized["direction"] = "up" if shift.rose else "down"
        if measure.better:
            sized["worse"] = shift.rose == (measure.better == "lower")
    return sized
