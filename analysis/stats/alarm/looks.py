"""Looks at each wave in turn, spends its share of the error budget, and raises the alarms."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from analysis.stats.alarm.bridge import Bridge, bridges
from analysis.stats.alarm.change import Change, Indices, Variance
from analysis.stats.alarm.comparison import Comparison, History, Paired
from analysis.stats.alarm.tastes import Tastes, TasteTally
from analysis.stats.alarm.waves import split_waves
from analysis.stats.scores import Scores

ERROR_BUDGET = 0.05  # once for all models together, and once for the raters
SPENT = 0.9  # of the budget. The rest is a margin, since t only approximates the far tails.
WINDOWS = (1, 2, 4)  # how many of the latest waves are set against all earlier ones
LONGEST_ONSET = 8  # how many waves back an alarm looks for the start of its change
AGAINST_OTHERS_P = 0.02  # two-sided, shared among the models

Cause = Literal["model", "raters", "undetermined"]
Subject = int | None  # a model, or None for the panel


@dataclass(frozen=True)
class Alarm:
    """A change of a model or of the panel.

    Attributes:
        week: The week in which it was raised.
        model: The model's number, or None for the panel.
        cause: `model`, `raters` or `undetermined`.
        p: The smallest over the windows.
        threshold: What `p` had to be below.
        comparison: Split where the change most likely began.
    """

    week: int
    model: Subject
    cause: Cause
    p: float
    threshold: float
    comparison: Comparison

    @property
    def direction(self) -> Literal["up", "down"]:
        return "up" if self.comparison.change.size > 0 else "down"


class Watch:
    """A study's alarms, and what can be said of the time since each subject's last."""

    def __init__(
        self, history: History, bridge: Bridge, tastes: Tastes, planned_waves: int
    ) -> None:
        self.history, self._bridge, self._tastes = history, bridge, tastes
        self.alarms: list[Alarm] = []
        self._per_look = SPENT * ERROR_BUDGET / max(planned_waves - 1, 1) / len(WINDOWS)
        self._rated = np.asarray(history.rated.any(axis=2))
        self._starts: dict[Subject, int] = {}  # the wave of each subject's last alarm
        self._now = 0

    def advance(self, bridge: Bridge, tastes: Tastes) -> None:
        """Look at the next wave. The models in it share its budget, so a newcomer costs no past."""
        self._bridge, self._tastes, self._now = bridge, tastes, self._now + 1
        rated = np.flatnonzero(self._rated[:, self._now]).tolist()
        models = [model for model in rated if len(self.level(model)) > 1]
        raised = [self._look(model, self._per_look / len(models)) for model in models]
        for alarm in (*raised, self._look(None, self._per_look)):
            if alarm:
                self.alarms.append(alarm)
                self._starts[alarm.model] = self._now

    def level(self, subject: Subject) -> Indices:
        """The subject's waves from its last alarm on.

        The weeks between a change and its alarm are left out. If the start were guessed too
        early, the baseline would mix both levels and the same change would be raised again.
        """
        waves = np.arange(self._starts.get(subject, 0), self._now + 1)
        return waves if subject is None else waves[self._rated[subject, waves]]

    def since_alarm(self, subject: Subject) -> list[Comparison]:
        """Comparisons of which one holds any lasting change within the subject's level.

        Each split holds a step at that wave, and the last wave against the first holds a drift.
        """
        waves = self.level(subject)
        splits = self._splits(subject, range(1, len(waves)))
        ends = splits and self._compare(subject, waves[:1], waves[-1:])
        return [*splits, ends] if ends else splits

    def _splits(self, subject: Subject, lengths: range | tuple[int, ...]) -> list[Comparison]:
        """The last so many waves of the subject's level against the rest, where possible."""
        waves = self.level(subject)
        found = (self._compare(subject, waves[:-n], waves[-n:]) for n in lengths if n < len(waves))
        return [comparison for comparison in found if comparison]

    def _compare(self, subject: Subject, before: Indices, after: Indices) -> Comparison | None:
        if subject is None:
            return self.history.panel(before, after, self._bridge)
        if bridged := self.history.bridged(subject, before, after, self._bridge, self._tastes):
            return bridged
        # Without a bridge, a known shift of the panel must not be found again in each model.
        before = before[before >= self._starts.get(None, 0)]
        return self.history.unbridged(subject, before, after, self._tastes)

    def _look(self, subject: Subject, threshold: float) -> Alarm | None:
        tests = [(each.change.p, each) for each in self._splits(subject, WINDOWS)]
        p, first = min(tests, key=lambda test: test[0], default=(1.0, None))
        if first is None or p >= threshold:
            return None
        alike = [
            each
            for each in self._splits(subject, range(1, LONGEST_ONSET + 1))
            if each.change.size * first.change.size > 0 and bool(each.panel) == bool(first.panel)
        ]
        best = min(alike, key=lambda each: (each.change.p, -abs(each.change.t)))
        week = int(self.history.weeks[self._now])
        return Alarm(week, subject, self._cause(subject, best), p, threshold, best)

    def _cause(self, subject: Subject, comparison: Comparison) -> Cause:
        if subject is None:
            return "raters"
        if comparison.panel or self._moved_against_others(subject, comparison):
            return "model"
        return "undetermined"

    def _moved_against_others(self, model: int, comparison: Comparison) -> bool:
        """Whether it moved further than most other models, each taken alone.

        Against their mean, one model's rise would make a drop of every other.
        """
        own = comparison.paired
        assert own
        pairs = (
            self.history.pair(other, comparison.before, comparison.after)
            for other in range(len(self._rated))
            if other != model
        )
        waves = np.concatenate([comparison.before, comparison.after])
        gaps = [self._gap(own, other, waves) for other in pairs if other]
        level = AGAINST_OTHERS_P / (len(gaps) + 1)
        further = sum(gap.size * comparison.change.size > 0 and gap.p < level for gap in gaps)
        return 2 * further > len(gaps)

    def _gap(self, own: Paired, other: Paired, waves: Indices) -> Change:
        """One model's change less another's, were the raters to like both alike."""
        ours, theirs = (self._tastes.in_model(m.model, waves, m.weights) for m in (own, other))
        ceiling = Variance((own.change.size * (own.at_ends - other.at_ends)) ** 2)
        gap = own.change.less(other.change).less(self._tastes.effect(ours - theirs))
        return Change(gap.size, (*gap.parts, ceiling))


