"""Chooses the cheaper order in which to eliminate a mixed model's effects."""

import numpy as np
from scipy import sparse

from analysis.stats.cells import Cells
from analysis.stats.errors import NotEstimableError
from analysis.stats.likelihood import Codes, Floats, Likelihood, indicators
from analysis.stats.terms import CROSSED, NESTED
from analysis.stats.week_by_week import WEEKLY, WeekByWeek

# Either order ends in one dense matrix, whose cost grows with its cube.
MAX_DENSE_EFFECTS = 5000


def cheaper_likelihood(
    outcome: Floats, cells: Cells, design: Floats | None, groups: dict[str, Codes]
) -> Likelihood | WeekByWeek:
    """Set up the criterion prompt by prompt, or week by week. Both give the same values.

    Args:
        outcome: The scores.
        cells: Their model-by-week cells.
        design: The cell means are this times the coefficients. With None, each has its own.
        groups: For each random term, nested then crossed, every score's group.

    Returns:
        The one that takes fewer operations.

    Raises:
        NotEstimableError: The design is too large for both.
    """
    sizes = {term: int(codes.max()) + 1 for term, codes in groups.items()}
    weeks = np.unique(cells.weeks, return_inverse=True)[1][cells.codes]
    count, means = int(weeks.max()) + 1, len(cells.models)
    fixed = means if design is None else design.shape[1]
    crossed = fixed + sum(sizes.get(term, 0) for term in CROSSED)
    lasting = sum(size for term, size in sizes.items() if term not in WEEKLY)
    width = len(set(cells.models)) if design is None else 0
    if "rater_week" in groups:
        width += np.bincount(weeks[np.unique(groups["rater_week"], return_index=True)[1]]).max()
    # The weeks' blocks are held together, so they count as the square with as many entries.
    by_week = max(fixed, lasting, int(np.sqrt(count * width * (width + lasting))))
    if min(crossed, by_week) > MAX_DENSE_EFFECTS:
        raise NotEstimableError(
            f"the design needs a matrix of {min(crossed, by_week):,} rows, "
            f"and the limit is {MAX_DENSE_EFFECTS:,}"
        )
    prompts = sizes.get("prompt_model", 0) + sizes.get("prompt", 0)
    weekly_is_cheaper = (
        lasting**3 + count * width * (width + lasting) ** 2 < crossed**3 + prompts * crossed**2
    )
    if crossed > MAX_DENSE_EFFECTS or (by_week <= MAX_DENSE_EFFECTS and weekly_is_cheaper):
        return WeekByWeek(outcome, weeks, cells.codes, design, groups)
    columns = indicators(cells.codes)
    return Likelihood(
        outcome,
        columns if design is None else columns @ sparse.csr_array(design),
        [groups[term] for term in NESTED if term in groups],
        [groups[term] for term in CROSSED if term in groups],
    )
