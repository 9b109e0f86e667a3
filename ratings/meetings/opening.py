"""Opening a meeting: the freeze and the agenda."""

import secrets

from django.db import transaction
from django.utils import timezone

from evaluation.common.errors import UserError
from evaluation.common.text import comma_list, counted
from evaluation.models import Wave
from evaluation.studies.advice import Advice, by_command, terminal_only
from evaluation.studies.command_line import command_line
from ratings.agreement.divergence import least_range, score_ranges
from ratings.assignment.assigning import seat_panel
from ratings.closing.gates import Finding, findings
from ratings.closing.wave_facts import wave_facts
from ratings.meetings.agenda import attendees, move_on, publish
from ratings.models import Meeting, MeetingItem, Rater, Waiver


@transaction.atomic
def open_meeting(
    wave: Wave, *, divergence: int | None = None, facilitator: str = "", unrated_reason: str = ""
) -> Meeting:
    """Freeze the ratings of a weekly or pilot wave, and open its meeting or resume it.

    `divergence` lowers the study's least range, and `facilitator` names a rater. Unrated tasks
    are refused without an `unrated_reason`. After a UserError nothing has changed.
    """
    # One lock from the checks to the freeze: a rating is either on the agenda or refused.
    wave = Wave.objects.select_for_update().get(pk=wave.pk)
    rules = wave.study.design.rating
    if wave.closed_at and wave.kind == Wave.Kind.WEEKLY:
        raise UserError(f"{wave.title} is closed, so it can have no meeting.")
    if divergence is not None and not 1 <= divergence <= rules.divergence:
        raise UserError(
            f"--range can only lower the study's rating.divergence, which is {rules.divergence}. "
            "Give a whole number from 1 up to that."
        )
    meeting = Meeting.objects.select_for_update().filter(wave=wave).first()
    if meeting is None:
        _freeze(wave, unrated_reason)
        meeting = Meeting.objects.create(
            wave=wave, criterion=rules.primary_criterion, least_range=rules.divergence
        )
    _extend_agenda(meeting, min(divergence or meeting.least_range, meeting.least_range))
    if facilitator:
        meeting.facilitator = _find_attendee(meeting, facilitator)
    move_on(meeting)
    publish(meeting)
    return meeting


def _freeze(wave: Wave, unrated_reason: str) -> None:
    if unrated := unrated_findings(wave):
        if not unrated_reason:
            raise UserError(_refusal(wave, unrated))
        Waiver.objects.update_or_create(
            wave=wave, kind=Waiver.Check.UNRATED, defaults={"reason": unrated_reason}
        )
    wave.frozen_at = wave.frozen_at or timezone.now()
    wave.save(update_fields=["frozen_at"])
    if wave.kind == Wave.Kind.PILOT:
        seat_panel(wave.study)  # judges a round that this freeze cut short


def unrated_findings(wave: Wave) -> list[Finding]:
    """What the freeze would cut off."""
    facts = wave_facts(wave)
    if wave.kind == Wave.Kind.PILOT:  # a pilot has no fixed number of seats
        return [
            Finding(
                f"{rater.name} has {counted(rater.waiting, 'task')} left.", "Ask them to finish."
            )
            for rater in facts.raters
            if rater.waiting
        ]
    return [found for found in findings(facts) if found.check == Waiver.Check.UNRATED]


def _refusal(wave: Wave, unrated: list[Finding]) -> Advice:
    which = "--week" if wave.kind == Wave.Kind.WEEKLY else "--pilot"
    waiver = ("--waive", "unrated", "--reason", "TEXT")
    return Advice(
        f"A meeting freezes the ratings, and {wave} is not fully rated. Nothing was changed.\n",
        *(finding.listed for finding in unrated),
        "To meet without those ratings, record why",
        by_command("open_meeting", wave.study, which, wave.number, *waiver, words=": "),
        ".",
    )


def _extend_agenda(meeting: Meeting, wanted: int) -> None:
    ranges = score_ranges(meeting.wave, meeting.criterion)
    if not any(ranges.values()):
        raise UserError(
            Advice(
                f"No two scores for {meeting.criterion} differ on any response of {meeting.wave}, "
                "so there is nothing to discuss.",
                terminal_only(f" See {command_line('wave_status', meeting.wave.study)}."),
            )
        )
    meeting.least_range = least_range(ranges, wanted)
    listed = set(meeting.items.values_list("response", flat=True))
    new = [pk for pk, width in ranges.items() if width >= meeting.least_range and pk not in listed]
    # Ties fall at random: in the order of storage they would come model by model.
    new.sort(key=lambda pk: (-ranges[pk], secrets.randbits(62)))
    MeetingItem.objects.bulk_create(
        MeetingItem(meeting=meeting, response_id=pk, place=place)
        for place, pk in enumerate(new, len(listed) + 1)
    )


def _find_attendee(meeting: Meeting, name: str) -> Rater:
    panel = list(attendees(meeting))
    for label in ("name", "pseudonym"):
        for rater in panel:
            if getattr(rater, label).casefold() == name.strip().casefold():
                return rater
    known = comma_list(rater.name for rater in panel)
    raise UserError(f"--facilitator: {name!r} is not a rater in this meeting. Its raters: {known}.")
