"""All that a participant sees of a meeting. The dataclasses are the allow-list."""

from dataclasses import dataclass

from ratings.blinding import BlindResponse, blind_response
from ratings.meetings.actions import backed_scores, obstacle_to_consensus
from ratings.meetings.agenda import attendees, consensuses
from ratings.models import Meeting, MeetingItem, Rater, Rating
from ratings.tasks.notices import Notice


@dataclass(frozen=True)
class RaterScores:
    pseudonym: str
    you: bool
    rated: int | None
    backs: int | None


@dataclass(frozen=True)
class Outcome:
    score: int
    note: str


@dataclass(frozen=True)
class Item:
    id: str
    place: int
    shown: BlindResponse
    voices: list[RaterScores]
    obstacle: str  # why no consensus can be recorded yet
    outcome: Outcome | None


@dataclass(frozen=True)
class MeetingState:
    version: int
    criterion: str
    facilitating: bool
    proposing: bool
    agreed: list[int | None]  # the consensus at each place of the agenda
    item: Item | None  # None once ended: a response may come back as a bridge item


def meeting_state(meeting: Meeting, rater: Rater | None, *, facilitating: bool) -> MeetingState:
    """The same for a lead as for a rater, but for who "you" is and which controls show."""
    agreed = dict(consensuses(meeting).values_list("response", "score"))
    agenda = meeting.items.order_by("place").values_list("response", flat=True)
    return MeetingState(
        version=meeting.version,
        criterion=meeting.criterion,
        facilitating=facilitating,
        proposing=rater is not None,
        agreed=[agreed.get(response) for response in agenda],
        item=None if meeting.ended_at else _item(meeting, rater),
    )


def notice(rater: Rater) -> Notice | None:
    """Points a rater to the latest meeting in session that they may attend."""
    in_session = Meeting.objects.filter(wave__study=rater.study_id, ended_at=None)
    for meeting in in_session.select_related("wave").order_by("-opened_at"):
        if attendees(meeting).contains(rater):
            return Notice("Your panel has a meeting to agree on some scores.", meeting.path)
    return None


def _item(meeting: Meeting, viewer: Rater | None) -> Item:
    item = meeting.items.select_related("response__prompt").get(place=meeting.place)
    consensus = consensuses(meeting).filter(response=item.response_id).first()
    panel, backed = list(attendees(meeting)), backed_scores(meeting, item)
    rated = _independent_scores(meeting, item)
    return Item(
        id=str(item.public_id),
        place=item.place,
        shown=blind_response(item.response, meeting.wave.study),
        voices=[
            RaterScores(rater.pseudonym, rater == viewer, rated.get(rater), backed.get(rater.pk))
            for rater in sorted({*panel, *rated}, key=lambda rater: rater.number)
        ],
        obstacle=obstacle_to_consensus(list(backed.values()), len(panel)),
        outcome=Outcome(consensus.score, consensus.note) if consensus else None,
    )


def _independent_scores(meeting: Meeting, item: MeetingItem) -> dict[Rater, int | None]:
    own = Rating.objects.current().filter(task__wave=meeting.wave, task__response=item.response_id)
    return {
        rating.task.rater: rating.scores.get(meeting.criterion)
        for rating in own.select_related("task__rater")
    }
