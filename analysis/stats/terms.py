"""The random terms of the mixed models, and which of them a design can identify."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from scipy import sparse

from analysis.stats.likelihood import Codes, Floats, indicators

GROUPS = {
    "prompt": ["prompt"],
    "rater": ["rater"],
    "response": ["prompt", "model", "week"],
    "prompt_model": ["prompt", "model"],
    "rater_week": ["rater", "week"],
}
NESTED = ("response", "prompt_model", "prompt")
CROSSED = ("rater_week", "rater")

# Of two terms that a design confounds, the earlier one stays.
SIMPLE = ("prompt", "rater")
FULL = (*SIMPLE, "response", "prompt_model", "rater_week")

NEGLIGIBLE = 1e-9


def group_codes(frame: pd.DataFrame, columns: list[str]) -> Codes:
    """Number the distinct combinations of `columns` in sorted order.

    Args:
        frame: Any frame.
        columns: The names of those that define a group.

    Returns:
        Each row's group, from 0.
    """
    return np.asarray(frame.groupby(columns, observed=True).ngroup(), dtype=np.intp)


@dataclass(frozen=True)
class RandomTerms:
    """The identified terms, nested then crossed as the likelihood orders them, and the rest.

    Attributes:
        groups: For each identified term, every score's group.
        rough_ratios: Each variance over the residual's, for the search to start from.
        dropped: The other terms, each with the reason.
    """

    groups: dict[str, Codes]
    rough_ratios: Floats
    dropped: dict[str, str]


def identify(scores: pd.DataFrame, terms: Sequence[str], cells: Codes) -> RandomTerms:
    """Split `terms` into those that the data identify and the rest.

    REML sees only what the cell means leave. A variance is identified when the covariance
    that it adds there is no combination of those of the residual and the earlier terms.

    Args:
        scores: Column `score`, and those that `GROUPS` names for the terms.
        terms: Keys of `GROUPS`. Of two that are confounded, the earlier stays.
        cells: Each score's model-by-week cell.

    Returns:
        The terms that stay, and why the others do not.
    """
    names = ["residual", *terms]
    groups = [np.arange(len(scores)), *(group_codes(scores, GROUPS[term]) for term in terms)]
    overlap = _overlap(groups, cells)
    kept, dropped = [0], {}
    for index, name in enumerate(terms, start=1):
        own, shared = overlap[index, index], overlap[kept, index]
        weights = np.linalg.solve(overlap[np.ix_(kept, kept)], shared)
        if groups[index].max() == 0:
            dropped[name] = "it has a single level"
        elif own < NEGLIGIBLE * (np.bincount(groups[index]) ** 2).sum():
            dropped[name] = "it cannot be told apart from the waves' means, which now include it"
        elif own - weights @ shared < NEGLIGIBLE * own:
            twins = [
                names[k] for k, weight in zip(kept, weights, strict=True) if abs(weight) > 1e-6
            ]
            dropped[name] = f"it cannot be told apart from the {' and '.join(twins)} variance"
        else:
            kept.append(index)
    kept[1:] = sorted(kept[1:], key=lambda index: (*NESTED, *CROSSED).index(names[index]))
    left = scores["score"] - scores["score"].groupby(cells).transform("mean")
    ratios = _rough_ratios(left.to_numpy(), [groups[i] for i in kept], overlap[np.ix_(kept, kept)])
    return RandomTerms({names[index]: groups[index] for index in kept[1:]}, ratios, dropped)


def _rough_ratios(left: Floats, groups: list[Codes], overlap: Floats) -> Floats:
    """Moment estimates (MINQUE(0)). On a complete design they are already REML's, if positive."""
    squares = [(np.bincount(codes, left) ** 2).sum() for codes in groups]
    variances = np.linalg.solve(overlap, squares)
    return np.asarray(variances[1:] / max(variances[0], left.var() / 20))


def _overlap(groups: list[Codes], cells: Codes) -> Floats:
    """trace(P Zi Zi' P Zj Zj') for all pairs of groupings, where P removes the cell means."""
    basis = indicators(cells) @ sparse.diags_array(np.bincount(cells) ** -0.5)
    designs = [indicators(codes) for codes in groups]
    spread = [basis.T @ design for design in designs]
    # The operations that it takes to multiply a grouping's spread by its own transpose.
    work = [(part.count_nonzero(axis=0).astype(float) ** 2).sum() for part in spread]
    per_cell = [part.count_nonzero(axis=1).astype(float) for part in spread]
    overlap = np.empty((len(groups), len(groups)))
    for i, j in combinations_with_replacement(np.argsort(work, kind="stable"), 2):
        counts = designs[i].T @ designs[j]
        # The trace is the sum of squares of Zi' P Zj. Many weeks make that matrix the cheaper
        # way, and many prompts make it cheaper to expand the square.
        direct = per_cell[i] @ per_cell[j]
        square = spread[i] @ spread[i].T if work[i] < direct else None
        if square is None or direct < work[i] + square.count_nonzero(axis=0) @ per_cell[j]:
            left = counts - spread[i].T @ spread[j]
            trace = (left * left).sum()
        else:
            expanded = square @ spread[j] - 2 * (spread[i] @ counts)
            trace = (counts * counts).sum() + (expanded * spread[j]).sum()
        overlap[i, j] = overlap[j, i] = trace
    return overlap
