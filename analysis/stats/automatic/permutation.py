"""An exact test of whether the latest waves' values lie above or below the earlier ones.

While a model is unchanged, any order of one prompt's values over the waves is as likely as any
other. That alone gives the p-value, so it holds for any scale and any number of prompts.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from analysis.stats.alarm.change import Floats

STEPS = 8  # values are rounded to this many steps, so that the chance of each sum can be counted
SMALLEST_P = 1e-14  # below this, rounding error would show


class Outcome(NamedTuple):
    """What a test found.

    Attributes:
        p: Its p-value, or 1 where that was plainly too large to be worth counting.
        z: How far the latest waves stand out, in standard deviations. Negative for a fall.
    """

    p: float = 1.0
    z: float = 0.0


def shift_test(values: Floats, latest: int, level: float = 1.0) -> Outcome:
    """Test the latest waves against the others, within each prompt.

    Args:
        values: Waves × prompts, with NaN where a value is missing.
        latest: How many of the last rows are set against the rest.
        level: The p-value that matters. One that is far above it is given as 1.

    Returns:
        The two-sided p-value, and the direction.
    """
    steps = _in_steps(values)
    seen = ~np.isnan(steps)
    count, drawn = seen.sum(axis=0), seen[-latest:].sum(axis=0)
    usable = (drawn > 0) & (drawn < count)
    if not usable.any():
        return Outcome()
    steps, count, drawn = steps[:, usable], count[usable], drawn[usable]
    centred = np.nan_to_num(steps - np.nansum(steps, axis=0) / count)
    variance = (drawn * (count - drawn) / (count - 1) / count) @ (centred**2).sum(axis=0)
    z = float(centred[-latest:].sum() / np.sqrt(variance))
    if 2 * ndtr(-abs(z)) > 100 * level:
        return Outcome(z=z)
    return Outcome(min(1.0, 2 * _upper_tail(steps if z > 0 else STEPS - steps, latest)), z)


def _in_steps(values: Floats) -> Floats:
    """Of the prompts whose values vary. One that swings widely counts no more than a usual one."""
    low = np.fmin.reduce(values)
    span = np.fmax.reduce(values) - low
    if not (varied := span > 0).any():
        return values[:, varied]
    unit = np.maximum(span[varied], np.median(span[varied])) / STEPS
    steps = np.rint((values[:, varied] - low[varied]) / unit)
    return steps[:, np.fmax.reduce(steps) > 0]


def _upper_tail(steps: Floats, latest: int) -> float:
    """The chance of the latest waves' sum or a larger one, were each prompt's values shuffled."""
    prompts, sums = steps.shape[1], np.arange(latest * STEPS + 1)
    ways = np.zeros((prompts, latest + 1, len(sums)))  # to choose so many values with that sum
    ways[:, 0, 0] = 1
    for wave in steps:
        rest = sums - np.nan_to_num(wave, nan=len(sums)).astype(int)[:, None, None]
        ways[:, 1:] += np.take_along_axis(ways[:, :-1], rest.clip(0), axis=2) * (rest >= 0)
    chances = ways[np.arange(prompts), (~np.isnan(steps[-latest:])).sum(axis=0)]
    chances /= chances.sum(axis=1, keepdims=True)
    while len(chances) > 1:  # add the prompts up two by two
        length = 2 * chances.shape[1]
        spectra = np.fft.rfft(chances, length)
        half = len(spectra) // 2
        spectra[:half] *= spectra[-half:]
        chances = np.fft.irfft(spectra[:-half], length)
    return max(float(chances[0, int(np.nansum(steps[-latest:])) :].sum()), SMALLEST_P)
