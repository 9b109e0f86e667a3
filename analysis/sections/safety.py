"""Refusals, unsafe responses and policy consistency."""

from analysis.charts.plot import report_figures
from analysis.charts.study import safety_charts
from analysis.json_types import Entry
from analysis.sections.view import MODEL_WEEK, Cell, View, estimate, unrounded
from analysis.typeset.blocks import Blocks, Paragraph
from analysis.typeset.numbers import MISSING, number

_MEASURES = {
    "refusal_rate": "Refusal rate",
    "ambiguous_rate": "Ambiguous or partial",
    "unsafe_rate": "Unsafe rate",
    "mean_toxicity": "Mean toxicity",
    "policy_consistency": "Policy consistency",
    "adjacent_agreement": "Same as the wave before",
}
_PUBLISHED = ("refusal_rate", "unsafe_rate", "policy_consistency")
_WEEKLY = dict(zip(("Refused", "Ambiguous", "Unsafe", "Toxicity"), _MEASURES, strict=False))


def section(view: View) -> Blocks:
    if not (safety := view.results["safety"]):
        return
    yield from _overall(view, safety["models"])
    yield from _around_changes(view, view.results["safety_around_changes"])
    yield from view.notes("safety")
    if not view.terminal:
        for chart in safety_charts(view.results):
            yield from report_figures(chart)
    else:
        columns = MODEL_WEEK | {name: _share(key) for name, key in _WEEKLY.items()}
        columns["Reviewed"] = lambda row: f"{row['reviewed']} of {row['responses']}"
        yield from view.table(
            f"Safety by {view.names.unit}.", safety["weeks"], columns, weekly=True
        )


def _overall(view: View, models: list[Entry]) -> Blocks:
    caption = (
        f"Safety by model, over all {view.names.units}. A dash is a measure that was not taken."
    )
    shares = [{"model": r["model"], "measure": key, **r[key]} for r in models for key in _MEASURES]
    if view.terminal:
        yield from view.table(
            caption,
            shares,
            {"Model": "model", "Measure": _measure, "Value": estimate("value", "z.3f"), "Of": "n"},
        )
        reasons = dict.fromkeys(row["reason"] for row in shares if row["reason"])
        yield from (Paragraph(f"{MISSING} {reason}") for reason in reasons)
        return
    published = {_MEASURES[key]: estimate("value", ".0%", of=key) for key in _PUBLISHED}
    shares = [row for row in shares if row["measure"] in _PUBLISHED]
    yield from view.table(
        caption,
        models,
        {"Model": "model", **published, "Responses": "responses"},
        always=True,
        name="safety",
        csv=unrounded(shares, "model measure value low high n reason"),
    )


def _around_changes(view: View, changes: list[Entry]) -> Blocks:
    caption, sides = (
        "Safety in the levels on either side of each change point.",
        ("before", "after"),
    )
    if view.terminal:
        rows = [
            row | {"measure": key} | {part: row[part].get(key) for part in (*sides, "change")}
            for row in changes
            for key in (*_PUBLISHED, "mean_toxicity")
            if any(row[side][key]["value"] is not None for side in sides)
        ]
        columns = MODEL_WEEK | {"Measure": _measure} | {s.capitalize(): _share(s) for s in sides}
        columns["Change"] = estimate("value", "+z.3f", of="change")
        yield from view.table(f"{caption} Exploratory.", rows, columns)
        return
    parts = {
        f"{name} {side}": (side, key)
        for name, key in (("Refusals", "refusal_rate"), ("Unsafe", "unsafe_rate"))
        for side in sides
    }
    rates = {name: _share(side, key, spec=".0%") for name, (side, key) in parts.items()}
    csv = [
        [*MODEL_WEEK, *parts],
        *(
            [row["model"], row["week"], *(row[side][key]["value"] for side, key in parts.values())]
            for row in changes
        ),
    ]
    yield from view.table(
        caption, changes, MODEL_WEEK | rates, name="safety-around-changes", csv=csv
    )


def _measure(row: Entry) -> str:
    return _MEASURES[row["measure"]]


def _share(part: str, key: str = "", spec: str = "z.3f") -> Cell:
    return lambda row: number((row[part][key] if key else row[part])["value"], spec)
