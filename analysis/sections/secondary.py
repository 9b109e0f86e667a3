"""The outcomes beside the primary one: charts in the report, the latest week in the terminal."""

from analysis.charts.plot import report_figures
from analysis.charts.study import score_charts, secondary_shown
from analysis.json_types import Entry
from analysis.sections.view import (
    MODEL_WEEK,
    MOST_ROWS,
    Columns,
    View,
    estimate,
    of_change,
    with_changes,
)
from analysis.typeset.blocks import Blocks
from analysis.typeset.numbers import SIGNED, p_value

_KINDS = {
    "criterion": ("Other criteria (secondary)", "Criterion"),
    "automatic": ("Automatic scores (secondary)", "Score"),
    "domain": ("The primary criterion by domain (exploratory)", "Domain"),
}


def section(view: View) -> Blocks:
    if not view.terminal:
        for chart in score_charts(view.results, view.rating):
            yield from report_figures(chart)
        return
    for kind, (caption, noun) in _KINDS.items():
        rows = [
            latest | {"name": outcome["name"]}
            for outcome in secondary_shown(view.results)
            if outcome["kind"] == kind
            for latest in {row["model"]: row for row in with_changes(outcome)}.values()
        ]
        columns: Columns = {noun: "name", **MODEL_WEEK, "Mean": estimate("mean")}
        if compared := any(row["change"] for row in rows):
            caption += f": latest {view.names.unit} against the first"
            columns["Change"] = estimate("estimate", SIGNED, of="change")
            columns["Holm p"] = lambda row: p_value(of_change(row, "p_holm"))
        if len(rows) > MOST_ROWS:
            caption += f", the {'clearest' if compared else 'first'} {MOST_ROWS} of {len(rows)}"
            # A stable sort, so that without contrasts the first rows are kept.
            clearest = sorted(rows, key=_p)[:MOST_ROWS]
            rows = [row for row in rows if row in clearest]
        yield from view.table(f"{caption}.", rows, columns)


def _p(row: Entry) -> float:
    return 1.0 if (p := of_change(row, "p")) is None else p
