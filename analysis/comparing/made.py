"""Comparing two sides of a stored study, and the record of what was compared."""

import json
from collections.abc import Mapping
from dataclasses import replace

from analysis.comparing.build import NO_QUALITY, build_comparison, weeks_by_model
from analysis.comparing.people import outcome_for, still_open
from analysis.comparing.question import Question, check_asking, find_side
from analysis.json_types import Entry
from analysis.results import read_inputs
from analysis.side_by_side.asking import ask_people, who_will_judge
from analysis.side_by_side.reading import comparisons_of, ended_comparisons, how_it_stands
from evaluation.common.errors import UserError
from evaluation.models import Study
from evaluation.storage.snapshots import one_snapshot
from ratings.access.invitations import raters_who_lead


def compare_sides(
    study: Study,
    base: str,
    candidate: str,
    margins: Mapping[str, float],
    *,
    ask: bool = False,
    ask_margin: float | None = None,
) -> Entry:
    """Each side is MODEL or MODEL@WEEK. Every margin that was tried stays on the record."""
    check_asking(ask_margin, ask=ask)
    with one_snapshot():
        inputs = read_inputs(study)
    weeks = weeks_by_model(inputs)
    first, second = (find_side(each, weeks, inputs.wave_names) for each in (base, candidate))
    question = Question(first, second, margins)
    result = build_comparison(inputs, question)
    if ask:  # only now, so that a question that is refused gives nobody work
        _ask(study, question, ask_margin)
        ended = [each.outcome for each in ended_comparisons(study)]
        if ended != inputs.side_by_side:
            result = build_comparison(replace(inputs, side_by_side=ended), question)
    result["people"] = result["people"] or _being_judged(study, question)
    if result["people"]:  # they have been asked already
        result["notes"] = [note for note in result["notes"] if note != NO_QUALITY]
    if question not in questions_asked(study):
        study.comparisons_made.create(question=json.dumps(question.as_json()))
    return result


def _ask(study: Study, question: Question, margin: float | None) -> None:
    base, candidate = (
        (study.study_models.get(name=side.model), study.waves.weekly().get(number=side.week))
        for side in (question.base, question.candidate)
    )
    asked = ask_people(base, candidate, "compare --ask", margin)
    if margin not in (None, asked.margin):
        raise UserError(
            f"People were already asked about these sides, with a margin of {asked.margin:g}, "
            "which cannot change. Leave out --ask-margin."
        )


def _being_judged(study: Study, question: Question) -> Entry | None:
    standings = map(how_it_stands, comparisons_of(study).filter(ended_at=None))
    if (outcome := outcome_for(question, standings)) is None:
        return None
    withheld = raters_who_lead(study).filter(revoked_at=None).exists()
    return still_open(outcome, withheld=withheld, advice=who_will_judge(study))


def questions_asked(study: Study) -> list[Question]:
    stored = study.comparisons_made.order_by("pk").values_list("question", flat=True)
    present, questions = study.present_names(), []
    for entry in map(json.loads, stored):
        for side in (entry["base"], entry["candidate"]):
            side["model"] = present.get(side["model"], side["model"])
        if (question := Question.of_json(entry)) not in questions:
            questions.append(question)
    return questions
