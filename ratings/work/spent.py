"""How much each rater has worked, and what that comes to at an hourly rate."""

from dataclasses import dataclass
from decimal import ROUND_CEILING, Decimal

from django.db.models import Avg, Count

from evaluation.models import Study
from ratings.models import Preference, Rater, Rating
from ratings.tasks.progress import BREAK_SECONDS

ASSUMED_SECONDS = 60.0
MIN_TIMED = 20


@dataclass
class Work:
    """Of ratings, calibration, checks and pairs alike, whether they count in a result or not."""

    rater: Rater
    tasks: int = 0
    pairs: int = 0  # the tasks that were side by side
    untimed: int = 0  # the tasks that have no time, such as imported ones
    seconds: float = 0

    def pay(self, hourly_rate: float) -> Decimal:
        """Rounded up to the cent."""
        exact = Decimal(f"{self.seconds:.3f}") * Decimal(str(hourly_rate)) / 3600
        return exact.quantize(Decimal("0.01"), ROUND_CEILING)


def work_of(study: Study) -> list[Work]:
    """A task counts once, with the time from showing it to its first save, up to a break."""
    raters = study.raters.select_related("participant").order_by("number")
    work = {rater.pk: Work(rater) for rater in raters}
    for saves in (Rating, Preference):
        first = saves.objects.filter(task__rater__study=study, revision=1)
        for rater, seconds in first.values_list("task__rater", "seconds").iterator():
            if own := work.get(rater):
                own.tasks += 1
                own.pairs += saves is Preference
                own.untimed += seconds is None
                own.seconds += min(seconds or 0, BREAK_SECONDS)
    return list(work.values())


def timed_seconds(study: Study) -> float | None:
    """The mean time that a rating took, breaks aside."""
    timed = Rating.objects.filter(task__wave__study=study, seconds__lte=BREAK_SECONDS)
    found = timed.aggregate(mean=Avg("seconds"), ratings=Count("pk"))
    return float(found["mean"]) if found["ratings"] >= MIN_TIMED else None
