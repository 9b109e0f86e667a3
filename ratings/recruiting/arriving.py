"""Admitting a person who has consented, within the link's places."""

import hashlib
import secrets
from dataclasses import dataclass
from typing import Literal

from django.db import transaction
from django.utils.crypto import salted_hmac

from evaluation.models import Study
from ratings.access.accounts import account_of
from ratings.assignment.panel import enrol
from ratings.calibration.rounds import has_passed_set
from ratings.models import Participant, Recruitment
from ratings.recruiting.batches import has_work
from ratings.recruiting.leaving import State, participants_of, release_abandoned
from ratings.recruiting.progress import move_on, start_batch

GENERAL_NOTICE = (
    "You will read answers written by AI models and judge them. Some may be wrong or upsetting, "
    "and you can pass on any. Your judgments, comments and times are stored for research, with "
    "your id from the recruiting service. Taking part is voluntary, and you can withdraw at any "
    "time."
)
Reason = Literal["ended", "full", "no_work", "elsewhere", "on_panel", "bad_id", "took_part"]


class TurnedAwayError(Exception):
    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(frozen=True)
class Arrival:
    """The recruiting service's ids, and a secret that only the person's browser holds."""

    outside_id: str = ""
    outside_study: str = ""
    outside_session: str = ""
    browser: str = ""


def consent_text(study: Study) -> str:
    text = study.design.recruiting.consent
    return text if text.strip() else GENERAL_NOTICE


def consent_hash(study: Study) -> str:
    return hashlib.sha256(consent_text(study).encode()).hexdigest()


def require_room(recruitment: Recruitment) -> None:
    if recruitment.has_ended:
        raise TurnedAwayError("ended")
    if recruitment.participants.count() >= recruitment.places:
        raise TurnedAwayError("full")
    study = recruitment.study
    can_screen = not study.design.recruiting.screening or has_passed_set(study)
    if not (can_screen and has_work(recruitment)):
        raise TurnedAwayError("no_work")


def admit(recruitment: Recruitment, arrival: Arrival) -> Participant:
    """Give the person a place and their first tasks, or raise TurnedAwayError and store nothing."""
    release_abandoned(recruitment.study)
    with transaction.atomic():
        study = Study.objects.select_for_update().get(pk=recruitment.study_id)
        recruitment.refresh_from_db(fields=["ends_at"])
        browser = arrival.browser and _mark(arrival)
        # A double click drops the first reply, and the session with it.
        if browser and (same := recruitment.participants.filter(browser=browser).first()):
            return same
        namesakes = participants_of(study).filter(outside_id__iexact=arrival.outside_id)
        if arrival.outside_id and namesakes.exists():
            raise TurnedAwayError("elsewhere")  # an id is no secret, so it signs nobody in
        require_room(recruitment)
        rater = enrol(study, f"participant-{secrets.token_hex(6)}")
        account_of(rater)
        participant = recruitment.participants.create(
            rater=rater,
            outside_id=arrival.outside_id,
            outside_study=arrival.outside_study,
            outside_session=arrival.outside_session,
            browser=browser,
            consent_sha256=consent_hash(recruitment.study),
            state=State.SCREENING,
        )
        if not study.design.recruiting.screening:
            start_batch(participant)
        move_on(participant)
        return participant


def _mark(arrival: Arrival) -> str:
    said = f"{arrival.outside_id}:{arrival.browser}"
    return salted_hmac("driftline.recruiting", said, algorithm="sha256").hexdigest()
