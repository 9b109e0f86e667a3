"""The primary criterion: its weekly means, change points and mixed models."""

from analysis.charts.plot import report_figures
from analysis.charts.study import PELT_LIMITS, change_point_charts, means_chart
from analysis.json_types import Entry
from analysis.sections.answer import alarms
from analysis.sections.view import (
    MODEL_WEEK,
    Columns,
    View,
    estimate,
    of_change,
    unrounded,
    value,
    with_changes,
)
from analysis.typeset.blocks import Blocks, Paragraph
from analysis.typeset.numbers import SIGNED, number, p_phrase, p_value, with_interval

MOST_CONTRASTS = 60  # the report cuts a longer table to what matters most
_READINGS = {"line_fits_better": "a line fits better", "with_panel_shift": "the raters shifted"}


def weekly(view: View) -> Blocks:
    fit, means = view.results["mixed_models"]["full"], view.results["observed_means"]
    if means and not view.terminal:
        source = "Means of the full mixed model" if fit else "Plain averages"
        chart = means_chart(view.results, view.rating)
        yield from report_figures(chart, f"{source}, with any alarms.")
    if fit and (test := fit["interaction"]):
        yield Paragraph(
            f"The test of whether the models' courses differ gives F({test['df1']:g}, "
            f"{test['df2']:.0f}) = {test['F']:.2f}, {p_phrase(test['p'])}."
        )
    yield from alarms(view)
    if view.terminal and not fit:
        columns: Columns = {**MODEL_WEEK, "Mean": value("mean", view.digits), "Ratings": "ratings"}
        yield from view.table("Observed means.", means, columns, weekly=True)


def change_points(view: View) -> Blocks:
    rows = view.results["change_points"]
    if not view.results["observed_means"]:
        return
    if not view.terminal:
        for chart in change_point_charts(view.results, view.rating):
            yield from report_figures(chart, "The same means, with PELT's change points.")
    yield from view.table(
        PELT_LIMITS if view.terminal else "The change points, and the levels on either side.",
        rows,
        {
            "Model": "model",
            f"From {view.names.unit}": "week",
            "Level before": value("before", view.digits),
            "Level after": value("after", view.digits),
            "Reading": lambda row: "; ".join(v for k, v in _READINGS.items() if row[k]) or "a step",
        },
        name="change-points",
        csv=unrounded(rows, "model week before after line_fits_better with_panel_shift"),
    )
    yield from list(view.notes("change_points")) or [Paragraph("None was found.")] * (not rows)


def against_first_week(view: View) -> Blocks:
    fits = {name: fit for name, fit in view.results["mixed_models"].items() if fit}
    if "full" in fits:
        yield from _contrasts(view, fits["full"])
    elif view.results["observed_means"]:
        yield from view.notes("mixed_models.full")
    yield from _slopes(view, {name: fit["trends"] for name, fit in fits.items() if fit["trends"]})
    if view.terminal:
        yield from _fits(view, fits)


def _contrasts(view: View, fit: Entry) -> Blocks:
    rows, contrasts = with_changes(fit), fit["contrasts"]
    unit = view.names.unit
    caption = f"Each {unit} against the model's first, with Holm's correction over all of them."
    caption = caption if contrasts else f"There is no second {unit} to compare yet."
    columns: Columns = {
        "Change in points": estimate("estimate", SIGNED, of="change"),
        "Hedges' g": lambda row: with_interval(row["change"], "g", SIGNED, "g_"),
        "Holm p": lambda row: p_value(of_change(row, "p_holm")),
    }
    if view.terminal:
        caption = f"Means of the full model. {caption}"
        del columns["Hedges' g"]
        columns["g"] = lambda row: number(of_change(row, "g"), SIGNED)
        columns = {"Mean": estimate("mean"), **(columns if contrasts else {})}
    elif len(rows := [row for row in rows if row["change"]]) > MOST_CONTRASTS:
        last = {row["model"]: row for row in rows}
        clearest = {r["model"]: r for r in sorted(rows, key=lambda row: -row["change"]["p"])}
        caption += (
            f" Shown are each model's clearest {unit} and its last; the CSV has all {len(rows)}."
        )
        rows = [r for r in rows if r is last[r["model"]] or r is clearest[r["model"]]]
    yield from view.table(
        caption,
        rows,
        MODEL_WEEK | columns,
        always=True,
        name="contrasts",
        csv=unrounded(
            contrasts, "model week baseline_week estimate se df low high p p_holm g g_low g_high"
        ),
        weekly=True,
    )


def _slopes(view: View, trends: dict[str, list[Entry]]) -> Blocks:
    rows = [{"fit": name, **trend} for name, own in trends.items() for trend in own]
    by_model: dict[str, Entry] = {}
    for row in rows:
        by_model.setdefault(row["model"], dict(row))[row["fit"]] = row
    caption = f"Slopes in points a {view.names.unit}."
    columns: Columns = {"Model": "model"}
    for name in list(trends)[: 1 if view.terminal else None]:
        columns[f"{name.capitalize()} fit"] = estimate("slope", "+z.3f", of=name)
    if view.terminal:
        columns["Holm p"] = lambda row: p_value(row["p_holm"])
    else:
        caption += (
            " The simple fit is the published one, whose intervals are too narrow; an adjudicated "
            "fit has the meetings' scores."
        )
    csv = unrounded(rows, "fit model slope se df low high p p_holm")
    yield from view.table(caption, list(by_model.values()), columns, name="slopes", csv=csv)


def _fits(view: View, fits: dict[str, Entry]) -> Blocks:
    yield from view.table(
        f"The model × {view.names.unit} test of each fit.",
        [{"fit": name, **fit["interaction"]} for name, fit in fits.items() if fit["interaction"]],
        {
            "Fit": "fit",
            "F": value("F"),
            "df1": "df1",
            "df2": value("df2", ".1f"),
            "p": lambda row: p_value(row["p"]),
        },
    )
    variances = {name: fit["variance_components"] for name, fit in fits.items()}
    terms = dict.fromkeys(term for each in variances.values() for term in each)
    yield from view.table(
        "Variance components.",
        [
            {"term": term.replace("week", view.names.unit)}
            | {name: variances[name].get(term) for name in fits}
            for term in terms
        ],
        {"Term": "term", **{name: value(name, ".4f") for name in fits}},
    )
