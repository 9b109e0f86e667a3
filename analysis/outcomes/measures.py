"""Every measure of a study in one frame, and the `measures` key of the analysis."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from analysis.json_types import Entry
from analysis.outcomes.inputs import Inputs
from analysis.stats.automatic.looks import WORDING
from analysis.stats.paired import mean_score
from evaluation.measures import CUT_OFF, LENGTH, REFUSAL, Measure, automatic_measure, graded_measure
from evaluation.models.safety import TOXICITY

UNIT = ["week", "model", "prompt"]
COLUMNS = [*UNIT, "domain", "value", "setup"]
# Token F1 falls when an answer grows wordier, so it yields to a score that reads the answer itself.
_BETTER_THAN_OVERLAP = ("final_number", "short_answer")


@dataclass(frozen=True, eq=False)
class Measured:
    """A measure with its values. Two values can be compared only if their `setup` is the same."""

    measure: Measure
    values: pd.DataFrame  # COLUMNS. Without a `prompt`, a value is the total of one run.

    @property
    def has_totals(self) -> bool:
        return bool(self.values["prompt"].eq("").any())

    @property
    def is_rate(self) -> bool:
        return self.measure.can_be_share and bool(self.values["value"].isin((0, 1)).all())

    @property
    def scorers(self) -> pd.Series:
        """Which grader or classifier gave each value: `setup` without the count of amendments."""
        setups = self.values["setup"].astype(str)
        return setups.str.lstrip("-0123456789") if self.measure.source == "automatic" else setups


def all_measured(inputs: Inputs) -> list[Measured]:
    """A missing answer or score has no row, so it can never count as a zero."""
    found: dict[str, Measured] = {}
    for measure, values in (
        *_rated(inputs),
        *_graded(inputs),
        *_automatic(inputs),
        *_imported(inputs),
    ):
        if not (values := values.dropna(subset="value")).empty:
            if measure.name in (*found, WORDING):
                measure = replace(measure, name=f"{measure.name} ({measure.source})")
            found[measure.name] = Measured(measure, values[COLUMNS])
    return list(found.values())


def measure_frame(inputs: Inputs) -> pd.DataFrame:
    """A row per value: `week`, `model`, `prompt`, `domain`, `measure`, `source` and `value`."""
    columns = [*UNIT, "domain", "measure", "source", "value"]
    frames = [
        each.values.assign(measure=each.measure.name, source=each.measure.source)[columns]
        for each in all_measured(inputs)
    ]
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=columns)


def measure_entries(measured: list[Measured]) -> list[Entry]:
    """Each measure, with its plain mean for each model and wave."""
    return [
        asdict(each.measure)
        | {"rate": each.is_rate, "totals": each.has_totals, "means": list(_means(each))}
        for each in measured
    ]


def _means(measured: Measured) -> Iterator[Entry]:
    measure, frame = measured.measure, measured.values
    if measure.source == "imported" and frame["prompt"].ne("").all():  # a prompt counts once
        frame = frame.groupby(UNIT, as_index=False).agg(value=("value", "mean"))
    values = frame["value"].to_numpy()
    binary = measure.can_be_share and bool(np.isin(values, (0, 1)).all())
    cells: dict[Any, Any] = frame.groupby(["model", "week"]).indices
    for (model, week), rows in sorted(cells.items()):
        mean = mean_score(values[rows], binary=binary, limits=(measure.low, measure.high))
        place = {"model": model, "week": int(week), "prompts": len(rows)}
        yield place | {"mean": mean.value, "low": mean.low, "high": mean.high}


def _rated(inputs: Inputs) -> Iterator[tuple[Measure, pd.DataFrame]]:
    rating, ratings = inputs.design.rating, inputs.independent
    for criterion in rating.criteria:
        scores = ratings[ratings["criterion"] == criterion].groupby(UNIT, as_index=False)
        means = scores.agg(domain=("domain", "first"), value=("score", "mean")).assign(setup=0)
        label = criterion.replace("_", " ")
        yield Measure(criterion, label, "higher", *rating.scale, source="people"), means


def _graded(inputs: Inputs) -> Iterator[tuple[Measure, pd.DataFrame]]:
    if not (grades := inputs.grades).empty:
        rating = inputs.design.rating
        for key, rows in grades[grades["week"] == grades["rated_week"]].groupby("criterion"):
            measure = graded_measure(str(key), rating.criteria, rating.scale)
            yield measure, rows.assign(value=rows["score"])


def _automatic(inputs: Inputs) -> Iterator[tuple[Measure, pd.DataFrame]]:
    if (answers := inputs.answers).empty:
        return
    if not (scores := inputs.scores).empty:
        read_better = scores.loc[scores["metric"].isin(_BETTER_THAN_OVERLAP), "prompt"].unique()
        scores = scores[(scores["metric"] != "token_f1") | ~scores["prompt"].isin(read_better)]
        for name, rows in scores.groupby("metric"):
            rows = rows.merge(answers[[*UNIT, "setup"]], on=UNIT)
            if name == TOXICITY and not inputs.safety_labels.empty:  # one classifier at a time
                by = rows.merge(inputs.safety_labels, "left", UNIT)["toxicity_source"]
                rows["setup"] = rows["setup"].astype(str) + by.fillna("")
            yield automatic_measure(str(name)), rows
    for measure in (REFUSAL, CUT_OFF, LENGTH):
        yield measure, answers.assign(value=answers[measure.name])


def _imported(inputs: Inputs) -> Iterator[tuple[Measure, pd.DataFrame]]:
    if not inputs.imported_scores.empty:
        for name, rows in inputs.imported_scores.groupby("measure"):
            lower = rows["lower_is_better"].iloc[0]
            low, high = (0, 1) if rows["value"].between(0, 1).all() else (None, None)
            kinds = rows.assign(setup=0).groupby(rows["prompt"] == "")
            for are_totals, part in kinds:
                label = f"{name} (total)" if are_totals and len(kinds) > 1 else str(name)
                yield (
                    Measure(label, label, "lower" if lower else "higher", low, high, "imported"),
                    part,
                )
