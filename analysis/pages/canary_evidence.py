"""The canary's part in a study's page: a finding and a lane of the timeline for each model."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from analysis.canary.history import Standing
from analysis.charts.timeline import Lane, Mark
from analysis.pages.cards import Finding
from evaluation.models import Wave

CANARY = "Canary"


def canary_finding(standing: Standing) -> Finding:
    verdict = standing.verdict
    is_past = standing.changes and standing.status != "changed"
    since = f"Its latest run: {standing.sentence}" if is_past else ""
    return Finding(standing.model, CANARY, verdict["status"], verdict["sentence"], since)


class Clock:
    """Places a time on the axis of the waves. Without any wave, that axis counts from `start`."""

    def __init__(self, waves: Sequence[Wave], cadence_days: int, start: datetime) -> None:
        self.starts = sorted((wave.number, _start(wave)) for wave in waves) or [(1, start)]
        self.period = timedelta(days=cadence_days)

    def place(self, time: datetime) -> float:
        """After the last wave that had started by then, and before the next."""
        number, start = max((s for s in self.starts if s[1] <= time), default=self.starts[0])
        following = (later for later, _ in self.starts if later > number)
        return min([number + (time - start) / self.period, *following])

    def date(self, place: int) -> str:
        number, start = self.starts[0]
        day = start + (place - number) * self.period
        return f"{day.day} {day:%b}"


def _start(wave: Wave) -> datetime:
    if wave.imported and wave.first_day:  # its `started_at` is the time of the import
        return datetime.combine(wave.first_day, datetime.min.time(), UTC)
    return wave.started_at


def canary_lane(standing: Standing, clock: Clock) -> Lane:
    marks = [Mark(clock.place(c.began_at), "changed", c.sentence) for c in standing.changes]
    watched = [clock.place(standing.first_at), clock.place(standing.checked_at)]
    return Lane(standing.model, CANARY, watched, marks)
