"""The results of `power`: what a design catches, and the cheapest one that is enough."""

from dataclasses import asdict

from threadpoolctl import threadpool_limits

from analysis.json_types import Entry, Results
from analysis.power.basis import Basis
from analysis.stats.design_search import Trials, cheapest
from analysis.stats.power import Plan, Question, chance
from analysis.stats.variances import icc
from evaluation.common.errors import UserError

MAX_RATINGS = 500_000  # in one simulated study


def power_results(
    basis: Basis,
    *,
    d: float,
    week: int,
    within: int,
    target: float,
    max_prompts: int | None,
    studies: int,
    seed: int,
) -> Results:
    workload = basis.workload
    question = Question(d, week, within, basis.planned_waves, basis.variances)
    _check(workload, question)
    # The largest design of the search must be small enough to simulate too.
    room = MAX_RATINGS // (
        question.last_week * (workload.models + 1) * workload.raters_per_response
    )
    max_prompts = max(2, min(max_prompts or max(1000, workload.prompts), room))
    trials = Trials(question, studies, seed)

    def described(each: Plan) -> Entry:
        weeks = trials.weeks(each)
        by_week = [asdict(chance(weeks, by)) for by in range(week, question.last_week + 1)]
        hours = each.ratings * basis.seconds / 3600
        return {
            **asdict(each),
            "ratings_per_week": each.ratings,
            "rater_hours_per_week": hours,
            "cost_per_week": basis.hourly_rate and hours * basis.hourly_rate,
            **{key: by_week[-1][key] for key in ("power", "low", "high")},
            "by_week": by_week,
        }

    with threadpool_limits(1, user_api="blas"):
        given, best = described(workload), cheapest(workload, trials, target, max_prompts)
    notes = list(basis.notes)
    if best is None:
        notes.append(
            f"No design of up to {max_prompts:,} prompts reaches {target:.0%}. Allow more waves "
            "with --within, or ask about a larger --d."
        )
    if not workload.bridge_items:
        notes.append("Without bridge items, an alarm often cannot tell the model from the raters.")
    return {
        "study": basis.study,
        "simulated": basis.simulated,
        "unit": basis.unit,
        **asdict(question),
        "points": question.points,
        "icc": icc(basis.variances),
        "seconds_per_rating": basis.seconds,
        "hourly_rate": basis.hourly_rate,
        "target": target,
        "max_prompts": max_prompts,
        "studies": studies,
        "seed": seed,
        "design": given,
        "cheapest": best and described(best),
        "notes": notes,
    }


def _check(workload: Plan, question: Question) -> None:
    if workload.raters < workload.raters_per_response:
        raise UserError(
            f"{workload.raters_per_response} raters per response need a panel of at least that "
            "many. Raise --raters or lower --raters-per-response."
        )
    if question.last_week > question.planned_waves:
        raise UserError(
            f"Wave {question.last_week} is past the {question.planned_waves} planned waves. "
            "Lower --week or --within, or raise --planned-waves."
        )
    if (ratings := workload.ratings * question.last_week) > MAX_RATINGS:
        raise UserError(
            f"Each simulated study would have {ratings:,} ratings, and the limit is "
            f"{MAX_RATINGS:,}. Lower --prompts, --models or --week."
        )
