"""Taking back a study's last import."""

from collections import defaultdict

from django.apps import apps
from django.db import transaction
from django.db.models import F

from driftline.mistakes.change import Change, forget_results
from driftline.mistakes.imported_rows import (
    Fills,
    add_unused_names,
    added_rows,
    later_work,
    rows_to_remove,
)
from evaluation.common.errors import UserError
from evaluation.common.text import comma_list, listed, minute
from evaluation.importing.record import design_hash
from evaluation.models import AutomaticScore, Import, Prompt, Response, Study, Wave
from evaluation.storage.removal import Rows, among, described, remove, values
from evaluation.studies.preregistration import guarding_plan
from evaluation.waves.assessment import assess_study
from ratings.assignment.assigning import seat_panel
from ratings.models import Consensus, Rating, Task

_TO_WAVE = {
    Wave: "pk",
    Rating: "task__wave",
    Consensus: "response__wave",
    AutomaticScore: "response__wave",
}
_VOID_INSTEAD = "To take a wave out of the results, use void_wave."


def plan_undo(study: Study, amend: str = "") -> Change:
    if (record := study.imports.order_by("pk").last()) is None:
        raise UserError(f"{study} has no recorded import to take back. {_VOID_INSTEAD}")
    what = f"the import of {record.source} on {minute(record.created_at)} UTC"
    # What a study file has set since then is no longer the import's to take back.
    reloaded = design_hash(study) != record.design_hash
    fills: Fills = [
        (apps.get_model(table), old, ids)
        for table, own in record.filled.items()
        for old, ids in own
        if not (reloaded and apps.get_model(table) in (Study, Prompt))
    ]
    added = added_rows(record)
    rows = rows_to_remove(record, added, fills)
    filled: Rows = defaultdict(set)
    for table, _, ids in fills:
        filled[table].update(ids)
    closed = _closed_waves(study, rows, filled, what, amend)
    if work := described(later_work(rows, added)):
        raise UserError(f"Later work rests on {what}, so it stays: {listed(work)}. {_VOID_INSTEAD}")
    add_unused_names(study, rows, added, reloaded=reloaded)

    def make() -> None:
        if rows[Study]:
            remove(rows)
            return
        with guarding_plan(study.name, amend):
            _take_back(study, rows, fills)
        if closed:
            line = f"The import of {record.source} was taken back from {closed}"
            study.amendments.create(reason=amend.strip(), changes=[line])

    preview = [f"This takes back {what}."]
    preview += [f"It deletes the study {study}, which it created."] * bool(rows[Study])
    removed, restored = described(rows, Import, Study), described(filled)
    for title, lines in (("It removes:", removed), ("It empties what it filled in, in:", restored)):
        if lines:
            preview += [title, *(f"  {line}" for line in lines)]
    preview += ["The prompts and settings stay, since they were loaded again later."] * reloaded
    preview += [f"It changes {closed}, and is recorded as an amendment."] * bool(closed)
    return Change(preview, make, f"Took back {what}.")


def _closed_waves(study: Study, rows: Rows, filled: Rows, what: str, amend: str) -> str:
    """Those that it changes. Their responses and ratings stay, and the rest needs an amendment."""
    frozen = study.waves.exclude(frozen_at=None).order_by("number")
    if not frozen:
        return ""
    touched, rated = set[int](), set[int]()
    for part in (rows, filled):
        for table, ids in part.items():
            if field := _TO_WAVE.get(table, "wave" if hasattr(table, "wave_id") else ""):
                waves = values(table, ids, field)
                touched |= waves
                if part is rows and table in (Wave, Response, Task, Rating, Consensus):
                    rated |= waves
    kept = [wave for wave in frozen if wave.pk in rated]
    if void := [wave for wave in kept if wave.voided_at]:
        raise UserError(
            f"Rows of {what} stay on record in {comma_list(void)}, where they count for nothing. "
            "So neither it nor an earlier import can be taken back. To take out another wave, "
            "void that too."
        )
    if kept:
        raise UserError(
            f"A wave that is closed to ratings rests on {what}, so it stays: {comma_list(kept)}. "
            f"{_VOID_INSTEAD}"
        )
    closed = ", ".join(str(wave) for wave in frozen if wave.pk in touched)
    if closed and not amend.strip():
        raise UserError(
            f"Taking back {what} changes what is closed: {closed}. "
            'Add --amend "REASON" to record it as an amendment.'
        )
    return closed


def _take_back(study: Study, rows: Rows, fills: Fills) -> None:
    forget_results(study, values(Wave, rows[Wave], "number"))
    revised = values(Rating, rows[Rating], "task") - rows[Task]
    remove(rows)
    for tasks in among(Task, revised):
        tasks.update(revision=F("revision") - 1)
        tasks.filter(revision=0).update(state=Task.State.OPEN)
        tasks.filter(revision=0, seat=None).update(state=Task.State.WITHDRAWN)
    for table, old, ids in fills:
        for part in among(table, ids):
            part.update(**old)
    if study.raters.filter(simulated=True).exists():
        Study.objects.filter(pk=study.pk).update(simulated=True)
    study = Study.objects.get(pk=study.pk)
    if study.raters.panel().exists():
        seat_panel(study)
    if any(table is Prompt for table, *_ in fills):  # a reference or a check is gone
        transaction.on_commit(lambda: assess_study(study))
