"""Moving calibration on: assigning raters to rounds, and ending the rounds that they finish."""

from dataclasses import asdict

from django.db import transaction
from django.utils import timezone

from evaluation.models import Study, Wave
from evaluation.waves.pilot import next_pilot
from ratings.calibration.clearance import (
    Clearance,
    Outcome,
    Purpose,
    clearance,
    open_set,
    rounds_of,
)
from ratings.calibration.verdicts import judge
from ratings.models import CalibrationRound, Consensus, Rater, Task
from ratings.tasks.queue import put_first

SMALLEST_PANEL = 2  # α needs two raters, however many seats a response has


@transaction.atomic
def advance_calibration(study: Study) -> None:
    """Do all that the panel and its scores now allow. `seat_panel` calls it, with the lock."""
    if not rounds_of(study).exists():
        return
    for round_ in rounds_of(study).filter(outcome=Outcome.OPEN, newcomer__participant=None):
        _advance(round_, clearance(study))
    current = open_set(study)
    if current is None or current.purpose != Purpose.PANEL:
        for rater in clearance(study).waiting:
            _offer_check(study, rater)


def has_passed_set(study: Study) -> bool:
    return rounds_of(study).filter(newcomer=None, outcome=Outcome.PASSED).exists()


def screen(rater: Rater) -> str:
    """Start, resume or judge a recruited rater's one check, and return its outcome."""
    if not rater.checks.exists():
        _offer_check(rater.study, rater)
    check = rater.checks.get()
    if check.outcome == Outcome.OPEN:
        _advance(check, Clearance(cleared=[], waiting=[rater]))
    return check.outcome


def ends_a_set(task: Task) -> bool:
    """Whether its rater now has nothing left in a round, so that the round may be over."""
    if task.wave.kind != Wave.Kind.PILOT:
        return False
    return not task.wave.tasks.filter(rater=task.rater_id, state=Task.State.OPEN).exists()


def _participants(round_: CalibrationRound, raters: Clearance) -> list[Rater]:
    """Who has to score this round."""
    if round_.purpose == Purpose.CHECK:
        return [rater for rater in raters.waiting if rater == round_.newcomer]
    return raters.cleared if round_.purpose == Purpose.REFERENCE else raters.waiting


def _advance(round_: CalibrationRound, raters: Clearance) -> None:
    wave, seated = round_.wave, _participants(round_, raters)
    unrated = wave.tasks.filter(state=Task.State.OPEN)
    unrated.exclude(rater__in=seated).update(state=Task.State.WITHDRAWN)
    everyone_cleared = raters.cleared and not raters.waiting
    if everyone_cleared or (not seated and round_.purpose != Purpose.PANEL):
        _end(round_, Outcome.DROPPED)
        return
    if wave.rating_opened_at is None:
        return
    # A meeting that opens early freezes the round, which is then judged as it stands.
    if wave.frozen_at is None:
        _seat(round_, seated)
        too_few = round_.purpose == Purpose.PANEL and len(seated) < SMALLEST_PANEL
        if too_few or unrated.exists():
            return
    verdict = judge(round_, seated)
    round_.agreement = asdict(verdict.agreement)
    round_.raters.set(verdict.raters)
    _end(round_, Outcome.PASSED if verdict.passed else Outcome.FAILED)


def _seat(round_: CalibrationRound, raters: list[Rater]) -> None:
    """Everyone scores the whole set, whatever the weekly design."""
    tasks = round_.wave.tasks.filter(rater__in=raters)
    tasks.filter(state=Task.State.WITHDRAWN).update(state=Task.State.OPEN, shown_at=None)
    held = set(tasks.values_list("rater", "response"))
    Task.objects.bulk_create(
        Task(wave=round_.wave, response_id=response, rater=rater)
        for response in round_.source.responses.rateable().values_list("pk", flat=True)
        for rater in raters
        if (rater.pk, response) not in held
    )
    put_first(tasks)  # someone waits for this round before they can rate at all


def _end(round_: CalibrationRound, outcome: Outcome) -> None:
    """The scores freeze, but the wave stays unclosed, so that a meeting can still discuss it."""
    round_.outcome = outcome
    round_.save()
    Wave.objects.filter(pk=round_.wave_id, frozen_at=None).update(frozen_at=timezone.now())


def _offer_check(study: Study, rater: Rater) -> None:
    if rater.checks.filter(outcome=Outcome.OPEN).exists():
        return
    if source := _unseen_set(study, rater):
        wave = next_pilot(study)
        wave.rating_opened_at = timezone.now()
        wave.save()
        check = CalibrationRound.objects.create(
            wave=wave, purpose=Purpose.CHECK, source=source, newcomer=rater
        )
        _seat(check, [rater])


def _unseen_set(study: Study, rater: Rater) -> Wave | None:
    """A set with a consensus to trust: one that passed, else one that a meeting settled."""
    sets = rounds_of(study).filter(newcomer=None)
    passed = list(sets.filter(outcome=Outcome.PASSED))
    if not passed:
        return None
    discussed = Consensus.objects.values("response__wave")
    settled = sets.filter(outcome=Outcome.FAILED, wave__in=discussed)
    answered = rater.tasks.filter(revision__gt=0).values("wave")
    taken = rounds_of(study).filter(wave__in=answered).exclude(outcome=Outcome.DROPPED)
    seen = set(taken.values_list("source", flat=True))
    return next((each.wave for each in [*passed, *settled] if each.wave_id not in seen), None)
