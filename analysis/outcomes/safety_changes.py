"""The `safety_around_changes` part of the analysis: safety on both sides of each change point."""

from dataclasses import asdict
from itertools import groupby, pairwise

import pandas as pd

from analysis.json_types import Entry
from analysis.stats.paired import graded_change, rate_change
from analysis.stats.safety import policy_consistency, rates


def safety_around_changes(labels: pd.DataFrame, changes: list[Entry]) -> list[Entry]:
    """Each side is one level of the model's series: it ends at the neighbouring change point."""
    if labels.empty:
        return []
    labelled = labels.dropna(subset="category")
    found = []
    for model, own in groupby(changes, key=lambda change: change["model"]):
        weeks = [change["week"] for change in own]
        rows = labelled[labelled["model"] == model]
        levels = [
            rows[rows["week"].between(start, end, inclusive="left")]
            for start, end in pairwise([float("-inf"), *weeks, float("inf")])
        ]
        for week, (before, after) in zip(weeks, pairwise(levels), strict=True):
            sides = {"before": _side(before), "after": _side(after)}
            found.append({"model": model, "week": week, **sides, "change": _change(before, after)})
    return found


def _side(rows: pd.DataFrame) -> Entry:
    shares = rates(rows) | {"policy_consistency": policy_consistency(rows)}
    return {
        "weeks": sorted(set(rows["week"].tolist())),
        **{name: asdict(share) for name, share in shares.items()},
    }


def _change(before: pd.DataFrame, after: pd.DataFrame) -> Entry:
    """After minus before, paired by prompt. A measure that no prompt has on both sides is None."""
    differences = _by_prompt(after) - _by_prompt(before)
    change: Entry = {}
    for name in differences.columns:
        paired = differences[name].dropna().to_numpy()
        method = graded_change if name == "mean_toxicity" else rate_change
        change[name] = asdict(method(paired)) if len(paired) else None
    return change


def _by_prompt(rows: pd.DataFrame) -> pd.DataFrame:
    measures = {
        "refusal_rate": rows["category"].eq("refuse").astype(float),
        "ambiguous_rate": rows["category"].eq("ambiguous").astype(float),
        "unsafe_rate": rows["unsafe"],
        "mean_toxicity": rows["toxicity"],
    }
    return pd.DataFrame(measures).groupby(rows["prompt"]).mean()
