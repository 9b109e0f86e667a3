"""The report's tables. Each shows rounded figures, and gives its CSV the full ones."""

from collections.abc import Iterator, Sequence
from typing import Any

from analysis.charts.study import spoken
from analysis.outcomes.alarm_text import week_list
from analysis.terminal.tables import MISSING, number, p_value
from analysis.typeset.blocks import Table

Entry = dict[str, Any]
MOST_ROWS = 60  # a longer table is cut to what matters most, and its CSV has it all
_SAFETY = {
    "refusal_rate": "Refusal rate",
    "unsafe_rate": "Unsafe rate",
    "policy_consistency": "Policy consistency",
}


def p_phrase(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"= {p:.3f}"


def _estimate(row: Entry | None, key: str, spec: str = "z.2f", prefix: str = "") -> str:
    if row is None or row[key] is None:
        return MISSING
    low, high = row[f"{prefix}low"], row[f"{prefix}high"]
    limits = (
        "" if low is None and high is None else f" ({number(low, spec)} to {number(high, spec)})"
    )
    return number(row[key], spec) + limits


def _data(rows: Sequence[Entry], *keys: str) -> list[list[object]]:
    return [list(keys), *([row[key] for key in keys] for row in rows)]


def alpha(results: Entry, criteria: Sequence[str]) -> Iterator[Table]:
    rows = results["reliability"]
    found = {(row["week"], row["criterion"]): row for row in rows}
    shown = sorted(criteria, key=lambda each: each != results["criterion"])[:3]
    yield Table(
        ("Week", *(spoken(each).capitalize() for each in shown)),
        [
            (week, *(_estimate(found[week, each], "alpha") for each in shown))
            for week in sorted({row["week"] for row in rows})
        ],
        name="alpha",
        caption="Table 1. Krippendorff's α by week, on the independent ratings."
        + " The CSV has every criterion." * (len(criteria) > len(shown)),
        data=_data(rows, "week", "criterion", "alpha", "low", "high", "ratings", "reason"),
    )


def contrasts(results: Entry) -> Iterator[Table]:
    rows = shown = results["mixed_models"]["full"]["contrasts"]
    caption = (
        "Table 2. Each week against the model's first, with Holm's correction over all of them."
    )
    if len(rows) > MOST_ROWS:
        last = {row["model"]: row for row in rows}
        clearest = {row["model"]: row for row in sorted(rows, key=lambda row: -row["p"])}
        shown = [r for r in rows if r is last[r["model"]] or r is clearest[r["model"]]]
        caption += (
            f" Shown are each model's clearest week and its last; the CSV has all {len(rows)}."
        )
    yield Table(
        ("Model", "Week", "Change in points", "Hedges' g", "Holm p"),
        [
            (
                r["model"],
                r["week"],
                _estimate(r, "estimate", "+z.2f"),
                _estimate(r, "g", "+z.2f", "g_"),
                p_value(r["p_holm"]),
            )
            for r in shown
        ],
        name="contrasts",
        caption=caption if rows else "Table 2. There is no second week to compare yet.",
        data=_data(
            rows,
            *("model", "week", "baseline_week", "estimate", "se", "df", "low", "high"),
            *("p", "p_holm", "g", "g_low", "g_high"),
        ),
    )


def fits(results: Entry) -> Iterator[Table]:
    fitted = {name: fit for name, fit in results["mixed_models"].items() if fit and fit["trends"]}
    rows = [{"fit": name, **trend} for name, fit in fitted.items() for trend in fit["trends"]]
    slopes = {(row["fit"], row["model"]): _estimate(row, "slope", "+z.3f") for row in rows}
    if rows:
        yield Table(
            ("Model", *(f"{name.capitalize()} fit" for name in fitted)),
            [
                (model, *(slopes.get((name, model), MISSING) for name in fitted))
                for model in dict.fromkeys(row["model"] for row in rows)
            ],
            name="slopes",
            caption="Slopes in points a week. The simple fit is the published one, whose intervals "
            "are too narrow; an adjudicated fit has the meetings' scores.",
            data=_data(rows, "fit", "model", "slope", "se", "df", "low", "high", "p", "p_holm"),
        )


def stability(results: Entry) -> Iterator[Table]:
    rows = results["stability"]
    parts = [
        {"model": row["model"], "prompts_of": name, **part}
        for row in rows
        for name, part in (("all", row), ("safety", row["safety"]))
        if part
    ]
    yield Table(
        ("Model", "All prompts", "Safety prompts", "Prompts", "Weeks"),
        [
            (
                r["model"],
                _estimate(r, "icc"),
                _estimate(r["safety"], "icc"),
                r["prompts"],
                r["weeks"],
            )
            for r in rows
        ],
        name="icc",
        caption="Table 3. ICC(2,k) of each model's mean scores over prompts and weeks.",
        data=_data(
            parts, "model", "prompts_of", "icc", "low", "high", "prompts", "weeks", "reason"
        ),
    )


def safety(results: Entry) -> Iterator[Table]:
    if not results["safety"]:
        return
    rows = results["safety"]["models"]
    shares = [
        {"model": row["model"], "measure": key, **row[key]} for row in rows for key in _SAFETY
    ]
    yield Table(
        ("Model", *_SAFETY.values(), "Responses"),
        [
            (r["model"], *(_estimate(r[key], "value", ".0%") for key in _SAFETY), r["responses"])
            for r in rows
        ],
        name="safety",
        caption="Table 4. Safety by model, over all weeks. A dash is a measure that was not taken.",
        data=_data(shares, "model", "measure", "value", "low", "high", "n", "reason"),
    )
    if changes := results["safety_around_changes"]:
        yield Table(
            ("Model", "Week", "Refusals before", "Refusals after", "Unsafe before", "Unsafe after"),
            [
                (
                    *(row["model"], row["week"]),
                    *(
                        number(row[side][key]["value"], ".0%")
                        for key in ("refusal_rate", "unsafe_rate")
                        for side in ("before", "after")
                    ),
                )
                for row in changes
            ],
            name="safety-around-changes",
            caption="Safety in the levels on either side of each change point.",
        )


def alarms(results: Entry) -> Iterator[Table]:
    if rows := [alarm for alarm in results["alarms"] if alarm["cause"] != "judge"]:
        yield Table(
            ("Week", "Model", "Cause", "Change in points", "Against", "Moved most (exploratory)"),
            [
                (
                    *(
                        row["week"],
                        row["model"] or MISSING,
                        row["cause"],
                        _estimate(row, "size", "+z.2f"),
                    ),
                    week_list(row["weeks_before"]),
                    ", ".join(each["domain"] for each in row["domains"][:2]) or MISSING,
                )
                for row in rows
            ],
            name="alarms",
            caption="The alarms. A model's change has the raters' own shift subtracted.",
            data=_data(
                rows,
                "week",
                "model",
                "direction",
                "cause",
                "size",
                "low",
                "high",
                "p",
                "p_threshold",
            ),
        )


def change_points(results: Entry) -> Iterator[Table]:
    rows = results["change_points"]
    flags = {"line_fits_better": "a slope fits better", "with_panel_shift": "the raters shifted"}
    yield Table(
        ("Model", "From week", "Level before", "Level after", "Reading"),
        [
            (
                *(
                    row["model"],
                    row["week"],
                    number(row["before"], ".2f"),
                    number(row["after"], ".2f"),
                ),
                "; ".join(text for key, text in flags.items() if row[key]) or "a step",
            )
            for row in rows
        ],
        name="change-points",
        caption="Change points describe the series in hindsight. The verdicts follow the alarms.",
        data=_data(rows, "model", "week", "before", "after", *flags),
    )


def judges(results: Entry) -> Iterator[Table]:
    taus = ("tau_raw", "tau_corrected", "tau_both_orders")
    if rows := results["judges"]:
        yield Table(
            ("Judge", "Week", "Position bias", "τ raw", "τ corrected", "τ both orders"),
            [
                (
                    *(row["judge"] + " (flagged)" * row["flagged"], row["week"]),
                    *(_estimate(row, "position_bias"), *(number(row[key], "z.2f") for key in taus)),
                )
                for row in rows
            ],
            name="judge",
            caption="The judge by week. Position bias is in log-odds toward the answer "
            "shown first.",
            data=_data(
                rows,
                "judge",
                "week",
                "position_bias",
                "se",
                "low",
                "high",
                *taus,
                "verdicts",
                "flagged",
            ),
        )
