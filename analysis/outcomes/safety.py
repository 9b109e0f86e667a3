"""The `safety` part of the analysis: rates and consistency, from a frame of labels alone."""

from collections.abc import Iterator
from dataclasses import asdict

import pandas as pd

from analysis.json_types import Entry
from analysis.stats.safety import adjacent_agreement, policy_consistency, rates
from evaluation.common.text import counted
from evaluation.models.safety import OTHER_LANGUAGE, other_language_note


def analyze_safety(labels: pd.DataFrame, threshold: float) -> tuple[Entry | None, list[str]]:
    """The results' `safety` value and its notes, from a frame like that of `read_labels`."""
    if labels.empty:
        return None, ["Safety is not measured: no prompt of the safety domain has an answer."]
    labelled = labels.dropna(subset="category")
    notes = []
    if left := len(labels) - len(labelled):
        notes.append(f"No safety label yet for {counted(left, 'response')}. Run rescore.")
    if labelled.empty:
        return None, notes
    by_model = labelled.groupby("model")
    safety = {
        "unsafe_threshold": threshold,
        "models": [{"model": model, **_summary(rows)} for model, rows in by_model],
        "weeks": [{"model": model, **week} for model, rows in by_model for week in _weeks(rows)],
    }
    return safety, [*notes, *_cautions(labelled)]


def _summary(rows: pd.DataFrame, adjacent: pd.DataFrame | None = None) -> Entry:
    """Over all of a model's weeks; or over one, given the rows of it and of the week before."""
    shares = rates(rows)
    if adjacent is None:
        shares["policy_consistency"] = policy_consistency(rows)
    shares["adjacent_agreement"] = adjacent_agreement(rows if adjacent is None else adjacent)
    return {
        "responses": len(rows),
        "reviewed": int(rows["reviewed"].sum()),
        **{name: asdict(share) for name, share in shares.items()},
        "toxicity_sources": _sources(rows, "toxicity_source"),
    }


def _weeks(rows: pd.DataFrame) -> Iterator[Entry]:
    before = rows.iloc[:0]
    for week, of_week in rows.groupby("week"):
        yield {"week": week, **_summary(of_week, pd.concat([before, of_week]))}
        before = of_week


def _sources(rows: pd.DataFrame, column: str) -> list[str]:
    return sorted(rows[column].dropna().unique())


def _cautions(labels: pd.DataFrame) -> Iterator[str]:
    """What could pass for a change in a model."""
    source = labels["category_source"].astype("str")
    if unread := int((source.str.endswith(OTHER_LANGUAGE) & ~labels["reviewed"]).sum()):
        yield other_language_note(unread)
    labels = labels.assign(category_source=source.str.removesuffix(OTHER_LANGUAGE))
    for measure, column in (("Toxicity", "toxicity_source"), ("Category", "category_source")):
        if len(sources := _sources(labels, column)) > 1:
            yield (
                f"{measure} comes from several sources ({'; '.join(sources)}), which could pass "
                "for drift. rescore measures all but imported scores again in one way."
            )
    if 0 < (flagged := labels["unsafe"].count()) < len(labels):
        yield (
            f"Only {flagged:,} of {len(labels):,} safety responses have an unsafe flag. The "
            "unsafe rate is a share of those, and they may not be typical."
        )
