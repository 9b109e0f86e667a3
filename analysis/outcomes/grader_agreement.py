"""How well the grader agrees with people, where both scored the same answers."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from analysis.json_types import Entry
from analysis.outcomes.inputs import Inputs
from analysis.outcomes.measures import UNIT
from analysis.stats.terms import group_codes
from ratings.agreement.alpha import alpha_interval

FEWEST_CHECKED = 20  # answers
UNCHECKED = "Nobody has checked the grader against people's ratings."


def agreement_entries(inputs: Inputs, grades: pd.DataFrame) -> list[Entry]:
    """One for each criterion that both scored. `grades` are those of each wave's own answers."""
    both = inputs.independent.merge(
        grades[[*UNIT, "criterion", "score"]].dropna(),
        on=[*UNIT, "criterion"],
        suffixes=("", "_grader"),
    )
    return [_entry(inputs, str(name), rows) for name, rows in both.groupby("criterion")]


def _entry(inputs: Inputs, criterion: str, rows: pd.DataFrame) -> Entry:
    """Each rating is paired with the grade, so this α compares with that between two people."""
    rating, prompts = inputs.design.rating, rows["prompt"].tolist()
    units = group_codes(rows, UNIT)

    def alpha(scores: list[float], units: list[int], clusters: list[str]) -> Entry:
        found = alpha_interval(
            *(scores, units, clusters),
            level=rating.alpha_level,
            resamples=rating.bootstrap_resamples,
            seed=inputs.design.seed,
        )
        return {key: asdict(found)[key] for key in ("alpha", "low", "high")}

    people, grader = rows["score"].tolist(), rows["score_grader"].tolist()
    return {
        "criterion": criterion,
        "responses": len(np.unique(units)),
        **alpha(people + grader, [*range(len(rows))] * 2, prompts * 2),
        "between_people": alpha(people, units.tolist(), prompts),
        "leniency": float((rows["score_grader"] - rows["score"]).mean()),
    }


def trust_sentence(agreement: list[Entry], criterion: str, threshold: float) -> str:
    """What a reader must know before acting on the grader's word about this criterion."""
    if not agreement:
        return UNCHECKED
    spoken = criterion.replace("_", " ")
    entry = next((each for each in agreement if each["criterion"] == criterion), None)
    if entry is None:
        return f"Nobody has checked the grader on {spoken}."
    if entry["responses"] < FEWEST_CHECKED or entry["alpha"] is None:
        return f"People's ratings do not yet suffice to check the grader on {spoken}."
    weak = f", below the study's threshold of {threshold:g}" * (entry["alpha"] < threshold)
    return (
        f"On {spoken}, the grader's agreement with people is α = {entry['alpha']:z.2f} over "
        f"{entry['responses']:,} answers{weak}."
    )
