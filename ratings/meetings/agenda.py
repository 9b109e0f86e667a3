"""Who attends a meeting, what it has settled, and how it moves on."""

from django.db.models import F, QuerySet
from django.utils import timezone

from evaluation.models import Study, Wave
from ratings.calibration.clearance import is_required, may_rate
from ratings.models import Consensus, Meeting, MeetingItem, Rater, Task


def attendees(meeting: Meeting) -> QuerySet[Rater]:
    """The raters who may take part."""
    wave = meeting.wave
    panel = Rater.objects.panel().filter(study=wave.study_id)
    if wave.kind == Wave.Kind.PILOT:
        # A late joiner is tested against this meeting's scores, and so must not see them.
        rated = wave.tasks.filter(state=Task.State.RATED).values("rater")
        panel = panel.filter(pk__in=rated, joined_at__lte=meeting.opened_at)
    elif is_required(wave.study):
        # Whoever may not yet score a response has no say in its consensus either.
        panel = panel.filter(pk__in=[rater.pk for rater in may_rate(wave.study, panel)])
    return panel.order_by("number")


def consensuses(meeting: Meeting) -> QuerySet[Consensus]:
    return Consensus.objects.filter(
        response__meeting_item__meeting=meeting, criterion=meeting.criterion
    )


def unsettled(meeting: Meeting) -> QuerySet[MeetingItem]:
    settled = consensuses(meeting).values("response")
    return meeting.items.exclude(response__in=settled).order_by("place")


def move_on(meeting: Meeting) -> None:
    """Stay on an unsettled item, else go to the next one, else end. The caller saves."""
    left = unsettled(meeting)
    if item := left.filter(place__gte=meeting.place).first() or left.first():
        meeting.place, meeting.ended_at = item.place, None
    else:
        meeting.ended_at = meeting.ended_at or timezone.now()


def publish(meeting: Meeting) -> None:
    """Save a locked meeting under a new version, so that every page fetches it again."""
    meeting.version += 1
    meeting.save()


def refresh_meetings(study: Study) -> None:
    """Have every page fetch its meeting again, after a change in who attends."""
    Meeting.objects.filter(wave__study=study, ended_at=None).update(version=F("version") + 1)


def end_meeting(wave: Wave) -> None:
    """End the wave's meeting, if one is in session. What it has agreed stays."""
    in_session = Meeting.objects.filter(wave=wave, ended_at=None)
    in_session.update(ended_at=timezone.now(), version=F("version") + 1)
