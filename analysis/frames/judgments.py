"""Reads a study's judgments from the database into a data frame."""

from datetime import datetime

import pandas as pd
from django.db.models import F
from django.db.models.functions import Length

from evaluation.judge.asking import reading_of, unread_replies
from evaluation.models import Judgment, Response, Study

JUDGMENT_COLUMNS = {
    "week": "int64",
    "judge": "str",
    "prompt": "str",
    "domain": "str",
    "model_a": "str",
    "model_b": "str",
    "verdict": "str",
    "p_a": "float64",
    "p_b": "float64",
    "p_tie": "float64",
    "p_floor": "float64",
    "anchor": "bool",
    "first_order": "bool",
    "fixed_pair": "Int64",
    "source_week": "int64",
    "human": "str",
    "length_a": "Int64",
    "length_b": "Int64",
    "imported": "bool",
    "returned_model": "str",
    "fingerprint": "str",
    "called_at": "datetime64[us, UTC]",
    "late": "bool",
}
_OWN_FIELDS = (
    "pk", "response_a", "response_b", "verdict", "p_a", "p_b", "p_tie", "p_floor", "anchor",
    "first_order", "human", "returned_model", "fingerprint", "called_at",
)  # fmt: skip


def read_judgments(study: Study) -> pd.DataFrame:
    """A row per comparison, in a fixed order. docs/methods/judge.md describes the columns.

    A row whose `source_week` is before its `week` repeats a fixed pair. It measures the judge, and
    belongs in no estimate of that week's models.
    """
    # Before the rows, so that a reply which a run reads meanwhile is in one or the other.
    readings = {judgment.pk: reading_of(judgment) for judgment in unread_replies(study).iterator()}
    weekly = study.waves.weekly()
    stored = Judgment.objects.filter(wave__in=weekly, response_a__wave__in=weekly).values(
        *_OWN_FIELDS,
        week=F("wave__number"),
        judge_name=F("judge__name"),
        imported=F("judge__imported"),
        prompt=F("response_a__prompt__key"),
        domain=F("response_a__prompt__domain"),
        model_a=F("response_a__model__name"),
        model_b=F("response_b__model__name"),
        source_week=F("response_a__wave__number"),
    )
    fetched = [dict(row) for row in stored]
    answers = Response.objects.filter(wave__study=study).rateable()
    lengths = dict(answers.values_list("pk", Length("text")))
    pairs = study.fixed_pairs.values_list("response_a", "response_b", "number")
    fixed = {(a, b): number for a, b, number in pairs}
    overtaken = _overtaken_at(study)
    for row in fetched:
        row.update(readings.get(row["pk"], {}))
        a, b, called = row["response_a"], row["response_b"], row["called_at"]
        row.update(
            judge=row["judge_name"],
            verdict=row["verdict"] or None,
            human=row["human"] or None,
            fixed_pair=None if row["imported"] else fixed.get((a, b)),
            length_a=lengths.get(a),
            length_b=lengths.get(b),
            late=bool(called and called > overtaken.get(row["week"], called)),
        )
    frame = pd.DataFrame(fetched, columns=list(JUDGMENT_COLUMNS)).astype(JUDGMENT_COLUMNS)
    order = ["week", "judge", "source_week", "prompt", "model_a", "model_b"]
    return frame.sort_values(order, ignore_index=True)


def _overtaken_at(study: Study) -> dict[int, datetime]:
    """By week, when a later wave first began to collect."""
    waves = list(study.waves.weekly())
    return {
        wave.number: min(starts)
        for index, wave in enumerate(waves, 1)
        if (starts := [later.started_at for later in waves[index:] if not later.imported])
    }
