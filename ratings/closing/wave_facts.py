"""What a wave holds at this moment: responses, seats, each rater's progress, and α."""

from collections import Counter
from dataclasses import asdict, dataclass

from django.db.models import Count, Q, QuerySet

from evaluation.models import Response, Wave
from ratings.agreement.alpha import Agreement, alpha_interval
from ratings.assignment.bridge import bridge_raters
from ratings.assignment.lean import seats_per_response
from ratings.assignment.panel import needs_ratings
from ratings.blinding import count_masked
from ratings.models import ClosingFigures, Rating, Task


@dataclass(frozen=True)
class Responses:
    collected: int
    pending: int
    failed: int

    @property
    def missing(self) -> int:
        return self.pending + self.failed


@dataclass(frozen=True)
class Seats:
    rated: int
    declined: int  # "cannot rate"
    waiting: int  # held by a rater who has yet to rate
    vacant: int  # held by nobody


@dataclass(frozen=True)
class Bridge:
    """The part of the seats that is on earlier responses."""

    items: int
    rated: int
    declined: int
    waiting: int


@dataclass(frozen=True)
class RaterProgress:
    name: str
    pseudonym: str
    rated: int
    declined: int
    waiting: int
    simulated: bool
    also_lead: bool
    recruited: bool = False


@dataclass(frozen=True)
class WaveFacts:
    wave: Wave
    responses: Responses
    seats: Seats
    raters: list[RaterProgress]
    agreement: Agreement
    bridge: Bridge
    masked_responses: int


_RATED = Q(state=Task.State.RATED)
_DECLINED = Q(state=Task.State.DECLINED)
_WAITING = Q(state=Task.State.OPEN, rater__revoked_at=None)


def wave_facts(wave: Wave) -> WaveFacts:
    raters = _rater_progress(wave)
    figures = record_closing(wave) if wave.closed_at else _figures(wave)
    seats = Seats(
        rated=sum(rater.rated for rater in raters),
        declined=sum(rater.declined for rater in raters),
        waiting=sum(rater.waiting for rater in raters),
        vacant=figures.vacant_seats,
    )
    agreement, masked = Agreement(**figures.agreement), figures.masked_responses
    return WaveFacts(wave, _responses(wave), seats, raters, agreement, _bridge(wave), masked)


def record_closing(wave: Wave) -> ClosingFigures:
    """The figures that a wave closed with, stored now if they have not been."""
    stored = ClosingFigures.objects.filter(wave=wave)
    if figures := stored.first():
        return figures
    ClosingFigures.objects.bulk_create([_figures(wave)], ignore_conflicts=True)
    return stored.get()


def _figures(wave: Wave) -> ClosingFigures:
    return ClosingFigures(
        wave_id=wave.pk,
        agreement=asdict(wave_agreement(wave)),
        vacant_seats=_vacant_seats(wave),
        masked_responses=count_masked(wave) if needs_ratings(wave) else 0,
    )


def own_ratings(wave: Wave) -> QuerySet[Rating]:
    """The current ratings of the wave's own responses, without the bridge's."""
    return Rating.objects.current().filter(task__wave=wave, task__response__wave=wave)


def wave_agreement(wave: Wave) -> Agreement:
    """α on the primary criterion, from the current ratings of the wave's own responses."""
    design = wave.study.design
    rows = list(
        own_ratings(wave).values_list("scores", "task__response", "task__response__prompt__key")
    )
    return alpha_interval(
        [scores.get(design.rating.primary_criterion, float("nan")) for scores, _, _ in rows],
        [response for _, response, _ in rows],
        [prompt for _, _, prompt in rows],
        level=design.rating.alpha_level,
        resamples=design.rating.bootstrap_resamples,
        seed=design.seed,
    )


def _responses(wave: Wave) -> Responses:
    statuses = Counter(wave.responses.filter(sample=0).values_list("status", flat=True))
    pending, failed = statuses[Response.Status.PENDING], statuses[Response.Status.FAILED]
    return Responses(statuses.total() - pending - failed, pending, failed)


def _rater_progress(wave: Wave) -> list[RaterProgress]:
    rows = (
        wave.tasks.filter(_RATED | _DECLINED | _WAITING)
        .values("rater")
        .annotate(
            rated=Count("pk", filter=_RATED),
            declined=Count("pk", filter=_DECLINED),
            waiting=Count("pk", filter=_WAITING),
        )
    )
    counts = {row["rater"]: (row["rated"], row["declined"], row["waiting"]) for row in rows}
    raters = wave.study.raters.select_related("dual_role", "participant").order_by("number")
    return [
        RaterProgress(
            rater.name,
            rater.pseudonym,
            *counts[rater.pk],
            simulated=rater.simulated,
            also_lead=hasattr(rater, "dual_role"),
            recruited=hasattr(rater, "participant"),
        )
        for rater in raters
        if rater.pk in counts
    ]


def _bridge(wave: Wave) -> Bridge:
    tasks = wave.tasks.exclude(response__wave=wave).filter(_RATED | _DECLINED | _WAITING)
    rows = list(tasks.values_list("response", "state"))
    states = Counter(state for _, state in rows)
    items = bridge_raters(wave).keys() | {response for response, _ in rows}  # imported ones too
    return Bridge(
        len(items), states[Task.State.RATED], states[Task.State.DECLINED], states[Task.State.OPEN]
    )


def _vacant_seats(wave: Wave) -> int:
    """Of the wave's own responses. A declined seat that nobody can take is a missing score."""
    if wave.imported and wave.rating_opened_at is None:
        return 0  # rated elsewhere, to a design of its own
    held = wave.tasks.filter(_RATED | _DECLINED | _WAITING)
    taken = Counter(held.values_list("response", flat=True))
    return sum(max(0, seats - taken[pk]) for pk, seats in seats_per_response(wave).items())
