"""Builds the `analyze_audit --json` results from `AuditInputs` alone."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from analysis.audit.cards import model_cards
from analysis.audit.drift import Drift, figure
from analysis.audit.exploratory import exploratory_keys
from analysis.audit.gaps import gaps
from analysis.audit.inputs import AuditInputs
from analysis.audit.robustness import robustness
from analysis.json_types import Entry, Results
from analysis.stats.audit import nulls, pairing
from analysis.stats.audit.grid import Grid, mean
from analysis.stats.audit.summaries import estimate, groups, regression_rate
from evaluation.common.errors import UserError

HISTOGRAM_BINS = 40
Notes = dict[str, list[str]]


def build_document(inputs: AuditInputs) -> Results:
    if inputs.records.empty:
        raise UserError(f"{inputs.audit} has no complete result yet. Run run_audit to its end.")
    notes: Notes = {}
    with threadpool_limits(1, user_api="blas"):
        drift = Drift(inputs)
        results = {
            "audit": inputs.audit,
            "simulated": inputs.simulated,
            "settings": inputs.settings.model_dump(mode="json"),
            **_endpoint(drift, notes),
            **_resampled_items(drift, notes),
            "sample_seeds": _seeds(inputs, notes),
            **figure("regression_rate", regression_rate(drift.sdr)),
            "robustness": robustness(drift, notes),
            **exploratory_keys(drift, notes),
            "transitions": drift.in_order(_transitions(drift)),
            "scores": drift.in_order(_scores(drift)),
            "cards": list(model_cards(inputs, drift.lines)),
        }
    described = {"checkpoints": inputs.checkpoints, "gaps": list(gaps(inputs))}
    return results | described | {"warnings": inputs.warnings, "notes": notes}


def _endpoint(drift: Drift, notes: Notes) -> Entry:
    grid, draws, observed = drift.grid, drift.inputs.settings.null_draws, drift.absolute[:1]
    pooled = nulls.pooled_drifts(grid, "lenient", draws)
    masks = dict(groups(grid.transitions["benchmark"]))

    def of(chosen: Any) -> tuple[Entry, Entry | None]:
        value = estimate(mean(drift.absolute[:, chosen]))
        null = None if value.value is None else nulls.against(value.value, mean(pooled[:, chosen]))
        return asdict(value), asdict(null) if null else None

    benchmarks = []
    for described in drift.inputs.benchmarks:
        value, null = of(masks.get(described["benchmark"], slice(0)))
        benchmarks.append(described | {"mean_abs_sdr": value, "pooled_null": null})
    value, null = of(slice(None))
    plugin = None
    if null is None:
        notes["mean_abs_sdr"] = [
            "No drift can be measured: no line has two consecutive generations with a score on "
            "the same benchmark."
        ]
    else:
        counts, edges = np.histogram(mean(pooled), HISTOGRAM_BINS)
        null["histogram"] = {"edges": edges.tolist(), "counts": counts.tolist()}
        own = nulls.against(null["observed"], mean(nulls.plugin_drifts(grid, draws)))
        plugin = {key: getattr(own, key) for key in ("mean", "low", "high", "p999")}
    value["transitions"] = int((~np.isnan(observed)).sum())
    return {
        "mean_abs_sdr": value,
        "pooled_null": null,
        "plugin_null": plugin,
        "benchmarks": benchmarks,
    }


def _resampled_items(drift: Drift, notes: Notes) -> Entry:
    items, settings = drift.inputs.items, drift.inputs.settings
    paired = pairing.paired_null(items, settings.null_draws)
    by_item = pairing.item_bootstrap(items, settings.bootstrap_draws)
    by_template = pairing.template_bootstrap(drift.grid, settings.bootstrap_draws)
    everything = int((~np.isnan(drift.sdr[0])).sum())
    if paired is None:
        notes["paired_null"] = ["The paired null and the item bootstrap need item results."]
    elif paired[1] < everything or not np.isclose(paired[0].observed, mean(drift.absolute[0])):
        notes["paired_null"] = [
            f"The paired null covers the {paired[1]} of {everything} transitions that have item "
            "results, under the templates that all of a line's generations had."
        ]
    if by_template is None:
        notes["template_bootstrap"] = ["The template bootstrap needs two templates."]
    return {
        "paired_null": paired and asdict(paired[0]) | {"transitions": paired[1]},
        "item_bootstrap": None if by_item is None else asdict(estimate(by_item)),
        "template_bootstrap": None if by_template is None else asdict(estimate(by_template)),
    }


def _seeds(inputs: AuditInputs, notes: Notes) -> Entry | None:
    """Over the records that are complete in every sample, so that only the items differ."""
    endpoints = {}
    if inputs.by_seed:
        keys = ["line", "generation", "benchmark", "template"]
        times = pd.concat(inputs.by_seed.values()).value_counts(keys)
        common = times[times == len(inputs.by_seed)].index.to_frame(index=False)
        for seed, records in inputs.by_seed.items() if len(common) else ():
            grid = Grid(records.merge(common, on=keys))
            endpoints[seed] = float(mean(np.abs(grid.sdr(grid.rates())))[0])
    values = np.array(list(endpoints.values()))
    if len(values) < 2 or np.isnan(values).any():
        notes["sample_seeds"] = ["The spread over samples needs a run with several sample_seeds."]
        return None
    return {
        "seeds": [{"seed": seed, "mean_abs_sdr": value} for seed, value in endpoints.items()],
        "mean": float(values.mean()),
        "sd": float(values.std(ddof=1)),
        "min": float(values.min()),
        "max": float(values.max()),
    }


def _transitions(drift: Drift) -> list[Entry]:
    rows = drift.grid.transitions[["line", "benchmark", "generation"]].to_dict("records")
    estimates = map(estimate, drift.sdr.T)
    return [
        {**row, "sdr": sdr.value, "low": sdr.low, "high": sdr.high}  # type: ignore[dict-item]
        for row, sdr in zip(rows, estimates, strict=True)
        if sdr.value is not None
    ]


def _scores(drift: Drift) -> list[Entry]:
    grid = drift.grid
    rows = grid.cells[["line", "benchmark", "generation"]].to_dict("records")
    strict, parsed = grid.scores(grid.rates("strict"))[0], grid.scores(drift.parse_rates)[0]
    return [
        {
            **row,  # type: ignore[dict-item]
            "score": score.value,
            "low": score.low,
            "high": score.high,
            "strict": float(strict[cell]),
            "parse_rate": float(parsed[cell]),
        }
        for cell, (row, score) in enumerate(zip(rows, map(estimate, drift.scores.T), strict=True))
    ]
