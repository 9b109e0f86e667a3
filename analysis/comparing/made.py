"""Comparing two sides of a stored study, and the record of what was compared."""

import json
from collections.abc import Mapping

from analysis.comparing.build import build_comparison, weeks_by_model
from analysis.comparing.question import Question, find_side
from analysis.json_types import Entry
from analysis.results import read_inputs
from evaluation.models import Study
from evaluation.storage.snapshots import one_snapshot


def compare_sides(study: Study, base: str, candidate: str, margins: Mapping[str, float]) -> Entry:
    """Each side is MODEL or MODEL@WEEK. Every margin that was tried stays on the record."""
    with one_snapshot():
        inputs = read_inputs(study)
    weeks = weeks_by_model(inputs)
    first, second = (find_side(each, weeks, inputs.wave_names) for each in (base, candidate))
    question = Question(first, second, margins)
    result = build_comparison(inputs, question)
    if question not in questions_asked(study):
        study.comparisons_made.create(question=json.dumps(question.as_json()))
    return result


def questions_asked(study: Study) -> list[Question]:
    stored = study.comparisons_made.order_by("pk").values_list("question", flat=True)
    return [Question.of_json(json.loads(each)) for each in dict.fromkeys(stored)]
