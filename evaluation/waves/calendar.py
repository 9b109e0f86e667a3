"""Which wave a moment belongs to. Periods begin at midnight UTC."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta

from django.db.models import Exists, Max, OuterRef, Q

from evaluation.common.wave_names import Period
from evaluation.models import Response, Study, Wave

DAY = timedelta(days=1)
# A cron line in local time moves by an hour twice a year, and may then cross midnight UTC.
LEEWAY = timedelta(minutes=90)


@dataclass(frozen=True)
class Calendar:
    """Equal periods from `start`, which begins wave `first`. `earlier` are of another schedule."""

    start: datetime
    cadence: timedelta
    window: timedelta
    first: int = 1
    earlier: Mapping[int, Period] = field(default_factory=dict)

    def week_at(self, moment: datetime) -> int:
        """Below 1 before the study starts."""
        if moment < self.start and self.earlier:
            begun = (week for week in self.earlier if self.start_of(week) <= moment)
            return max(begun, default=0)
        return (moment - self.start) // self.cadence + self.first

    def week_of_run(self, now: datetime, before: Wave) -> int:
        """A run in step with the one `before` keeps its turn, on either side of midnight."""
        steps = round((now - before.started_at) / self.cadence)
        in_step = abs(now - before.started_at - steps * self.cadence) <= LEEWAY
        turn = before.number + steps
        earliest = self.week_at(now - LEEWAY if steps else now)
        if in_step and earliest <= turn <= self.week_at(now + LEEWAY):
            return turn
        return self.week_at(now)

    def start_of(self, week: int) -> datetime:
        if week in self.earlier:
            return _midnight(self.earlier[week].first_day)
        return self.start + (week - self.first) * self.cadence

    def period(self, week: int) -> Period | None:
        """None for a wave that an earlier schedule missed."""
        if self.earlier and week < self.first:
            return self.earlier.get(week)
        return Period(self.start_of(week).date(), self.start_of(week + 1).date() - DAY)

    def window_end(self, week: int, started: datetime) -> datetime:
        """A wave on time stops with its period, so that no answer is filed far outside it."""
        period = self.period(week)
        if period and self.week_at(started - LEEWAY) <= week <= self.week_at(started + LEEWAY):
            end = max(_midnight(period.last_day + DAY), started + LEEWAY)
            return min(started + self.window, end)
        return started + self.window


def study_calendar(study: Study, now: datetime) -> Calendar:
    """It goes on from the last wave that has dates and an answer."""
    schedule, today = study.design.schedule, now.astimezone(UTC).date()
    cadence, window = DAY * schedule.cadence_days, timedelta(hours=schedule.window_hours)
    waves = study.waves.weekly()
    answers = Response.objects.filter(wave=OuterRef("pk"), status=Response.Status.DONE)
    kept = waves.filter(Q(imported=True) | Exists(answers)).exclude(first_day=None)
    periods = {week: Period(*days) for week, *days in kept.values_list("number", *Period._fields)}
    if not (last := kept.last()):
        if schedule.start_date:
            return Calendar(_midnight(schedule.start_date), cadence, window)
        imported = waves.filter(imported=True).aggregate(last=Max("number"))["last"] or 0
        return Calendar(_midnight(today) - imported * cadence, cadence, window)

    latest = periods[last.number]
    postponed = schedule.start_date is not None and schedule.start_date > latest.first_day
    scheduled = schedule.start_date or waves.filter(imported=False).exists()
    if (last.imported and not scheduled) or postponed or latest.days != cadence.days:
        # The first run under the new schedule starts it, but no two waves share a day.
        collected = last.started_at.astimezone(UTC).date()
        free = min(max(latest.first_day + cadence, collected + DAY), latest.last_day + DAY)
        day = max(free, today, schedule.start_date or today)
        return Calendar(_midnight(day), cadence, window, last.number + 1, periods)

    origin = latest.first_day - (last.number - 1) * cadence
    if schedule.start_date and schedule.start_date < origin and _kept_its_cadence(study, periods):
        return Calendar(_midnight(schedule.start_date), cadence, window)
    steady = Calendar(_midnight(origin), cadence, window)
    first = min(week for week, period in periods.items() if period == steady.period(week))
    earlier = {week: period for week, period in periods.items() if week < first}
    return Calendar(steady.start_of(first), cadence, window, first, earlier) if earlier else steady


def _kept_its_cadence(study: Study, periods: Mapping[int, Period]) -> bool:
    """Only then does counting from the start date give the waves their numbers."""
    changes = study.amendments.values_list("changes", flat=True)
    amended = any("cadence_days" in line for lines in changes for line in lines)
    return not amended and len({period.days for period in periods.values()}) == 1


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)
