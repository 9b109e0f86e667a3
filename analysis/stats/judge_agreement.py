"""How a judge's verdicts relate to people's preferences, and to the answers' lengths."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from analysis.stats.errors import NotEstimableError
from analysis.stats.logistic import Floats, fit_logistic, is_separated, margins

OUTCOME = {"A": 1.0, "Tie": 0.5, "B": 0.0}
_DECIMALS = 9  # values that differ only by rounding must count as tied


def raw_log_odds(judgments: pd.DataFrame) -> Floats:
    """The judge's log-odds for the response shown first.

    Args:
        judgments: Columns `verdict`, `p_a`, `p_b`, `p_tie` and `p_floor`.

    Returns:
        For each row: from token probabilities, else from the verdict; NaN if it has neither.
    """
    y = judgments["verdict"].map(OUTCOME).to_numpy(float)
    a, b, tie = np.nan_to_num(judgments[["p_a", "p_b", "p_tie"]].to_numpy(float)).T
    floor = judgments["p_floor"].to_numpy(float)
    # A side that the service did not list is given the most that it can have had.
    unlisted = np.minimum(floor, np.maximum(1 - a - b - tie, 1e-9))
    first, second = (np.where(p + tie > 0, p + tie / 2, unlisted) for p in (a, b))
    bare = np.log(y + 0.5) - np.log(1.5 - y)
    return np.where(np.isnan(floor) | np.isnan(y), bare, np.log(first) - np.log(second))


def symmetric_tau(log_odds: Floats, human: Floats) -> float:
    """Kendall's τ-b with each verdict entered as (x, h) and (−x, −h). NaN marks what is missing.

    Args:
        log_odds: The judge's lean toward the first response of each pair.
        human: People's preference on the same pairs: 1, 0 or −1.

    Returns:
        τ, from −1 to 1.

    Raises:
        NotEstimableError: No pair has both, or one side has only ties.
    """
    known = ~np.isnan(log_odds + human)
    x, h = log_odds[known].round(_DECIMALS), human[known]
    if not known.any():
        raise NotEstimableError("no pair has both the verdicts and a human preference")
    if not h.any():
        raise NotEstimableError("people rated every pair as a tie")
    if not x.any():
        raise NotEstimableError("it favours neither response of any pair")
    return float(stats.kendalltau(np.append(x, -x), np.append(h, -h)).statistic)


@dataclass(frozen=True)
class LengthPreference:
    """How far a judge favours the longer answer.

    Attributes:
        verdicts: How many verdicts count.
        longer_wins: The share that the longer answer wins. A tie counts half.
        human_longer_wins: The same by people's ratings, where there are any.
        log_odds: For twice the length; None where no finite fit exists.
        low: The lower 95% limit of `log_odds`.
        high: The upper limit.
        adjusted: Whether the fit holds people's preference fixed.
    """

    verdicts: int
    longer_wins: float
    human_longer_wins: float | None
    log_odds: float | None
    low: float | None
    high: float | None
    adjusted: bool


def length_preference(verdicts: pd.DataFrame) -> LengthPreference:
    """Fit the judge's preference for length.

    Longer answers may be better ones, so the fit holds people's preference fixed where it is known.

    Args:
        verdicts: Columns `prompt`, `y`, `h` (people's preference, or NaN), `length_a` and
            `length_b`.

    Returns:
        How often the longer answer wins, and its log-odds.

    Raises:
        NotEstimableError: No judged pair differs in length.
    """
    lengths = verdicts[["length_a", "length_b"]].astype(float) + 1  # an answer may be empty
    rows = verdicts.assign(doublings=np.log2(lengths["length_a"] / lengths["length_b"]))
    rows = rows[rows["doublings"].abs() > 0].dropna(subset="y")
    if rows.empty:
        raise NotEstimableError("no judged pair has stored texts of different lengths")
    rated = rows.dropna(subset="h")
    adjusted = bool(rated["h"].any())
    rows = rated if adjusted else rows
    y, longer = rows["y"].to_numpy(float), np.sign(rows["doublings"].to_numpy(float))
    columns = ["doublings", "h"] if adjusted else ["doublings"]
    design = np.column_stack([rows[columns].to_numpy(float), np.ones(len(rows))])
    slope = low = high = None
    if np.linalg.matrix_rank(design) == design.shape[1] and not is_separated(design, y):
        coefficients, prompts = fit_logistic(design, y), pd.factorize(rows["prompt"])[0]
        reach = float(margins(design, y, coefficients, prompts, np.eye(1, design.shape[1]))[0])
        slope = float(coefficients[0])
        low, high = slope - reach, slope + reach
    by_people = float(0.5 + np.mean(rows["h"] * longer) / 2) if adjusted else None
    by_judge = float(0.5 + np.mean((y - 0.5) * longer))
    return LengthPreference(len(rows), by_judge, by_people, slope, low, high, adjusted)
