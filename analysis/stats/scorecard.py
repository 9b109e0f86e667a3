"""A judge's accuracy against people, its consistency between the two orders, and Cohen's κ."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from analysis.stats.logistic import Floats
from analysis.stats.paired import change_p
from analysis.stats.safety import wilson_interval

Codes = NDArray[np.intp]


@dataclass(frozen=True)
class Statistic:
    """A share or a κ, with a 95% interval that counts a prompt's verdicts as related.

    Attributes:
        value: The estimate.
        low: The lower limit. None for a κ that no prompt moves.
        high: The upper limit.
        n: The verdicts or pairs behind it.
    """

    value: float
    low: float | None
    high: float | None
    n: int


@dataclass(frozen=True)
class Scorecard:
    """A part is None where no verdict or pair counts toward it.

    Attributes:
        accuracy: The verdicts that are people's. A tie is a verdict like the other two.
        accuracy_without_ties: The same, where neither the judge nor people saw a tie.
        accuracy_both_orders: The pairs on which the verdict is people's in both orders.
        consistency: The pairs on which both orders give the same answer the win, or both a tie.
        kappa: Cohen's κ between the verdicts and people's.
        always_first: How many pairs went to the answer shown first in both orders.
        always_second: Likewise for the second.
        order_p: The sign test of no lean to a position, on each prompt's net lean.
    """

    accuracy: Statistic | None
    accuracy_without_ties: Statistic | None
    accuracy_both_orders: Statistic | None
    consistency: Statistic | None
    kappa: Statistic | None
    always_first: int
    always_second: int
    order_p: float | None


def scorecard(verdicts: pd.DataFrame) -> Scorecard:
    """Score one judge.

    Args:
        verdicts: Columns `prompt`, `model_a`, `model_b`, `y` (1, ½ or 0) and `h` (people's
            preference: 1, 0 or −1), and `y_turned` and `h_turned` from the row of the same pair in
            the other order. NaN marks what is missing.

    Returns:
        Its scorecard.
    """
    y, h, y_turned, h_turned = verdicts[["y", "h", "y_turned", "h_turned"]].to_numpy(float).T
    said, turned, prompts = 2 * y - 1, 2 * y_turned - 1, pd.factorize(verdicts["prompt"])[0]
    # People's preference holds for the pair, though a file may give it in one order only.
    h, h_turned = np.where(np.isnan(h), -h_turned, h), np.where(np.isnan(h_turned), -h, h_turned)
    rated = ~np.isnan(said + h)
    pairs = ~np.isnan(said + turned) & (verdicts["model_a"] < verdicts["model_b"]).to_numpy()

    def share(hits: NDArray[np.bool_], among: NDArray[np.bool_]) -> Statistic | None:
        return _share(hits[among], prompts[among]) if among.any() else None

    lean = (said + turned)[pairs]
    net = np.sign(np.bincount(prompts[pairs], lean))
    return Scorecard(
        accuracy=share(said == h, rated),
        accuracy_without_ties=share(said == h, rated & (said * h != 0)),
        accuracy_both_orders=share((said == h) & (turned == h_turned), pairs & rated),
        consistency=share(said == -turned, pairs),
        kappa=_kappa(said[rated], h[rated], prompts[rated]) if rated.any() else None,
        always_first=int((lean == 2).sum()),
        always_second=int((lean == -2).sum()),
        order_p=change_p(net, binary=True) if pairs.any() else None,
    )


def _share(hits: NDArray[np.bool_], prompts: Codes) -> Statistic:
    """Wilson's interval, on the number of independent verdicts that would be as precise."""
    value, count, groups = float(hits.mean()), len(hits), len(np.unique(prompts))
    effective = float(groups)
    if groups > 1 and 0 < value < 1:
        variance = float((np.bincount(prompts, hits - value) ** 2).sum()) / count**2
        effective = value * (1 - value) / max(variance, value * (1 - value) / count)
    return Statistic(value, *wilson_interval(value, effective), count)


def _kappa(said: Floats, human: Floats, prompts: Codes) -> Statistic | None:
    """The interval is the jackknife's, which leaves out one prompt at a time."""
    prompts = np.unique(prompts, return_inverse=True)[1]
    counts = np.zeros((groups := int(prompts.max()) + 1, 3, 3))
    np.add.at(counts, (prompts, said.astype(int) + 1, human.astype(int) + 1), 1)
    total = counts.sum(axis=0)
    tables = np.concatenate([[total], total - counts])
    n, chance = tables.sum(axis=(1, 2)), (tables.sum(axis=1) * tables.sum(axis=2)).sum(axis=1)
    with np.errstate(invalid="ignore"):
        kappas = (n * np.trace(tables, axis1=1, axis2=2) - chance) / (n**2 - chance)
    if np.isnan(value := float(kappas[0])):
        return None
    if not (se := np.sqrt((groups - 1) * kappas[1:].var())) > 1e-12:
        return Statistic(value, None, None, len(said))
    reach = float(special.stdtrit(groups - 1, 0.975) * se)
    return Statistic(value, max(value - reach, -1), min(value + reach, 1), len(said))
