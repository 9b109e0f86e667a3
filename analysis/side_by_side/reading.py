"""Comparisons by people, from the database."""

from django.db.models import Count, Min, Q, QuerySet

from analysis.json_types import Entry
from evaluation.models import Study
from ratings.models import Comparison, Pair
from ratings.pairs.judgments import judgments_in_order


def comparisons_of(study: Study) -> QuerySet[Comparison]:
    """The oldest first."""
    sides = ("base_model", "base_wave", "candidate_model", "candidate_wave")
    weekly = study.waves.weekly()
    counting = study.comparisons.filter(base_wave__in=weekly, candidate_wave__in=weekly)
    return counting.select_related(*sides).order_by("pk")


def ended_comparisons(study: Study) -> QuerySet[Comparison]:
    return comparisons_of(study).exclude(ended_at=None)


def sides_of(comparison: Comparison) -> Entry:
    return {
        "base": comparison.base_model.name,
        "base_week": comparison.base_wave.number,
        "candidate": comparison.candidate_model.name,
        "candidate_week": comparison.candidate_wave.number,
    }


def how_it_stands(comparison: Comparison) -> Entry:
    """Of one that has ended, the figures on which it did, whatever was saved since."""
    from analysis.side_by_side.outcome import outcome_of  # NumPy, which most commands never need

    if comparison.ended_at:
        return comparison.outcome
    counts = comparison.pairs.aggregate(
        prompts=Count("pk"), waiting=Min("place", filter=Q(state=Pair.State.WAITING))
    )
    plan = sides_of(comparison) | {"margin": comparison.margin, "prompts": counts["prompts"]}
    settled = counts["waiting"] - 1 if counts["waiting"] else counts["prompts"]
    return outcome_of(plan, judgments_in_order(comparison), settled)
