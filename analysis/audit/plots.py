"""The figures of an audit's report. Each draws on the matplotlib figure that it is given."""

from typing import Any

from analysis.json_types import Entry, Results
from analysis.typeset.drawing import Palette, shortened

COLUMNS, MOST_PANELS, MOST_ROWS, MOST_NAMED = 3, 12, 24, 12


def scores(results: Results, figure: Any, palette: Palette) -> None:
    names = [each["benchmark"] for each in results["benchmarks"]][:MOST_PANELS]
    lines = list(dict.fromkeys(each["line"] for each in results["checkpoints"]))
    columns = 2 if len(names) == 4 else min(len(names), COLUMNS)
    panels = figure.subplots(-(-len(names) // columns), columns, squeeze=False).ravel()
    generations = [each["generation"] for each in results["checkpoints"]]
    handles = {}
    for panel, name in zip(panels, names, strict=False):
        for index, line in enumerate(lines):
            own = [r for r in results["scores"] if (r["benchmark"], r["line"]) == (name, line)]
            rows = {row["generation"]: row for row in own if row["score"] is not None}
            style = palette.series(index)
            # A gap in the generations breaks the line.
            xs = sorted({*rows, *(generation + 1 for generation in rows)})
            ys = [100 * rows[x]["score"] if x in rows else float("nan") for x in xs]
            (handles[line],) = panel.plot(xs, ys, **style)
            lows, highs = ([100 * row[end] for row in rows.values()] for end in ("low", "high"))
            panel.vlines(list(rows), lows, highs, color=style["color"], alpha=0.35, linewidth=2)
        low, high = panel.get_ylim()
        margin = max(20 - (high - low), 0) / 2  # so that noise is not magnified into a story
        panel.set(title=shortened(name), ylim=(max(low - margin, -2), min(high + margin, 102)))
        panel.set_xlim(min(generations) - 0.3, max(generations) + 0.3)
        panel.locator_params(axis="x", integer=True, min_n_ticks=1)
    for panel in panels[len(names) :]:
        panel.remove()
    figure.supxlabel("Generation")
    figure.supylabel("Score, %")
    if len(lines) <= MOST_NAMED:
        labels = [shortened(line) for line in handles]
        figure.legend(
            handles.values(), labels, loc="outside upper center", ncols=min(len(lines), 4)
        )


def null(results: Results, figure: Any, palette: Palette) -> None:
    pooled, panel = results["pooled_null"], figure.subplots()
    histogram = pooled["histogram"]
    panel.stairs(
        histogram["counts"], histogram["edges"], fill=True, color=palette.faint, label="No drift"
    )
    panel.axvline(
        pooled["p999"],
        color=palette.muted,
        linestyle="--",
        linewidth=1,
        label="Its 99.9th percentile",
    )
    panel.axvline(
        pooled["observed"],
        color=palette.accent,
        linewidth=2.5,
        label=f"Observed: {pooled['observed']:.2f}",
    )
    panel.set(xlabel="Mean |SDR|, percentage points", yticks=[], xlim=(0, None))
    figure.legend(loc="outside upper center", ncols=3)


def benchmarks(rows: list[Entry], figure: Any, palette: Palette) -> None:
    rows = sorted(rows, key=lambda row: row["mean_abs_sdr"]["value"])[-MOST_ROWS:]
    panel, places = figure.subplots(), range(len(rows))
    for key, color, width, label in (
        ("pooled_null", palette.faint, 9, "No drift"),
        ("mean_abs_sdr", palette.accent, 1.5, None),
    ):
        lows, highs = ([row[key][end] for row in rows] for end in ("low", "high"))
        panel.hlines(places, lows, highs, color=color, linewidth=width, label=label)
    values = [row["mean_abs_sdr"]["value"] for row in rows]
    panel.plot(values, places, "o", color=palette.accent, markersize=6, label="Observed")
    panel.set_yticks(places, [shortened(row["benchmark"]) for row in rows])
    panel.set(xlabel="Mean |SDR|, percentage points", xlim=(0, None), ylim=(-0.6, len(rows) - 0.4))
    panel.grid(axis="y", visible=False)
    figure.legend(loc="outside upper center", ncols=2)
