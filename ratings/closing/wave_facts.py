"""What a wave holds at this moment: responses, seats, each rater's progress, and α."""

from collections import Counter
from dataclasses import asdict, dataclass
from functools import cached_property

from django.db.models import Count, Q

from evaluation.design.schema import Design
from evaluation.models import Response, Wave
from ratings.agreement.alpha import Agreement, alpha_interval
from ratings.agreement.wave_scores import Scores, wave_scores
from ratings.assignment.bridge import bridge_raters
from ratings.assignment.panel import needs_ratings
from ratings.assignment.task_counts import task_counts
from ratings.blinding import count_masked
from ratings.closing.seating import HELD, seating
from ratings.models import ClosingFigures, Task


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
    seats: Seats
    raters: list[RaterProgress]
    agreement: Agreement
    bridge: Bridge

    @cached_property
    def responses(self) -> Responses:
        return _responses(self.wave)

    @cached_property
    def masked_responses(self) -> int:
        """Counted only when asked for, since in an open wave that masks every response."""
        wave = self.wave
        return record_closing(wave).masked_responses if wave.closed_at else _masked(wave)


def wave_facts(wave: Wave) -> WaveFacts:
    raters = _rater_progress(wave)
    if wave.closed_at:
        figures = record_closing(wave)
        agreement, vacant = Agreement(**figures.agreement), figures.vacant_seats
        earlier = ~Q(response__wave=wave)
    else:
        held = seating(wave)
        agreement, vacant = wave_agreement(wave), held.vacant
        earlier = Q(response__in=held.earlier)
    seats = Seats(
        rated=sum(rater.rated for rater in raters),
        declined=sum(rater.declined for rater in raters),
        waiting=sum(rater.waiting for rater in raters),
        vacant=vacant,
    )
    return WaveFacts(wave, seats, raters, agreement, _bridge(wave, earlier))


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
        vacant_seats=seating(wave).vacant,
        masked_responses=_masked(wave),
    )


def _masked(wave: Wave) -> int:
    return count_masked(wave) if needs_ratings(wave) else 0


def wave_agreement(wave: Wave) -> Agreement:
    """α on the primary criterion, from the current ratings of the wave's own responses."""
    return agreement_of(wave_scores(wave).own, wave.study.design)


def agreement_of(scores: Scores, design: Design) -> Agreement:
    return alpha_interval(
        scores.score,
        scores.response,
        scores.prompt_key,
        level=design.rating.alpha_level,
        resamples=design.rating.bootstrap_resamples,
        seed=design.seed,
    )


def _responses(wave: Wave) -> Responses:
    counts = wave.responses.filter(sample=0).aggregate(
        planned=Count("pk"),
        pending=Count("pk", filter=Q(status=Response.Status.PENDING)),
        failed=Count("pk", filter=Q(status=Response.Status.FAILED)),
    )
    planned, pending, failed = counts.values()
    return Responses(planned - pending - failed, pending, failed)


def _rater_progress(wave: Wave) -> list[RaterProgress]:
    tasks = task_counts(wave)
    raters = wave.study.raters.select_related("dual_role", "participant").order_by("number")
    everyone = (
        RaterProgress(
            rater.name,
            rater.pseudonym,
            rated=tasks[rater.pk, Task.State.RATED],
            declined=tasks[rater.pk, Task.State.DECLINED],
            waiting=0 if rater.revoked_at else tasks[rater.pk, Task.State.OPEN],
            simulated=rater.simulated,
            also_lead=hasattr(rater, "dual_role"),
            recruited=hasattr(rater, "participant"),
        )
        for rater in raters
    )
    return [each for each in everyone if each.rated or each.declined or each.waiting]


def _bridge(wave: Wave, on_earlier_responses: Q) -> Bridge:
    tasks = wave.tasks.filter(HELD, on_earlier_responses)
    rows = list(tasks.values_list("response", "state"))
    states = Counter(state for _, state in rows)
    items = bridge_raters(wave).keys() | {response for response, _ in rows}  # imported ones too
    return Bridge(
        len(items), states[Task.State.RATED], states[Task.State.DECLINED], states[Task.State.OPEN]
    )
