"""Each judge's bias, agreement with people, strengths and drift."""

from collections.abc import Iterator

from analysis.charts.plot import report_figures
from analysis.charts.study import judge_charts
from analysis.json_types import Entry, Results
from analysis.sections import scorecard
from analysis.sections.view import Columns, View, estimate, unrounded, value
from analysis.typeset.blocks import Blocks, Paragraph
from analysis.typeset.numbers import SIGNED

_WHICH: Columns = {"Judge": "judge", "Week": "week"}
_TAUS = {"τ raw": "tau_raw", "τ corrected": "tau_corrected", "τ both orders": "tau_both_orders"}
_SPLIT_TIES = (
    "Do not judge by the corrected τ. These verdicts have no token probabilities, so subtracting "
    "even a tiny bias splits their ties, and that alone moves τ. It is given because the published "
    "method has it."
)
_FIGURE = "τ of the raw verdicts, with the position bias subtracted, and from both orders."


def has_tau(results: Results) -> bool:
    """People's preferences can also be imported with the judgments, with no ratings."""
    return any(row[key] is not None for row in results["judges"] for key in _TAUS.values())


def section(view: View) -> Blocks:
    rows = view.results["judges"]
    yield from scorecard.section(view)
    if not view.terminal:
        for chart in judge_charts(view.results):
            yield from report_figures(chart, _FIGURE if chart.name == "judge-tau" else "")
    rated = has_tau(view.results) or view.results["reliability"]
    keys = f"judge week position_bias se low high {' '.join(_TAUS.values())} verdicts flagged"
    yield from view.table(
        f"The judge by {view.names.unit}. " * (not view.one_round)
        + "Position bias is in log-odds toward the answer shown first.",
        rows,
        {
            "Judge": lambda row: row["judge"] + " (flagged)" * row["flagged"],
            "Week": "week",
            "Position bias": estimate("position_bias"),
            **{name: value(key, view.digits) for name, key in _TAUS.items() if rated},
        },
        name="judge",
        csv=unrounded(rows, keys),
        weekly=True,
    )
    if any(row.get("bare_verdicts") and row["tau_corrected"] is not None for row in rows):
        yield Paragraph(_SPLIT_TIES)
    yield from _details(view, rows)


def _details(view: View, rows: list[Entry]) -> Blocks:
    if not view.terminal:  # which has no other way to cut a long series short
        rows = list({row["judge"]: row for row in rows}.values())
    when = f" in each judge's latest {view.names.unit}" * (not view.one_round)
    by = {"By judge": "strength", "By people": "human_strength"}
    yield from view.table(
        f"Strengths{when}, in log-odds.",
        [each for row in {row["judge"]: row for row in rows}.values() for each in _strengths(row)],
        _WHICH | {"Model": "model"} | {k: estimate("value", SIGNED, of=v) for k, v in by.items()},
    )
    yield from view.table(
        "How often the longer answer wins, and its log-odds for twice the length.",
        [row | row["length_preference"] for row in rows if row["length_preference"]],
        {
            **_WHICH,
            "By judge": value("longer_wins", ".0%"),
            "By people": value("human_longer_wins", ".0%"),
            "Log-odds": estimate("log_odds", SIGNED),
        },
        weekly=True,
    )
    yield from view.table(
        "The judge's own drift, on the fixed pairs.",
        [row | row["drift"] for row in rows if row["drift"]],
        {
            **_WHICH,
            f"Against {view.names.unit}": "baseline_week",
            "Verdicts changed": lambda row: f"{row['changed']} of {row['pairs']}",
            "Shift to A": value("shift", SIGNED),
        },
        weekly=True,
    )


def _strengths(row: Entry) -> Iterator[Entry]:
    for model in sorted({*(row["strengths"] or ()), *(row["human_strengths"] or ())}):
        yield (
            row
            | {"model": model}
            | {
                by: {"value": row[f"{by}s"][model], **row[f"{by}_intervals"][model]}
                for by in ("strength", "human_strength")
                if model in (row[f"{by}s"] or ())
            }
        )