def watch(scores: Scores, planned_waves: int = 52) -> Watch | None:
    """Go through the waves in order.

    Args:
        scores: Every rating on one criterion, bridge ratings included.
        planned_waves: How many waves share the error budget.

    Returns:
        The alarms and the comparisons behind them, or None where there are no scores.
    """
    return _watch(scores, planned_waves, pooled=True)


def _watch(scores: Scores, planned_waves: int, *, pooled: bool) -> Watch | None:
    if not (waves := split_waves(scores)):
        return None
    tally = TasteTally(waves)
    known = ((bridge, tally.add_wave(bridge)) for bridge in bridges(waves, pooled=pooled))
    state = Watch(History(waves), *next(known), planned_waves)
    for bridge, tastes in known:
        state.advance(bridge, tastes)
    return state


def watch_grader(scores: Scores, planned_waves: int, criteria: int) -> Watch | None:
    """Go through the waves of a grader, which is a panel of one.

    Args:
        scores: Every grade on one criterion, those of the bridge included.
        planned_waves: How many waves share the error budget.
        criteria: How many criteria share it.

    Returns:
        As `watch` does.
    """
    return _watch(scores, (planned_waves - 1) * criteria + 1, pooled=False)


def find_alarms(scores: Scores, planned_waves: int = 52) -> list[Alarm]:
    """Test every wave on what was known by then, under one error budget.

    Args:
        scores: Every rating on one criterion, bridge ratings included.
        planned_waves: How many waves share the error budget.

    Returns:
        The alarms in order of week. One with cause `raters` has no model.
    """
    state = watch(scores, planned_waves)
    return state.alarms if state else []
