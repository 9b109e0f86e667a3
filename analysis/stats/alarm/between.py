"""One model in one wave against another in any wave, with the raters' part taken out."""

from dataclasses import dataclass

import numpy as np

from analysis.stats.alarm.bridge import bridges
from analysis.stats.alarm.change import Change, Variance, mean_change
from analysis.stats.alarm.comparison import History
from analysis.stats.alarm.tastes import TasteTally
from analysis.stats.alarm.waves import split_waves
from analysis.stats.scores import Scores


@dataclass(frozen=True)
class Between:
    """The candidate less the base.

    Attributes:
        change: With each wave's raters on one level, and less the panel's shift.
        panel_shift: None where no bridge links the waves.
        step: As in `Wave`.
    """

    change: Change
    panel_shift: float | None
    step: float


def between(
    scores: Scores, base: tuple[int, int], candidate: tuple[int, int], *, pooled: bool = True
) -> Between:
    """One model in two waves is compared as the alarm does it.

    Args:
        scores: Every rating on one criterion, bridge ratings included.
        base: A model's number and a week.
        candidate: Likewise. Two prompts or more must have been rated on both sides.
        pooled: As in `bridges`: false for a grader.

    Returns:
        The candidate less the base.
    """
    waves = split_waves(scores)
    weeks = [wave.week for wave in waves]
    (old, before), (new, after) = ((model, weeks.index(week)) for model, week in (base, candidate))
    step, ends = waves[after].step, (np.array([before]), np.array([after]))
    differences = waves[after].table[new] - waves[before].table[old]
    given = mean_change(differences[~np.isnan(differences)], step)
    if before == after:
        return Between(given, 0.0, step)
    tally = TasteTally(waves)
    *_, (bridge, tastes) = ((each, tally.add_wave(each)) for each in bridges(waves, pooled=pooled))
    if old == new:
        history = History(waves)
        found = history.bridged(old, *ends, bridge, tastes) or history.unbridged(old, *ends, tastes)
        assert found
        return Between(found.change, found.panel.size if found.panel else None, step)
    mix = Variance(float(waves[after].mix_variance[new] + waves[before].mix_variance[old]))
    change = Change(given.size, (*given.parts, mix))
    if not len(bridge.linked(*ends)):
        return Between(change, None, step)
    panel = bridge.shift(np.concatenate(ends), np.array([-1.0, 1.0]))
    return Between(change.less(panel), panel.size, step)
