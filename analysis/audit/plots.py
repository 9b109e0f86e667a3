"""The figures of an audit's report, laid out for a width in inches."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any, TypeVar

from analysis.audit.findings import compared
from analysis.json_types import Entry, Results
from analysis.typeset.blocks import Figure
from analysis.typeset.drawing import Palette, wrapped

# What fills a page. The rest goes on in further figures.
MOST_PANELS, MOST_LINES, MOST_ROWS = 9, 10, 18
PANEL_INCHES, LETTERS_PER_INCH, TEXT_LINE_INCHES = 2.1, 11, 0.16
LINE_GAP = 0.03  # of a generation, so that equal scores do not hide each other
T = TypeVar("T")


def score_figures(results: Results, width: float) -> Iterator[Figure]:
    all_names = [each["benchmark"] for each in results["benchmarks"]]
    all_lines = list(dict.fromkeys(each["line"] for each in results["checkpoints"]))
    parts = list(product(_split(all_names, MOST_PANELS), _split(all_lines, MOST_LINES)))
    changed = [row for row in compared(results.get("cards", ())) if row["parsing_changed"]]
    strict = {(row["benchmark"], row["line"]) for row in changed}
    for index, (names, lines) in enumerate(parts):
        caption = (
            "The share of parsed answers that are right, averaged over templates, with 95% "
            "intervals."
        )
        if strict.intersection(product(names, lines)):
            caption += " Where parsing changed, a dotted line counts unparsed answers as wrong."
        columns = min(2 if len(names) == 4 else len(names), int(width / PANEL_INCHES))
        titles = {name: _fitted(name, width / columns - 0.4) for name in names}
        labels = {line: _fitted(line, width - 0.5) for line in lines}
        legend_inches = 0.6 + max(map(len, lines)) / LETTERS_PER_INCH
        abreast = max(int(width / legend_inches), 1)
        height = (
            0.5
            + -(-len(names) // columns) * (1.65 + _tallest(titles))
            + -(-len(lines) // abreast) * _tallest(labels)
        )
        draw = partial(_scores, results, titles, labels, strict, (columns, abreast))
        yield Figure(*_part("scores", caption, index, len(parts)), draw, height, width)


def null_figure(results: Results, width: float) -> Figure:
    caption = (
        f"Mean |SDR| over {results['mean_abs_sdr']['transitions']} transitions, against "
        f"{results['settings']['null_draws']:,} audits simulated without drift."
    )
    return Figure("null", caption, partial(_null, results["pooled_null"]), 2.3, width)


def benchmark_figures(measured: list[Entry], width: float) -> Iterator[Figure]:
    caption = (
        "Each benchmark's mean |SDR| with its 95% interval, and the 95% range of its own "
        "pooled null."
    )
    parts = _split(sorted(measured, key=lambda row: -row["mean_abs_sdr"]["value"]), MOST_ROWS)
    for index, rows in enumerate(parts):
        labels = {row["benchmark"]: _fitted(row["benchmark"], width / 2.2) for row in rows}
        height = 1.0 + len(rows) * (0.14 + _tallest(labels))
        draw = partial(_benchmarks, rows, labels)
        yield Figure(*_part("benchmarks", caption, index, len(parts)), draw, height, width)


def _split(values: Sequence[T], most: int) -> list[Sequence[T]]:
    return [values[start : start + most] for start in range(0, len(values), most)]


def _part(name: str, caption: str, index: int, count: int) -> tuple[str, str]:
    return (
        f"{name}_{index + 1}" if index else name,
        f"{caption} Part {index + 1} of {count}." if count > 1 else caption,
    )


def _fitted(name: str, inches: float) -> str:
    return wrapped(name, int(inches * LETTERS_PER_INCH))


def _tallest(labels: dict[str, str]) -> float:
    return TEXT_LINE_INCHES * max(label.count("\n") + 1 for label in labels.values())


def _scores(
    results: Results,
    titles: dict[str, str],
    labels: dict[str, str],
    strict: set[tuple[str, str]],
    abreast: tuple[int, int],  # panels, and entries of the legend
    figure: Any,
    palette: Palette,
) -> None:
    panels = figure.subplots(-(-len(titles) // abreast[0]), abreast[0], squeeze=False).ravel()
    generations = [each["generation"] for each in results["checkpoints"]]
    handles = {}
    for panel, name in zip(panels, titles, strict=False):
        for index, line in enumerate(labels):
            own = [r for r in results["scores"] if (r["benchmark"], r["line"]) == (name, line)]
            style, shift = palette.series(index), LINE_GAP * (index - (len(labels) - 1) / 2)
            (handles[line],) = panel.plot(*_points(own, "score", shift), **style)
            ends = (_points(own, end, shift)[1] for end in ("low", "high"))
            places = handles[line].get_xdata()
            panel.vlines(places, *ends, color=style["color"], alpha=0.35, linewidth=2)
            if (name, line) in strict:
                panel.plot(*_points(own, "strict", shift), linestyle=":", fillstyle="none", **style)
        low, high = panel.get_ylim()
        margin = max(20 - (high - low), 0) / 2  # so that noise is not magnified into a story
        panel.set(title=titles[name], ylim=(max(low - margin, -2), min(high + margin, 102)))
        panel.set_xlim(min(generations) - 0.3, max(generations) + 0.3)
        panel.locator_params(axis="x", integer=True, min_n_ticks=1)
    for panel in panels[len(titles) :]:
        panel.remove()
    figure.supxlabel("Generation")
    figure.supylabel("Score, %")
    figure.legend(handles.values(), labels.values(), loc="outside upper center", ncols=abreast[1])


def _points(rows: list[Entry], key: str, shift: float) -> tuple[list[float], list[float]]:
    """A gap in the generations breaks the line."""
    values = {row["generation"]: 100 * row[key] for row in rows if row[key] is not None}
    places = sorted({*values, *(generation + 1 for generation in values)})
    return [x + shift for x in places], [values.get(x, float("nan")) for x in places]


def _null(pooled: Entry, figure: Any, palette: Palette) -> None:
    panel, histogram = figure.subplots(), pooled["histogram"]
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
    figure.legend(loc="outside upper center", ncols=int(figure.get_figwidth() / PANEL_INCHES))


def _benchmarks(
    rows: Sequence[Entry], labels: dict[str, str], figure: Any, palette: Palette
) -> None:
    panel, places = figure.subplots(), range(len(rows))
    for key, color, width, label in (
        ("pooled_null", palette.faint, 9, "No drift"),
        ("mean_abs_sdr", palette.accent, 1.5, None),
    ):
        lows, highs = ([row[key][end] for row in rows] for end in ("low", "high"))
        panel.hlines(places, lows, highs, color=color, linewidth=width, label=label)
    values = [row["mean_abs_sdr"]["value"] for row in rows]
    panel.plot(
        values, places, "o", color=palette.accent, markersize=6, clip_on=False, label="Observed"
    )
    panel.set_yticks(places, list(labels.values()))
    panel.set(xlim=(0, None), ylim=(len(rows) - 0.4, -0.6))
    panel.grid(axis="y", visible=False)
    figure.supxlabel("Mean |SDR|, percentage points")
    figure.legend(loc="outside upper center", ncols=2)
