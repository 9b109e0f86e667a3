"""The measures that need no rater: charts in the report, a table in the terminal."""

from analysis.charts.measures import measure_charts, measure_spec
from analysis.charts.plot import report_figures
from analysis.charts.rows import unrated_measures
from analysis.sections.view import MODEL_WEEK, MOST_ROWS, Columns, View, unrounded
from analysis.typeset.blocks import Blocks
from analysis.typeset.numbers import with_interval


def section(view: View) -> Blocks:
    rows = [
        mean | {"measure": measure["name"], "label": measure["label"], "spec": spec}
        for measure in unrated_measures(view.results)
        for spec in [measure_spec(measure)]
        for mean in measure["means"]
    ]
    latest = list({(row["measure"], row["model"]): row for row in rows}.values())
    caption = "Each measure in the latest wave."
    if not view.terminal:
        for chart in measure_charts(view.results):
            yield from report_figures(chart)
        caption += " The CSV has every wave."
    elif len(latest) > MOST_ROWS:
        latest, caption = latest[:MOST_ROWS], f"{caption} The first {MOST_ROWS} of {len(latest)}."
    columns: Columns = {
        "Measure": "label",
        **MODEL_WEEK,
        "Mean": lambda row: with_interval(row, "mean", row["spec"]),
        "Values": "prompts",
    }
    if view.one_round:
        ranked = {each["measure"] for each in view.results["ranking"]["measures"]}
        latest = [row for row in rows if row["measure"] not in ranked]
        caption = "The measures that are not ranked."
    csv = unrounded(rows, "measure model week prompts mean low high")
    yield from view.table(caption, latest, columns, always=bool(rows), name="measures", csv=csv)
