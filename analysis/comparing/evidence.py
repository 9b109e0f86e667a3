"""Each measure that both sides have, paired by prompt."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.comparing.question import Question, Side
from analysis.outcomes.alarms import as_arrays
from analysis.outcomes.inputs import Inputs
from analysis.outcomes.measures import Measured
from analysis.stats.alarm.between import between
from analysis.stats.alarm.change import mean_change
from analysis.stats.difference import Difference, corrected_difference, paired_difference
from analysis.stats.judge_agreement import OUTCOME
from evaluation.common.text import counted, listed
from evaluation.measures import Measure, graded_measure

FEWEST_PROMPTS = 2
_WHOSE = {"people": "people", "grader": "judge"}


@dataclass(frozen=True, eq=False)
class Evidence:
    measure: Measure
    by: str  # "scores", "judge" or "people"
    pairs: pd.DataFrame  # `domain`, `base` and `candidate`, by prompt id
    rate: bool  # a share of the prompts
    corrected: Difference | None = None  # where the panel's shift is taken out
    panel_shift: float | None = None  # as the bridge measures it
    doubt: str = ""  # why it can decide nothing

    @property
    def reach(self) -> float | None:
        """The width of the measure's range, if it has one."""
        low, high = self.measure.low, self.measure.high
        return None if low is None or high is None else high - low

    def difference(self, domain: str | None = None) -> Difference:
        pairs = self.pairs if domain is None else self.pairs[self.pairs["domain"] == domain]
        base, candidate = (pairs[side].to_numpy(float) for side in ("base", "candidate"))
        if not (whole := self.corrected):
            binary = self.rate and bool(np.isin([base, candidate], (0, 1)).all())
            return paired_difference(base, candidate, binary=binary, reach=self.reach or 0)
        if domain is None:
            return whole
        own = mean_change(candidate - base, whole.step)
        size = own.size + whole.difference - (whole.candidate - whole.base)
        change = replace(own, size=size, parts=(*own.parts, *whole.cautious.parts[1:]))
        return corrected_difference(base, candidate, change, whole.step)


def all_evidence(
    inputs: Inputs, measured: list[Measured], question: Question, notes: list[str]
) -> list[Evidence]:
    """Adds to `notes` what is left out, and why."""
    found, left_out = [], defaultdict(list)
    unanswered = _unanswered(inputs, question, notes)
    for each in measured:
        base, candidate = (_of_side(each, side) for side in (question.base, question.candidate))
        pairs = (
            base.add_suffix("_base").join(candidate, how="inner").drop(index="", errors="ignore")
        )
        if why := _why_not(base, candidate, pairs):
            if len(base) + len(candidate):
                left_out[why].append(each.measure.label)
            continue
        if lone := len({*base.index, *candidate.index} - {"", *pairs.index, *unanswered}):
            why = f"on {counted(lone, 'prompt')} where only one side has a value"
            left_out[why].append(each.measure.label)
        pairs = pairs.rename(columns={"value_base": "base", "value": "candidate"})
        by = _WHOSE.get(each.measure.source, "scores")
        rate = each.is_rate and by == "scores"
        evidence = Evidence(each.measure, by, pairs[["domain", "base", "candidate"]], rate)
        if by == "people" or (by == "judge" and question.base.week != question.candidate.week):
            evidence = _with_panel(evidence, _given(inputs, each.measure), question)
        found.append(evidence)
    notes += [f"Left out: {listed(labels)}, {why}." for why, labels in left_out.items()]
    return [*found, *_preferences(inputs.judgments, question, notes)]


def _unanswered(inputs: Inputs, question: Question, notes: list[str]) -> set[str]:
    """The prompts that only one side answered."""
    if (answers := inputs.answers).empty:
        return set()
    base, candidate = (
        set(answers.loc[answers["model"].eq(side.model) & answers["week"].eq(side.week), "prompt"])
        for side in (question.base, question.candidate)
    )
    labels = question.labels(inputs.wave_names)
    for label, lacking in zip(labels, (candidate - base, base - candidate), strict=True):
        if lacking and base and candidate:
            notes.append(
                f"Left out: {counted(len(lacking), 'prompt')} with no answer from {label}."
            )
    return base ^ candidate if base and candidate else set()


def _of_side(measured: Measured, side: Side) -> pd.DataFrame:
    values = measured.values.assign(scorer=measured.scorers)
    rows = values[(values["model"] == side.model) & (values["week"] == side.week)]
    return (
        rows.assign(domain=rows["domain"].fillna(""))
        .groupby("prompt")
        .agg(domain=("domain", "first"), value=("value", "mean"), scorer=("scorer", "first"))
    )


