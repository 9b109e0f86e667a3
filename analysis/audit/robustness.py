"""The `robustness` key: the endpoint under other scoring, and with parts of the grid left out."""

import numpy as np

from analysis.audit.drift import Drift, figure, figures
from analysis.audit.inputs import counted
from analysis.json_types import Entry
from analysis.stats.audit.grid import Floats, Grid, mean
from analysis.stats.audit.nulls import observed_and_bootstrap
from analysis.stats.audit.summaries import groups, jackknife, without_each
from evaluation.tables.cells import folded


def robustness(drift: Drift, notes: dict[str, list[str]]) -> Entry:
    grid, settings = drift.grid, drift.inputs.settings

    def endpoint(rates: Floats, kept: np.ndarray | float = 1.0) -> Floats:
        return mean(np.abs(grid.sdr(rates, kept)))

    def by(column: str, names: list[str], *, without: bool) -> dict[str, Floats]:
        own = {name: (grid.transitions[column] == name).to_numpy() for name in names}
        return {name: mean(drift.absolute[:, own[name] != without]) for name in names}

    well_parsed = drift.parse_rates >= settings.low_parse_rate - 1e-12
    templates = sorted(groups(grid.records["template"]), key=lambda group: group[0])
    strict = observed_and_bootstrap(grid, "strict", settings.bootstrap_draws)
    error = jackknife(drift.absolute[0])
    return {
        **figure("strict", endpoint(strict)),
        **_stated_answer(drift, notes),
        **figure("drop_low_parse", endpoint(drift.rates, well_parsed)),
        **figures("without_benchmark", by("benchmark", list(drift.dimensions), without=True)),
        **figures("without_line", by("line", drift.lines, without=True)),
        "without_cell": _without_cell(drift),
        "jackknife": error and dict(zip(("se", "low", "high"), error, strict=True)),
        **_by_size(drift, notes),
        **figures("per_line", by("line", drift.lines, without=False)),
        **figures("per_template", {name: endpoint(drift.rates, own) for name, own in templates}),
        "parse_rates": _parse_rates(drift, ~well_parsed[0]),
    }


def _stated_answer(drift: Drift, notes: dict[str, list[str]]) -> Entry:
    items = drift.inputs.stated
    if items is None or not items["choice"].any():
        notes["robustness.stated_answer"] = [
            "The stated answer needs multiple-choice completions that run_audit stored."
        ]
        return dict.fromkeys(("stated_answer", "stated_answer_interval", "rules_differ"))
    grid, choices = Grid(counted(items)), items[items["choice"]]
    rates = observed_and_bootstrap(grid, "lenient", drift.inputs.settings.bootstrap_draws)
    return {
        **figure("stated_answer", mean(np.abs(grid.sdr(rates)))),
        "rules_differ": {
            "share": float(choices["differs"].mean()),
            "differing": int(choices["differs"].sum()),
            "items": len(choices),
            "cut_short": int(choices["cut_short"].sum()),
        },
    }


def _without_cell(drift: Drift) -> list[Entry]:
    rows = drift.grid.transitions[["line", "benchmark", "generation"]].to_dict("records")
    each = zip(rows, without_each(drift.absolute).T, strict=True)
    found = [{**row, **figure("mean_abs_sdr", values)} for row, values in each]
    return drift.in_order([row for row in found if row["mean_abs_sdr"] is not None])


def _by_size(drift: Drift, notes: dict[str, list[str]]) -> Entry:
    sizes = {(c["line"], c["generation"]): c["size"] for c in drift.inputs.checkpoints}
    transitions = drift.grid.transitions
    pairs = [
        [
            folded((sizes[line, each] or "").replace(".", ","))
            for each in (generation - 1, generation)
        ]
        for line, generation in zip(transitions["line"], transitions["generation"], strict=True)
    ]
    known = np.array([all(pair) for pair in pairs], bool)
    same = np.array([old == new for old, new in pairs], bool)
    if not known.all():
        notes["robustness.constant_size"] = [
            "A transition counts as constant-size or scale-changing only where both of its "
            "checkpoints have a size."
        ]
    return {
        **figure("constant_size", mean(drift.absolute[:, known & same])),
        **figure("scale_changing", mean(drift.absolute[:, known & ~same])),
    }


def _parse_rates(drift: Drift, low: np.ndarray) -> Entry:
    records = drift.grid.records.assign(parse_rate=drift.parse_rates[0])
    shown = records.loc[low, ["line", "benchmark", "generation", "template", "parse_rate"]]
    return {
        "mean": float(drift.parse_rates.mean()),
        "min": float(drift.parse_rates.min()),
        "records": len(records),
        "low": drift.in_order(shown.to_dict("records")),  # type: ignore[arg-type]
    }
