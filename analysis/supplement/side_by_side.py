"""The judgments on which each comparison by people ended, and its figures from them again."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple

import pandas as pd

from analysis.json_types import Entry
from analysis.side_by_side.outcome import PLAN_KEYS, outcome_of, places_read
from analysis.side_by_side.reading import ended_comparisons
from evaluation.models import Study
from ratings.pairs.judgments import Judged, judgments_in_order

SIDE_BY_SIDE_FILE = "side_by_side.csv"
COLUMNS = {
    "comparison": "int64",  # its place in the results, from 1
    "place": "int64",
    "prompt_id": "str",
    "domain": "str",
    "preference": "int64",
    "candidate_left": "bool",
    "rater": "str",
}


def judgment_rows(study: Study) -> Iterator[tuple[object, ...]]:
    for number, comparison in enumerate(ended_comparisons(study), 1):
        for each in judgments_in_order(comparison):
            if each.place <= places_read(comparison.outcome):
                yield (number, *astuple(each), study.simulated)


def plans(outcomes: Sequence[Entry]) -> list[Entry]:
    return [
        {key: each[key] for key in PLAN_KEYS} | {"read": places_read(each)} for each in outcomes
    ]


def recomputed(exported_plans: Sequence[Entry], rows: pd.DataFrame) -> Iterator[Entry]:
    for number, plan in enumerate(exported_plans, 1):
        own = rows[rows["comparison"] == number].drop(columns="comparison")
        yield outcome_of(plan, [Judged(*row) for row in own.itertuples(False, None)], plan["read"])