def _why_not(base: pd.DataFrame, candidate: pd.DataFrame, pairs: pd.DataFrame) -> str:
    if base.empty or candidate.empty:
        return "which only one side has"
    if "" in base.index and pairs.empty:
        return "whose totals cannot be paired by prompt"
    if len(pairs) < FEWEST_PROMPTS:
        return f"for which the sides share {counted(len(pairs), 'prompt')}"
    return (
        "" if pairs["scorer"].equals(pairs["scorer_base"]) else "whose scorer changed between them"
    )


def _given(inputs: Inputs, measure: Measure) -> pd.DataFrame:
    """Every score behind a measure, the bridge's included. A grader is a panel of one."""
    if measure.source == "people":
        return inputs.ratings[inputs.ratings["criterion"] == measure.name]
    grades, rating = inputs.grades.dropna(subset="score"), inputs.design.rating
    labels = {
        key: graded_measure(key, rating.criteria, rating.scale).label
        for key in grades["criterion"].unique()
    }
    return grades[grades["criterion"].map(labels) == measure.label].rename(
        columns={"setup": "rater"}
    )


def _with_panel(evidence: Evidence, ratings: pd.DataFrame, question: Question) -> Evidence:
    """Between waves, the panel's shift is taken out. Within one, who rated what is checked."""
    sides, people = (question.base, question.candidate), evidence.by == "people"
    scores, names = as_arrays(ratings[ratings["rated_week"] <= max(side.week for side in sides)])
    base, candidate = ((names.models.index(side.model), side.week) for side in sides)
    levelled, plain = between(scores, base, candidate, pooled=people), evidence.difference()
    if question.base.week == question.candidate.week:
        gap = abs(levelled.change.size - plain.difference)
        if gap <= max(abs(plain.difference), plain.high - plain.difference) / 2:
            return evidence
        doubt = (
            "raters of unequal leniency rated the two sides, and allowing for that makes the "
            f"difference {levelled.change.size:+z.2f}"
        )
        return replace(evidence, doubt=doubt)
    old, new = (evidence.pairs[side].to_numpy(float) for side in ("base", "candidate"))
    corrected = corrected_difference(old, new, levelled.change, levelled.step)
    who = "raters" if people else "grader"
    doubt = f"no bridge links the two waves, so the {who} may be what changed"
    shift = levelled.panel_shift
    return replace(evidence, corrected=corrected, panel_shift=shift, doubt=doubt * (shift is None))


def _preferences(
    judgments: pd.DataFrame, question: Question, notes: list[str]
) -> Iterator[Evidence]:
    """Each side's share of the wins, where a tie is half a win. Their gap runs from −1 to 1."""
    base, candidate = question.base, question.candidate
    if judgments.empty or base.week != candidate.week:
        return
    models = [base.model, candidate.model]
    rows = judgments[
        judgments[["week", "source_week"]].eq(base.week).all(axis=1)
        & judgments[["model_a", "model_b"]].isin(models).all(axis=1)
    ]
    for judge, own in rows.groupby("judge"):
        orders = _wins(own, "verdict", candidate.model).reindex(columns=models)
        if lone := int(orders.isna().any(axis=1).sum()):
            notes.append(
                f"Left out: {counted(lone, 'prompt')} that {judge} did not judge in both orders."
            )
        measure = Measure(f"wins ({judge})", f"share of wins with the judge {judge}", low=-1)
        yield from _shares(measure, "judge", orders.dropna())
    measure = Measure("wins (people)", "share of wins with people", low=-1, source="people")
    yield from _shares(measure, "people", _wins(rows, "human", candidate.model))


def _wins(rows: pd.DataFrame, column: str, model: str) -> pd.DataFrame:
    """The model's, by prompt and domain, with a column for each model that was shown first."""
    first = rows[column].map(OUTCOME).astype(float)
    wins = rows.assign(win=first.where(rows["model_a"] == model, 1 - first))
    return wins.pivot_table("win", ["prompt", "domain"], "model_a")


def _shares(measure: Measure, by: str, wins: pd.DataFrame) -> Iterator[Evidence]:
    if len(wins) >= FEWEST_PROMPTS:
        pairs = wins.mean(axis=1).rename("candidate").reset_index("domain")
        yield Evidence(measure, by, pairs.assign(base=1 - pairs["candidate"]), rate=True)
