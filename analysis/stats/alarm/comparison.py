"""Later waves against earlier ones, for a model or for the panel."""

from dataclasses import dataclass

import numpy as np

from analysis.stats.alarm.bridge import Bridge
from analysis.stats.alarm.change import Change, Floats, Indices, Variance, mean_change
from analysis.stats.alarm.tastes import Tastes
from analysis.stats.alarm.waves import Wave
from analysis.stats.alarm.wobble import Wobble, measure_wobble, weekly_variance


@dataclass(frozen=True)
class Paired:
    """One model's prompts that were rated on both sides. Waves are numbered from 0.

    Attributes:
        model: Its number.
        prompts: Their numbers.
        before: Each one's mean in the earlier waves.
        after: And in the later ones.
        weights: Of each wave in the mean difference: negative before, positive after.
        change: Of the scores as given, with the panel's shift still in it.
        at_ends: How much more of its scores than of all lie at an end of the scale.
        step: As in `Wave`.
    """

    model: int
    prompts: Indices
    before: Floats
    after: Floats
    weights: Floats
    change: Change
    at_ends: float
    step: float


@dataclass(frozen=True)
class Comparison:
    """Later waves against earlier ones. Waves are numbered from 0.

    Attributes:
        before: The earlier waves.
        after: The later waves.
        change: What is tested.
        panel: The panel's shift as the bridge measures it.
        paired: None where the panel itself is compared.
        taste: How much more the later raters like the model than the earlier ones did.
    """

    before: Indices
    after: Indices
    change: Change
    panel: Change | None
    paired: Paired | None = None
    taste: Change | None = None

    def of_prompts(self, chosen: Indices) -> Change:
        """A model's change on two or more of its paired prompts."""
        assert self.paired
        given = mean_change((self.paired.after - self.paired.before)[chosen], self.paired.step)
        correction = self.change.size - self.paired.change.size
        return Change(given.size + correction, (*given.parts, *self.change.parts[1:]))


class History:
    """The waves of a study, side by side."""

    def __init__(self, waves: list[Wave]) -> None:
        self.weeks = np.array([wave.week for wave in waves])
        self.wobble: Wobble = measure_wobble(waves)
        tables = np.stack([wave.table for wave in waves], axis=1)  # models × waves × prompts
        self.rated, self._means = ~np.isnan(tables), np.nan_to_num(tables)
        self._mix_variance = np.column_stack([wave.mix_variance for wave in waves])
        self._at_ends = np.column_stack([wave.at_ends for wave in waves])
        self._steps = [wave.step for wave in waves]

    def pair(self, model: int, before: Indices, after: Indices) -> Paired | None:
        """None where fewer than two prompts were rated on both sides."""
        old, new = self.rated[model, before], self.rated[model, after]
        old_counts, new_counts = old.sum(axis=0), new.sum(axis=0)
        prompts = np.flatnonzero(old_counts * new_counts)
        if len(prompts) < 2:
            return None
        old_share, new_share = 1 / old_counts[prompts], 1 / new_counts[prompts]
        was = self._means[model, before].sum(axis=0)[prompts] * old_share
        now = self._means[model, after].sum(axis=0)[prompts] * new_share
        weights = np.concatenate([-(old[:, prompts] @ old_share), new[:, prompts] @ new_share])
        weights /= len(prompts)
        waves, step = np.concatenate([before, after]), self._steps[after[-1]]
        given = mean_change(now - was, step)
        mix = Variance(float(weights**2 @ self._mix_variance[model, waves]))
        at_ends = float(np.abs(weights) @ self._at_ends[model, waves]) / 2
        change = Change(given.size, (*given.parts, mix))
        return Paired(model, prompts, was, now, weights, change, at_ends, step)

    def bridged(
        self, model: int, before: Indices, after: Indices, bridge: Bridge, tastes: Tastes
    ) -> Comparison | None:
        """A model's change, less the panel's shift and its change of taste."""
        before = bridge.linked(before, after)
        if not len(before) or not (paired := self.pair(model, before, after)):
            return None
        waves, weights = np.concatenate([before, after]), paired.weights
        panel = bridge.shift(waves, weights)
        taste = tastes.effect(
            tastes.in_model(model, waves, weights) - tastes.in_bridge(waves, weights)
        )
        # A shift of the panel cannot push a score off the scale, so a model at the ceiling
        # follows it less than the bridge items do.
        ceiling = Variance((panel.size * paired.at_ends) ** 2)
        change = paired.change.less(Change(panel.size, (*panel.parts, ceiling))).less(taste)
        return Comparison(before, after, change, panel, paired, taste)

    def unbridged(
        self, model: int, before: Indices, after: Indices, tastes: Tastes
    ) -> Comparison | None:
        """A model's change, against the panel's usual wobble."""
        if not (paired := self.pair(model, before, after)):
            return None
        waves, weights = np.concatenate([before, after]), paired.weights
        turnover = self.wobble.turnover_shift(waves, weights)
        sampling = paired.change.se**2 / (weights @ weights)
        seen = weekly_variance(self._series(model, before)) - sampling
        wobble = self.wobble.of_panel(waves, weights, after[-1], float(seen))
        taste = tastes.effect(tastes.in_model(model, waves, weights))
        change = paired.change.less(Change(turnover.size, (*turnover.parts, wobble))).less(taste)
        return Comparison(before, after, change, None, paired, taste)

    def panel(self, before: Indices, after: Indices, bridge: Bridge) -> Comparison | None:
        """The panel's shift, against its wobble before `after`."""
        before = bridge.linked(before, after)
        if not len(before):
            return None
        waves = np.concatenate([before, after])
        weights = np.repeat([-1 / len(before), 1 / len(after)], [len(before), len(after)])
        shift, seen = bridge.shift(waves, weights), 0.0
        if len(before) > 1:
            own, shared = (
                bridge.covariance.diagonal()[before],
                bridge.covariance[before[1:], before[:-1]],
            )
            noise = ((own[1:] + own[:-1]) / 2 - shared).mean()
            seen = weekly_variance(bridge.levels[before]) - noise
        wobble = self.wobble.of_panel(waves, weights, before[-1], seen)
        return Comparison(before, after, Change(shift.size, (*shift.parts, wobble)), shift)

    def _series(self, model: int, waves: Indices) -> Floats:
        """A model's weekly means, free of which prompts and raters each wave happened to have."""
        rated, means = self.rated[model, waves], self._means[model, waves]
        usual = means.sum(axis=0) / np.maximum(rated.sum(axis=0), 1)
        series = ((means - usual) * rated).sum(axis=1) / rated.sum(axis=1)
        return np.asarray(series - self.wobble.turnover[waves])
