"""How a participant's work ends. What they rated is kept, and their other seats are freed."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from evaluation.common.errors import UserError
from evaluation.models import Study
from ratings.access.accounts import revoke
from ratings.assignment import seats
from ratings.assignment.assigning import seat_panel
from ratings.calibration.clearance import clearance
from ratings.models import PairTask, Participant, Task
from ratings.recruiting.checks import apply_rule

State = Participant.State


def participants_of(study: Study) -> QuerySet[Participant]:
    return Participant.objects.filter(recruitment__study=study)


def set_state(participant: Participant, state: State) -> None:
    participant.state, participant.state_since = state, timezone.now()
    participant.save(update_fields=["state", "state_since"])


@transaction.atomic
def take_out(participant: Participant, state: State) -> None:
    """End a person's work under this state, and return their unrated seats to the pool."""
    study = Study.objects.select_for_update().get(pk=participant.rater.study_id)
    left_out = apply_rule(participant) and state != State.WITHDRAWN
    set_state(participant, State.LEFT_OUT if left_out else state)
    seats.withdraw(participant.rater.tasks.all())
    if state == State.WITHDRAWN:
        revoke(participant.rater)
    if clearance(study).cleared:
        seat_panel(study)


def release_abandoned(study: Study) -> None:
    """Take out those who have been shown nothing for `hold_minutes`."""
    since = timezone.now() - timedelta(minutes=study.design.recruiting.hold_minutes)
    shown = {"rater": OuterRef("rater"), "shown_at__gt": since}
    idle = participants_of(study).filter(
        ~Exists(Task.objects.filter(**shown)),
        ~Exists(PairTask.objects.filter(**shown)),
        state__in=Participant.AT_WORK,
        state_since__lte=since,
    )
    if idle.exists():
        with transaction.atomic():
            Study.objects.select_for_update().get(pk=study.pk)
            for participant in idle:
                take_out(participant, State.ABANDONED)


def find_participant(study: Study, outside_id: str) -> Participant:
    wanted = outside_id.strip()
    if wanted and wanted.isprintable():
        for participant in participants_of(study).filter(outside_id__iexact=wanted):
            return participant
    raise UserError(
        f"{study.name} has no participant with that id, or it was erased before. "
        "Copy the id from the recruiting service."
    )


@transaction.atomic
def erase(study: Study, outside_id: str) -> Participant:
    """Forget who a participant is, and end their access. Their ratings stay, under a pseudonym."""
    Study.objects.select_for_update().get(pk=study.pk)
    participant = find_participant(study, outside_id)
    if participant.state in (*Participant.AT_WORK, State.ABANDONED):
        take_out(participant, State.WITHDRAWN)
    revoke(participant.rater)
    participant.outside_id = participant.outside_study = participant.outside_session = ""
    participant.browser, participant.erased_at = "", timezone.now()
    participant.save()
    if user := participant.rater.user:  # they may have chosen a sign-in name
        user.username = participant.rater.name
        user.set_unusable_password()
        user.save()
    return participant
