"""Whether the lines keep their order from one generation to the next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import comb, lcm

import numpy as np
import pandas as pd

from analysis.stats.audit.grid import DECIMALS, Floats, mean, ratio

FINEST_STEP = 50_400  # τ's values are put on a common grid, exactly for up to ten lines


@dataclass(frozen=True)
class Ranks:
    """Each array has the mean over the cells, for every draw.

    Attributes:
        lines: How many are in each benchmark and transition that has a τ.
        cells: How many benchmarks and transitions count.
        top1_turnover: How often the best line changed.
        inversion_rate: The share of pairs of lines that changed places.
        tau: Kendall's τ-b between the two orders.
        tied: Whether any observed scores were tied.
    """

    lines: list[int]
    cells: int
    top1_turnover: Floats
    inversion_rate: Floats
    tau: Floats
    tied: bool


def rank_changes(scores: Floats, transitions: pd.DataFrame) -> Ranks | None:
    """Compare the order of the lines before and after each transition.

    Args:
        scores: As draws × cells, the observed row first.
        transitions: Columns `benchmark`, `generation`, `earlier` and `later`, as in a `Grid`.

    Returns:
        The changes, or None where no benchmark has two lines with the same transition.
    """
    scores = scores.round(DECIMALS)
    turnover, inversions, taus, lines, tied = [], [], [], [], False
    for _, cell in transitions.groupby(["benchmark", "generation"]):
        before, after = (scores[:, cell[side].to_numpy()] for side in ("earlier", "later"))
        scored = ~np.isnan(before[0] + after[0])
        if scored.sum() < 2:
            continue
        before, after = before[:, scored], after[:, scored]
        on_top = [side == side.max(axis=1, keepdims=True) for side in (before, after)]
        turnover.append(~(on_top[0] & on_top[1]).any(axis=1))
        first, second = np.triu_indices(scored.sum(), 1)
        was, now = (np.sign(side[:, first] - side[:, second]) for side in (before, after))
        inversions.append((was * now < 0).mean(axis=1))
        untied = np.abs(was).sum(axis=1) * np.abs(now).sum(axis=1)
        taus.append(ratio((was * now).sum(axis=1), np.sqrt(untied)))
        lines += [int(scored.sum())] if untied[0] else []
        tied |= bool((was[0] * now[0] == 0).any())
    if not taus:
        return None
    means = (mean(np.column_stack(each).astype(float)) for each in (turnover, inversions, taus))
    turnover_rate, inversion_rate, tau = means
    return Ranks(lines, len(taus), turnover_rate, inversion_rate, tau, tied)


def tau_p_values(tau: float, lines: Sequence[int]) -> tuple[float, float]:
    """P(mean τ ≤ `tau`) and the two-sided p, with every cell's order drawn at random.

    A cell's τ is 1 − 2 × inversions / pairs. The cells' sum is found by convolution.

    Args:
        tau: The observed mean τ.
        lines: How many lines each cell has.

    Returns:
        The one-sided and the two-sided p.
    """
    steps = min(lcm(*(comb(n, 2) for n in lines)), FINEST_STEP)
    length = len(lines) * steps + 1
    spectrum = np.ones(length // 2 + 1, complex)
    for n, cells in Counter(lines).items():
        chances = np.ones(1)
        for size in range(2, n + 1):  # the line placed last adds 0 to size − 1 inversions
            chances = np.convolve(chances, np.full(size, 1 / size))
        places = np.rint(np.linspace(0, steps, len(chances))).astype(int)
        spectrum *= np.fft.rfft(np.bincount(places, chances), length) ** cells
    chances, taus = np.fft.irfft(spectrum, length), np.linspace(1, -1, length)
    tails = (chances[taus <= tau + 1e-9].sum(), chances[np.abs(taus) >= abs(tau) - 1e-9].sum())
    one_sided, two_sided = np.clip(tails, 0, 1).tolist()
    return one_sided, two_sided
