"""Imported responses are treated as generated ones: stored, scored, opened for rating."""

from django.db import transaction

from evaluation.importing.conversations import spelled_out
from evaluation.importing.outcome import Outcome
from evaluation.importing.responses import ResponseRow, store_responses, with_weeks
from evaluation.importing.studies import Scale, study_for_import
from evaluation.tables import Table
from evaluation.waves.assessment import assess_study
from ratings.assignment.assigning import open_for_rating


@transaction.atomic
def import_responses(
    name: str,
    table: Table[ResponseRow],
    *,
    scale: Scale | None = None,
    primary: str | None = None,
    simulated: bool = False,
) -> Outcome:
    """Store the table in the study of this name, creating it if it is new."""
    study = study_for_import(name, scale=scale, primary=primary)
    outcome = Outcome()
    table = with_weeks(study, spelled_out(study, table), outcome)
    stored = store_responses(study, table, simulated=simulated)
    outcome.added.update(stored.added)
    outcome.notes += stored.notes
    weeks = {row.week for row in table.rows}
    waves = study.waves.weekly().filter(number__in=weeks, frozen_at=None)
    # A wave that run_wave is still collecting opens when that is done.
    if ready := [wave for wave in waves if wave.imported or wave.rating_opened_at]:
        open_for_rating(*ready)
    if study.design.grader:
        outcome.notes.append("An import calls no model. To grade these answers, run run_grader.")
    # Slow work must not hold the database, and a dry run must run no code and fetch no model.
    transaction.on_commit(lambda: outcome.notes.extend(assess_study(study)))
    return outcome
