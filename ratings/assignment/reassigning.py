"""Passing a rater's unrated tasks to others."""

from collections import Counter
from dataclasses import dataclass

from django.db import transaction

from evaluation.common.errors import UserError
from evaluation.models import Study, Wave
from evaluation.studies.advice import Advice, terminal_only
from ratings.assignment import seats
from ratings.assignment.assigning import open_waves, seat_panel, shuffle_queues, wave_panel
from ratings.models import Excusal, Handover, Rater, Task


@dataclass(frozen=True)
class Reassigned:
    week: int
    taken: int  # from the rater
    handed_over: int  # to the rater whom the lead named
    unplaced: int  # nobody else can take them


@transaction.atomic
def reassign(rater: Rater, *, to: Rater | None = None, week: int | None = None) -> list[Reassigned]:
    """Excuse a rater from the open waves, or from one. Their ratings stay.

    What `to` cannot take, since they have that response already, is spread over the others.
    """
    study = Study.objects.select_for_update().get(pk=rater.study_id)
    if to == rater:
        raise UserError(f"{rater.name} cannot take their own tasks. Name another rater, or none.")
    unrated = {wave: _unrated(wave, rater) for wave in _chosen_waves(study, week)}
    unrated = {wave: responses for wave, responses in unrated.items() if responses}
    before = {wave: _holders(wave) for wave in unrated}
    handed_over = {}
    for wave, responses in unrated.items():
        Excusal.objects.get_or_create(wave=wave, rater=rater)
        seats.withdraw(wave.tasks.filter(rater=rater))
        handed_over[wave] = _hand_over(wave, responses, to) if to else 0
    seat_panel(study)
    if to:
        shuffle_queues(study, {to.pk})
    return [
        Reassigned(
            wave.number, len(responses), handed_over[wave], (before[wave] - _holders(wave)).total()
        )
        for wave, responses in unrated.items()
    ]


@transaction.atomic
def take_back(rater: Rater, *, week: int | None = None) -> list[int]:
    """Let an excused rater share the unseen seats again. Returns the weeks concerned."""
    excusals = rater.excusals.filter(wave__in=_chosen_waves(rater.study, week))
    weeks = sorted(excusals.values_list("wave__number", flat=True))
    left = rater.tasks.filter(wave__number__in=weeks, state=Task.State.WITHDRAWN)
    Handover.objects.filter(
        task__wave__in=excusals.values("wave"), task__response__in=left.values("response")
    ).delete()
    excusals.delete()
    seat_panel(rater.study)
    return weeks


def _chosen_waves(study: Study, week: int | None) -> list[Wave]:
    waves = list(open_waves(study))
    if chosen := [wave for wave in waves if week in (None, wave.number)]:
        return chosen
    if not waves:
        raise UserError(f"No wave of {study.name} is open for rating, so no task can move.")
    weeks = ", ".join(str(wave.number) for wave in waves)
    raise UserError(
        Advice(
            f"{study.wave_names.title(week or 0)} is not open for rating.",
            terminal_only(f" Give --week one of: {weeks}."),
        )
    )


def _unrated(wave: Wave, rater: Rater) -> set[int]:
    tasks = wave.tasks.filter(rater=rater, state=Task.State.OPEN)
    return set(tasks.values_list("response", flat=True))


def _holders(wave: Wave) -> Counter[int]:
    held = wave.tasks.filter(state__in=[Task.State.OPEN, Task.State.RATED])
    return Counter(held.values_list("response", flat=True))


def _hand_over(wave: Wave, responses: set[int], to: Rater) -> int:
    if to.pk not in wave_panel(wave):
        raise UserError(
            f"{to.name} cannot take tasks in {wave}: that needs a rater who is invited, "
            "calibrated and not excused from it. Name another, or none."
        )
    doubles = seats.queued_elsewhere(wave).filter(rater=to).values_list("response", flat=True)
    tasks = seats.add_tasks(wave, {response: {to.pk} for response in responses - set(doubles)})
    return len(Handover.objects.bulk_create(Handover(task_id=task.pk) for task in tasks))
