"""What participants do in a meeting. Each action names its item, and is safe to repeat."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction

from evaluation.common.text import counted
from ratings.meetings.agenda import attendees, consensuses, move_on, publish
from ratings.models import Consensus, Meeting, MeetingItem, Proposal, Rater

QUORUM = 2  # one rater's opinion is no consensus


class OutOfTurnError(Exception):
    """The meeting is not as the page showed it. The message is for the participant."""


def propose(meeting: Meeting, item_id: UUID, rater: Rater, score: int) -> None:
    """Back a score. To agree is to back the same one as the others."""
    with _changing(meeting) as locked:
        item = _item_under_discussion(locked, item_id)
        Proposal.objects.update_or_create(item=item, rater=rater, defaults={"score": score})


def clear_proposals(meeting: Meeting, item_id: UUID) -> None:
    """Ask afresh, so that a rater who has left cannot hold up the rest."""
    with _changing(meeting) as locked:
        _item_under_discussion(locked, item_id).proposals.all().delete()


def record(meeting: Meeting, item_id: UUID, score: int, note: str) -> None:
    """Store the score that all back, with its note, and move everyone on."""
    with _changing(meeting) as locked:
        same = {"response__meeting_item__public_id": item_id, "score": score, "note": note}
        if consensuses(locked).filter(**same).exists():
            return
        item = _item_under_discussion(locked, item_id)
        backed = backed_scores(locked, item)
        if obstacle := obstacle_to_consensus(list(backed.values()), attendees(locked).count()):
            raise OutOfTurnError(obstacle)
        if backed and score not in backed.values():
            raise OutOfTurnError("The raters now back another score. Nothing was recorded.")
        item.proposals.exclude(rater__in=backed).delete()
        Consensus.objects.create(
            response_id=item.response_id, criterion=locked.criterion, score=score, note=note
        )
        move_on(locked)


def move(meeting: Meeting, item_id: UUID, place: int) -> None:
    """Take everyone from this item to the one at `place`."""
    with _changing(meeting) as locked:
        if locked.place == place:
            return
        _item_on_screen(locked, item_id)
        if not locked.items.filter(place=place).exists():
            raise OutOfTurnError("The agenda has no such item.")
        locked.place = place


def backed_scores(meeting: Meeting, item: MeetingItem) -> dict[int, int]:
    """By rater id. A revoked rater has no say."""
    return dict(item.proposals.filter(rater__in=attendees(meeting)).values_list("rater", "score"))


def obstacle_to_consensus(backed: list[int], panel_size: int) -> str:
    """Why no score can be recorded yet, or nothing."""
    if len(set(backed)) > 1:
        return "The proposals differ. Talk it over until all back one score."
    if (short := min(QUORUM, panel_size) - len(backed)) > 0:
        more = "more rater" if backed else "rater"
        return f"Waiting for at least {counted(short, more)} to back a score."
    return ""


@contextmanager
def _changing(meeting: Meeting) -> Iterator[Meeting]:
    with transaction.atomic():
        locked = Meeting.objects.select_for_update().get(pk=meeting.pk)
        yield locked
        publish(locked)


def _item_on_screen(meeting: Meeting, item_id: UUID) -> MeetingItem:
    if meeting.ended_at:
        raise OutOfTurnError("The meeting has ended. Nothing was changed.")
    if item := meeting.items.filter(public_id=item_id, place=meeting.place).first():
        return item
    raise OutOfTurnError("The meeting had moved to another item. Nothing was changed.")


def _item_under_discussion(meeting: Meeting, item_id: UUID) -> MeetingItem:
    if consensuses(meeting).filter(response__meeting_item__public_id=item_id).exists():
        raise OutOfTurnError("That item already has its consensus. Nothing was changed.")
    return _item_on_screen(meeting, item_id)
