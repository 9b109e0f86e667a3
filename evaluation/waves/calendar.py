"""Which week a moment belongs to. Periods begin at midnight UTC."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta

from django.db.models import Max

from evaluation.common.wave_names import Period
from evaluation.models import Response, Study


@dataclass(frozen=True)
class Calendar:
    start: datetime
    cadence: timedelta
    window: timedelta

    def week_at(self, moment: datetime) -> int:
        """Below 1 before the study starts."""
        return (moment - self.start) // self.cadence + 1

    def start_of(self, week: int) -> datetime:
        return self.start + (week - 1) * self.cadence

    def period(self, week: int) -> Period:
        return Period(self.start_of(week).date(), self.start_of(week + 1).date() - timedelta(1))

    def window_end(self, week: int, started: datetime) -> datetime:
        """A wave in its own week stops with that week, so that no answer is filed late."""
        if self.week_at(started) != week:
            return started + self.window
        return min(started + self.window, self.start_of(week + 1))


def study_calendar(study: Study, now: datetime) -> Calendar:
    """Without a start date, the first wave that got an answer sets the calendar."""
    schedule = study.design.schedule
    cadence = timedelta(days=schedule.cadence_days)
    waves = study.waves.weekly()
    answered = waves.filter(imported=False, responses__status=Response.Status.DONE)
    if schedule.start_date:
        day, week = schedule.start_date, 1
    elif first := answered.order_by("started_at").first():
        day, week = first.started_at.astimezone(UTC).date(), first.number
    else:  # imported weeks have no dates, so collecting goes on from the last of them
        last = waves.filter(imported=True).aggregate(last=Max("number"))["last"]
        day, week = now.astimezone(UTC).date(), (last or 0) + 1
    start = datetime.combine(day, time(), UTC) - (week - 1) * cadence
    return Calendar(start, cadence, timedelta(hours=schedule.window_hours))
