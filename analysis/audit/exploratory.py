"""The exploratory keys of an audit's results: dimensions, co-drift, ranks and flips."""

from dataclasses import asdict

import numpy as np

from analysis.audit.drift import Drift, figure
from analysis.json_types import Entry
from analysis.stats.audit.flips import count_flips
from analysis.stats.audit.grid import mean
from analysis.stats.audit.ranks import rank_changes, tau_p_values
from analysis.stats.audit.summaries import MIN_CORRELATED, co_drift, sample_sd

MOST_DIMENSIONS = 30


def exploratory_keys(drift: Drift, notes: dict[str, list[str]]) -> Entry:
    transitions = drift.grid.transitions
    transitions = transitions.assign(dimension=transitions["benchmark"].map(drift.dimensions))
    dimensions = []
    for name in dict.fromkeys(drift.dimensions.values()):
        own = drift.sdr[:, (transitions["dimension"] == name).to_numpy()]
        spread, centre = figure("volatility", sample_sd(own)), figure("mean_sdr", mean(own))
        dimensions.append({"dimension": name, **spread, **centre})
    pairs = []
    if len(dimensions) > MOST_DIMENSIONS:
        notes["co_drift"] = [f"Co-drift is computed for up to {MOST_DIMENSIONS} dimensions."]
    elif len(transitions):
        pairs = [
            {"first": first, "second": second, "transitions": count, **figure("rho", rho)}
            for first, second, count, rho in co_drift(drift.sdr, transitions)
        ]
    if any(pair["rho"] is None for pair in pairs):
        notes["co_drift"] = [
            f"A correlation needs {MIN_CORRELATED} transitions whose drift varies."
        ]
    return {
        "dimensions": dimensions,
        "co_drift": pairs,
        "ranks": _ranks(drift, notes),
        "compliance": [_flips(drift, benchmark) for benchmark in drift.dimensions],
    }


def _ranks(drift: Drift, notes: dict[str, list[str]]) -> Entry | None:
    ranks = rank_changes(drift.scores, drift.grid.transitions)
    if ranks is None:
        notes["ranks"] = ["Ranks need two lines with the same transition on one benchmark."]
        return None
    p_values = tau_p_values(float(ranks.tau[0]), ranks.lines) if ranks.lines else (None, None)
    if ranks.tied:
        notes["ranks"] = [
            "Some lines are tied. τ's null assumes none are, so its p is approximate."
        ]
    return {
        "cells": ranks.cells,
        **figure("top1_turnover", ranks.top1_turnover),
        **figure("inversion_rate", ranks.inversion_rate),
        **figure("mean_tau", ranks.tau),
        **dict(zip(("p_one_sided", "p_two_sided"), p_values, strict=True)),
    }


def _flips(drift: Drift, benchmark: str) -> Entry:
    grid, scores = drift.grid, drift.scores[0]
    own = scores[(grid.cells["benchmark"] == benchmark).to_numpy() & ~np.isnan(scores)]
    given = drift.inputs.settings.thresholds.get(benchmark)
    threshold = given if given is not None or not len(own) else float(np.median(own))
    steps = grid.transitions[(grid.transitions["benchmark"] == benchmark) & ~np.isnan(drift.sdr[0])]
    before, after = (scores[steps[side].to_numpy()] for side in ("earlier", "later"))
    return {
        "benchmark": benchmark,
        "threshold": threshold,
        "threshold_is_median": given is None,
        **asdict(count_flips(before, after, threshold or 0)),
    }
