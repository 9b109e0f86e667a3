"""The `secondary` part of the analysis: weekly estimates of all but the primary outcome."""

from collections.abc import Iterator

import pandas as pd

from analysis.json_types import Entry
from analysis.outcomes.inputs import Inputs
from analysis.stats.errors import NotEstimableError
from analysis.stats.inference import holm
from analysis.stats.mixed_model import fit_mixed_model
from analysis.stats.paired import change_p, graded_change, mean_score, rate_change

MEAN_KEYS = ("model", "week", "mean", "low", "high")
CONTRAST_KEYS = ("model", "week", "baseline_week", "estimate", "low", "high", "p", "p_holm")


def secondary_outcomes(inputs: Inputs) -> list[Entry]:
    """The other criteria, the automatic scores, and the primary criterion within each domain."""
    return [
        {"kind": kind, "name": name, "status": status, **estimates}
        for kind, status, outcomes in (
            ("criterion", "secondary", _criteria(inputs)),
            ("automatic", "secondary", _automatic(inputs.scores)),
            ("domain", "exploratory", _domains(inputs.primary)),
        )
        for name, estimates in outcomes
    ]


def _criteria(inputs: Inputs) -> Iterator[tuple[str, Entry]]:
    settings, ratings = inputs.design.rating, inputs.independent
    for criterion in settings.criteria:
        if criterion != settings.primary_criterion:
            scores = ratings[ratings["criterion"] == criterion]
            if not scores.empty:
                yield criterion, _rated(scores)


def _domains(ratings: pd.DataFrame) -> Iterator[tuple[str, Entry]]:
    domains = ratings["domain"].fillna("")
    if domains.nunique() > 1:  # a single domain would repeat the primary analysis
        for domain, scores in ratings.groupby(domains):
            if domain:
                yield str(domain), _rated(scores)


def _rated(ratings: pd.DataFrame) -> Entry:
    """The full mixed model with week as a factor, or plain averages where it cannot be fitted."""
    try:
        fit = fit_mixed_model(ratings, slopes=False, joint=False)
    except NotEstimableError as error:
        plain = ratings.groupby(["model", "week"], as_index=False).agg(mean=("score", "mean"))
        return {
            "means": [row | {"low": None, "high": None} for row in plain.to_dict("records")],
            "contrasts": [],
            "notes": [f"These are plain averages, since no model can be fitted: {error}."],
        }
    return {
        "means": [{key: getattr(row, key) for key in MEAN_KEYS} for row in fit.means],
        "contrasts": [{key: getattr(row, key) for key in CONTRAST_KEYS} for row in fit.contrasts],
        "notes": list(fit.notes),
    }


def _automatic(scores: pd.DataFrame) -> Iterator[tuple[str, Entry]]:
    if not scores.empty:
        for metric, values in scores.groupby("metric"):
            yield str(metric), _scored(values)


def _scored(scores: pd.DataFrame) -> Entry:
    """Each week's mean, and its change over the prompts that the model's first week has too."""
    binary = bool(scores["value"].isin((0, 1)).all())
    means: list[Entry] = []
    contrasts: list[Entry] = []
    notes: list[str] = []
    for model, rows in scores.groupby("model"):
        grid = rows.groupby(["prompt", "week"])["value"].mean().unstack()
        weeks = grid.columns.tolist()
        for week in weeks:
            mean = mean_score(grid[week].dropna().to_numpy(), binary=binary)
            figures = (model, week, mean.value, mean.low, mean.high)
            means.append(dict(zip(MEAN_KEYS, figures, strict=True)))
        for week in weeks[1:]:
            differences = (grid[week] - grid[weeks[0]]).dropna().to_numpy()
            if not len(differences):
                notes.append(f"{model} has no prompt scored in both waves {weeks[0]} and {week}.")
                continue
            change = rate_change(differences) if binary else graded_change(differences)
            p = change_p(differences, binary=binary)
            row = (model, week, weeks[0], change.value, change.low, change.high, p, None)
            contrasts.append(dict(zip(CONTRAST_KEYS, row, strict=True)))
    tested = [contrast for contrast in contrasts if contrast["p"] is not None]
    for contrast, p_holm in zip(tested, holm([c["p"] for c in tested]), strict=True):
        contrast["p_holm"] = p_holm
    if any(row["low"] is None for row in (*means, *contrasts)):
        notes.append("There is no interval where the values, or their changes, are all alike.")
    return {"means": means, "contrasts": contrasts, "notes": notes}
