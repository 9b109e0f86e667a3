"""The chance that the alarm catches a drop, by running it on simulated studies."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np

from analysis.stats.alarm import find_alarms
from analysis.stats.safety import wilson_interval
from analysis.stats.simulation import Scenario, simulate_study
from analysis.stats.variances import Variances, before_rounding

# The variances are those of scores as given, so the ends of the scale have had their effect.
_NO_ENDS = (-1000, 1000)


@dataclass(frozen=True)
class Plan:
    """One week's rating work. It has nothing to do with the preregistered plan.

    Attributes:
        prompts: How many are in the bank.
        models: How many answer them.
        raters: The size of the panel.
        raters_per_response: On a fully rated response.
        overlap: The share of responses with all of those raters; the rest have one.
        bridge_items: Earlier responses that are rated again each week.
    """

    prompts: int
    models: int
    raters: int
    raters_per_response: int
    overlap: float
    bridge_items: int

    @property
    def mean_raters(self) -> float:
        return 1 + self.overlap * (self.raters_per_response - 1)

    @property
    def ratings(self) -> int:
        responses = self.prompts * self.models + self.bridge_items
        return ceil(round(responses * self.mean_raters, 6))


@dataclass(frozen=True)
class Question:
    """One model drops by `d` standard deviations in `week`. Is it caught `within` so many waves?

    Attributes:
        d: The drop, in standard deviations of a rating.
        week: The week of the drop.
        within: How many waves the alarm may take, that week's included.
        planned_waves: How many waves share the error budget.
        variances: By term, in squared points, with the keys of `TYPICAL`.
    """

    d: float
    week: int
    within: int
    planned_waves: int
    variances: Variances

    @property
    def points(self) -> float:
        return self.d * sqrt(sum(self.variances.values()))

    @property
    def last_week(self) -> int:
        return self.week + self.within - 1


@dataclass(frozen=True)
class Chance:
    """The share of simulated studies with an alarm by `week`, and its 95% interval.

    Attributes:
        week: The last week that counts.
        power: The share.
        low: The lower 95% limit.
        high: The upper limit.
    """

    week: int
    power: float
    low: float
    high: float


def alarm_weeks(plan: Plan, question: Question, seed: int) -> Iterator[int | None]:
    """Run the alarm on one simulated study after another, without end.

    Args:
        plan: The design.
        question: The drop to catch, and how soon.
        seed: Of the random draws.

    Yields:
        The week of the alarm on that drop, or None where it was missed.
    """
    scenario = Scenario(
        prompts=plan.prompts,
        models=plan.models,
        raters=plan.raters,
        raters_per_response=plan.raters_per_response,
        overlap=plan.overlap,
        bridge=plan.bridge_items,
        weeks=question.last_week,
        event_week=question.week,
        drop=question.points,
        spread=before_rounding(question.variances),
        scale=_NO_ENDS,
    )
    rng = np.random.default_rng(seed)
    while True:
        caught = (
            alarm.week
            for alarm in find_alarms(simulate_study(rng, scenario), question.planned_waves)
            if (alarm.model, alarm.direction) == (plan.models - 1, "down")
            and alarm.week >= question.week
        )
        yield next(caught, None)


def chance(weeks: list[int | None], by_week: int) -> Chance:
    """Estimate the chance of an alarm.

    Args:
        weeks: From `alarm_weeks`.
        by_week: The last week that counts.

    Returns:
        The share of the studies, with Wilson's interval.
    """
    share = sum(week is not None and week <= by_week for week in weeks) / len(weeks)
    return Chance(by_week, share, *wilson_interval(share, len(weeks)))
