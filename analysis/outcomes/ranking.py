"""The `ranking` key of the analysis: a study of one round compares its models with each other."""

from collections.abc import Iterator
from itertools import combinations

import pandas as pd

from analysis.json_types import Entry, Results
from analysis.outcomes.inputs import Inputs
from analysis.outcomes.measures import Measured
from analysis.stats.difference import LEVEL, paired_difference
from analysis.stats.groups import tied_groups
from analysis.stats.inference import holm

_UNTESTED = dict.fromkeys(("difference", "low", "high", "p", "p_holm"))


def ranking(inputs: Inputs, measured: list[Measured], results: Results) -> Entry | None:
    """By people's criteria, the primary first. Without ratings, by the automatic measures."""
    frames = (*(each.values for each in measured), inputs.judgments, inputs.safety_labels)
    weeks = {int(week) for frame in frames if not frame.empty for week in frame["week"].unique()}
    if len(weeks) != 1:
        return None
    fitted = {o["name"]: o["means"] for o in results["secondary"] if o["kind"] == "criterion"}
    fitted[results["criterion"]] = (results["mixed_models"]["full"] or {}).get("means", [])
    means = {each["name"]: each["means"] for each in results["measures"]}
    if chosen := [each for each in measured if each.measure.source == "people"]:
        chosen.sort(key=lambda each: each.measure.name != results["criterion"])
    else:
        fitted = {}
        chosen = [e for e in measured if e.measure.better and e.values["value"].nunique() > 1]
        chosen.sort(key=lambda each: each.measure.better != "higher")  # quality before faults
    entries = [_ranked(e, means[e.measure.name], fitted.get(e.measure.name, [])) for e in chosen]
    return {"week": weeks.pop(), "measures": entries}


def _ranked(measured: Measured, means: list[Entry], fitted: list[Entry]) -> Entry:
    measure = measured.measure
    adjusted = {
        row["model"]: {
            "mean": row["mean"],
            "low": max(row["low"], min(row["mean"], measure.low)),
            "high": min(row["high"], max(row["mean"], measure.high)),
        }
        for row in fitted
        if row["low"] is not None
    }
    sign = -1 if measure.better == "lower" else 1
    merit = {row["model"]: sign * adjusted.get(row["model"], row)["mean"] for row in means}
    merit = {model: round(value, 9) for model, value in merit.items()}
    models: list[Entry] = [
        {key: value for key, value in row.items() if key != "week"}
        | {"rank": 1 + sum(other > merit[row["model"]] for other in merit.values())}
        | {"adjusted": adjusted.get(row["model"])}
        for row in sorted(means, key=lambda row: (-merit[row["model"]], row["model"]))
    ]
    order = [row["model"] for row in models]
    pairs = list(_pairs(measured, order))
    tested = [pair for pair in pairs if pair["p"] is not None]
    for pair, p_holm in zip(tested, holm([pair["p"] for pair in tested]), strict=True):
        # As in `compare`: a difference that owes much to who rated what decides nothing.
        gap, size = merit[pair["model"]] - merit[pair["other"]], sign * pair["difference"]
        agreed = size > 0 and gap > (size / 2 if adjusted else 0)
        significant = bool(p_holm < LEVEL)
        pair.update(
            p_holm=p_holm, apart=significant and agreed, doubtful=significant and not agreed
        )
    apart = {frozenset((pair["model"], pair["other"])) for pair in pairs if pair["apart"]}
    compared = {pair[side] for pair in tested for side in ("model", "other")}
    return {
        "measure": measure.name,
        "models": models,
        "differences": pairs,
        "groups": tied_groups([model for model in order if model in compared], apart),
    }


def _pairs(measured: Measured, order: list[str]) -> Iterator[Entry]:
    """Each model less each one that is ranked after it, on the prompts that both have."""
    values = measured.values[measured.values["prompt"] != ""]
    grid = values.groupby(["prompt", "model"])["value"].mean().unstack().reindex(columns=order)
    columns = {model: grid[model].to_numpy(float) for model in order}
    binary = measured.is_rate and bool(grid.fillna(0).isin((0, 1)).all(axis=None))
    low, high = measured.measure.low, measured.measure.high
    reach = 0 if low is None or high is None else high - low
    for model, other in combinations(order, 2):
        shared = pd.notna(columns[model] + columns[other])
        pair = {"model": model, "other": other, "prompts": int(shared.sum()), **_UNTESTED}
        if shared.sum() > 1:
            sides = columns[other][shared], columns[model][shared]
            found = paired_difference(*sides, binary=binary, reach=reach)
            pair |= {key: float(getattr(found, key)) for key in ("difference", "low", "high", "p")}
        yield pair | {"apart": False, "doubtful": False}
