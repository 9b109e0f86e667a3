"""A participant's way from screening, through their batch, to the end page."""

from django.db import transaction
from django.urls import reverse

from evaluation.models import Study
from ratings.calibration.clearance import Outcome
from ratings.calibration.rounds import screen
from ratings.models import Participant, Rater, Recruitment
from ratings.pairs.pool import available_to
from ratings.recruiting.batches import hand_out
from ratings.recruiting.checks import apply_rule
from ratings.recruiting.leaving import State, set_state, take_out
from ratings.tasks.queue import has_tasks


@transaction.atomic
def move_on(participant: Participant) -> None:
    """Take each step that is due. Safe to repeat; call it outside a rating's transaction."""
    _lock(participant)
    if participant.state == State.SCREENING:
        outcome = screen(participant.rater)
        if outcome == Outcome.PASSED:
            start_batch(participant)
        elif outcome == Outcome.FAILED:
            set_state(participant, State.SCREENED_OUT)
    if participant.state == State.WORKING and not _has_more(participant.rater):
        if apply_rule(participant):
            take_out(participant, State.LEFT_OUT)
        else:
            set_state(participant, State.FINISHED)


def move_on_if_recruited(rater: Rater) -> bool:
    """For a rater who has just run out of work. True if they may have some again."""
    participant = getattr(rater, "participant", None)
    if participant is None:
        return False
    move_on(participant)
    return participant.state in Participant.AT_WORK


def start_batch(participant: Participant) -> None:
    set_state(participant, State.WORKING)
    if participant.recruitment.work == Recruitment.Work.RATINGS:
        hand_out(participant)


@transaction.atomic
def come_back(participant: Participant) -> None:
    """Let someone whose seats were returned do the rest of their batch, while the link lasts."""
    _lock(participant)
    if participant.state != State.ABANDONED or participant.recruitment.has_ended:
        return
    if participant.rater.checks.filter(outcome=Outcome.OPEN).exists():
        set_state(participant, State.SCREENING)
    else:
        start_batch(participant)
    move_on(participant)


def work_page(participant: Participant) -> str:
    on_pairs = participant.recruitment.work == Recruitment.Work.PAIRS
    screened = participant.state != State.SCREENING
    return reverse("ratings:pairs" if on_pairs and screened else "ratings:rate")


def _has_more(rater: Rater) -> bool:
    return has_tasks(rater) or available_to(rater).exists()


def _lock(participant: Participant) -> None:
    Study.objects.select_for_update().get(pk=participant.rater.study_id)
    participant.refresh_from_db(fields=["state", "state_since"])
