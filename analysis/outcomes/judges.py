"""The `judges` key of the analysis: an entry for each judge and week."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

import numpy as np
import pandas as pd

from analysis.json_types import Entry
from analysis.outcomes.inputs import Inputs
from analysis.stats.bradley_terry import DISCONNECTED, Estimate, fit_judge, fit_preferences
from analysis.stats.errors import NotEstimableError
from analysis.stats.judge_agreement import OUTCOME, length_preference, raw_log_odds, symmetric_tau
from analysis.stats.judge_drift import FixedPairs, drift, fixed_pairs
from analysis.stats.scorecard import scorecard

_NULL_UNTIL_ESTIMATED = (
    "position_bias", "se", "low", "high", "strengths", "strength_intervals", "tau_raw",
    "tau_corrected", "tau_both_orders", "human_strengths", "human_strength_intervals",
    "length_preference", "drift",
)  # fmt: skip
_PAIR = ["prompt", "model_a", "model_b"]
_REVERSED = {"model_a": "model_b", "model_b": "model_a"}


def judge_entries(inputs: Inputs, notes: dict[str, list[str]]) -> list[Entry]:
    judgments = inputs.judgments
    if judgments.empty:
        if inputs.design.judge:
            notes["judges"] = ["The judge has compared nothing yet: it needs two models' answers."]
        return []
    rows = judgments.assign(
        y=judgments["verdict"].map(OUTCOME).astype(float),
        x=raw_log_odds(judgments),
        h=_human_preferences(judgments, inputs.primary),
    )
    fixed = fixed_pairs(judgments)
    return [_entry(own, fixed) for _, own in rows.groupby(["judge", "week"])]


def _human_preferences(judgments: pd.DataFrame, ratings: pd.DataFrame) -> pd.Series:
    """1 for the response shown first, −1 or 0: as imported, else by the mean scores."""
    means = ratings.groupby(["week", "prompt", "model"])["score"].mean()
    first, second = (
        means.reindex(pd.MultiIndex.from_frame(judgments[["source_week", "prompt", side]]))
        for side in ("model_a", "model_b")
    )
    rated = np.sign((first.to_numpy(float) - second.to_numpy(float)).round(9))
    imported = 2 * judgments["human"].map(OUTCOME).astype(float) - 1
    return imported.where(imported.notna(), rated)


def _entry(rows: pd.DataFrame, fixed: dict[str, FixedPairs]) -> Entry:
    judge, week = str(rows["judge"].iloc[0]), int(rows["week"].iloc[0])
    own = rows[rows["source_week"] == week]  # the others repeat the fixed pairs
    turned = own[[*_PAIR, "y", "h"]].rename(columns=_REVERSED)
    own = own.merge(turned, on=_PAIR, how="left", suffixes=("", "_turned"))
    entry: Entry = {
        "judge": judge,
        "week": week,
        "verdicts": int(own["y"].count()),
        "missing": int(own["y"].isna().sum()),
        "scorecard": _scorecard(own),
        "bare_verdicts": bool(own.loc[own["y"].notna(), "p_floor"].isna().all()),
        **dict.fromkeys(_NULL_UNTIL_ESTIMATED),
        "flagged": False,
        "notes": [],
    }
    with _or_a_note(entry, "position bias or strengths"):
        _add_fit(entry, own[own["anchor"]].dropna(subset="y"))
    _add_taus(entry, own if own["anchor"].all() else own[~own["anchor"]])
    with _or_a_note(entry, "strengths from people"):
        _add_human_strengths(entry, own.dropna(subset="h"))
    with _or_a_note(entry, "length preference"):
        entry["length_preference"] = asdict(length := length_preference(own))
        if length.log_odds is None:
            entry["notes"].append("No log-odds for length: the verdicts allow no finite fit.")
    with _or_a_note(entry, "measure of drift"):
        if rows["imported"].all():
            raise NotEstimableError("imported verdicts have no fixed pairs")
        entry["drift"] = (moved := drift(fixed.get(judge), week)) and asdict(moved)
    return entry


def _scorecard(rows: pd.DataFrame) -> Entry:
    domains = rows.groupby(rows["domain"].fillna(""))
    by_domain = {name: asdict(scorecard(own)) for name, own in domains if name and len(domains) > 1}
    return asdict(scorecard(rows)) | {"domains": by_domain}


@contextmanager
def _or_a_note(entry: Entry, what: str) -> Iterator[None]:
    try:
        yield
    except NotEstimableError as error:
        entry["notes"].append(f"No {what}: {error}.")


def _add_fit(entry: Entry, anchors: pd.DataFrame) -> None:
    if anchors["verdict"].nunique() == 1:
        entry["flagged"] = True
        entry["notes"].append(f"The judge said {anchors['verdict'].iloc[0]} on every anchor.")
    fit = fit_judge(anchors)
    bias = fit.position_bias
    entry.update(position_bias=bias.value, se=fit.se, low=bias.low, high=bias.high)
    if fit.separated:
        entry["flagged"] = True
        entry["notes"].append(
            "Position or model decides some verdicts without exception, so no finite fit exists. "
            "The figures come from adding one tie per pair and order: trust only their signs."
        )
    if fit.strengths is None:
        entry["notes"].append(f"No strengths: {DISCONNECTED}.")
    else:
        entry["strengths"], entry["strength_intervals"] = _values_and_intervals(fit.strengths)


def _add_taus(entry: Entry, rows: pd.DataFrame) -> None:
    x, h = rows["x"].to_numpy(float), rows["h"].to_numpy(float)
    if np.isnan(h).all():
        entry["notes"].append("No τ: the pairs that count toward it have no ratings.")
        return
    with _or_a_note(entry, "raw τ"):
        entry["tau_raw"] = symmetric_tau(x, h)
    with _or_a_note(entry, "corrected τ"):
        if entry["position_bias"] is None:
            raise NotEstimableError("it needs the position bias")
        entry["tau_corrected"] = symmetric_tau(x - entry["position_bias"], h)
    with _or_a_note(entry, "τ from both orders"):
        turned = rows[_PAIR].merge(rows.rename(columns=_REVERSED), on=_PAIR, how="left")
        if turned["x"].isna().all():
            raise NotEstimableError("no pair was judged in both")
        entry["tau_both_orders"] = symmetric_tau((x - turned["x"].to_numpy(float)) / 2, h)


def _add_human_strengths(entry: Entry, rated: pd.DataFrame) -> None:
    # A pair that was judged in both orders is still one preference.
    rated = rated[_PAIR].assign(y=(rated["h"] + 1) / 2)
    both = pd.concat([rated, rated.rename(columns=_REVERSED).assign(y=1 - rated["y"])])
    once = both[both["model_a"] < both["model_b"]].groupby(_PAIR, as_index=False).mean()
    strengths, separated = fit_preferences(once)
    entry["human_strengths"], entry["human_strength_intervals"] = _values_and_intervals(strengths)
    if separated:
        entry["notes"].append(
            "Some model won or lost every comparison by people, so their strengths come from "
            "adding one tie per pair."
        )


def _values_and_intervals(strengths: dict[str, Estimate]) -> tuple[Entry, Entry]:
    return (
        {model: each.value for model, each in strengths.items()},
        {model: {"low": each.low, "high": each.high} for model, each in strengths.items()},
    )
