"""Resampling that keeps together what shares an item or a template."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.stats.audit.grid import Floats, Grid, mean, ratio
from analysis.stats.audit.nulls import Null, against

SEED = 0
CHUNK_VALUES = 2**22  # draws are made so many values at a time, to bound memory


@dataclass(frozen=True)
class Block:
    """One line on one benchmark.

    Attributes:
        items: Numbered within the benchmark.
        outcomes: Items × generations × templates × (correct, parsed).
        asked: Generations × templates.
        adjacent: Whether each generation follows the one before it.
    """

    items: NDArray[np.intp]
    outcomes: NDArray[np.uint8]
    asked: NDArray[np.bool_]
    adjacent: NDArray[np.bool_]

    def drifts(self, sums: Floats) -> Floats:
        """|SDR| of each transition, from sums over items with a leading axis of draws."""
        scores = mean(ratio(sums[..., 0], sums[..., 1]))
        return 100 * np.abs(np.diff(scores, axis=1))[:, self.adjacent]


def paired_null(items: pd.DataFrame, draws: int) -> tuple[Null, int] | None:
    """Test for drift by shuffling the generations within each item.

    Args:
        items: Columns `line`, `benchmark`, `generation`, `template`, `item` and `correct`: 1, 0 or
            NaN.
        draws: How many to make.

    Returns:
        The test and how many transitions it covers, or None where it covers none.
    """
    rng = np.random.default_rng(SEED)
    observed, shuffled = [], []
    for _, blocks in _benchmarks(items):
        for block in blocks:
            # Generations can trade places only under a template that all of them had.
            outcomes = block.outcomes[:, :, block.asked.all(axis=0)]
            if outcomes.size:
                own = block.drifts(outcomes.sum(axis=0)[None].astype(float))
                scored = ~np.isnan(own[0])
                observed.append(own[:, scored])
                shuffled.append(block.drifts(_shuffled_sums(outcomes, draws, rng))[:, scored])
    if not (transitions := sum(each.size for each in observed)):
        return None
    return against(float(np.hstack(observed).mean()), mean(np.hstack(shuffled))), transitions


def item_bootstrap(items: pd.DataFrame, draws: int) -> Floats | None:
    """Mean |SDR|, observed and then with each benchmark's items redrawn for all lines alike.

    Args:
        items: As for `paired_null`.
        draws: How many to make.

    Returns:
        1 + draws values, or None where there is no transition.
    """
    rng = np.random.default_rng(SEED)
    drifts = []
    for count, blocks in _benchmarks(items):
        sums: list[list[Floats]] = [[] for _ in blocks]
        for weights in _item_weights(count, draws, rng):
            for block, parts in zip(blocks, sums, strict=True):
                parts.append(np.tensordot(weights[:, block.items], block.outcomes, 1))
        drifts += [b.drifts(np.concatenate(parts)) for b, parts in zip(blocks, sums, strict=True)]
    return mean(np.hstack(drifts)) if drifts else None


def template_bootstrap(grid: Grid, draws: int) -> Floats | None:
    """Mean |SDR|, observed and then with each benchmark's templates redrawn for all lines alike.

    Args:
        grid: The audit's records.
        draws: How many to make.

    Returns:
        1 + draws values, or None where no benchmark has two templates.
    """
    rng = np.random.default_rng(SEED)
    weights, varied = np.ones((1 + draws, len(grid.records))), False
    for rows in grid.records.groupby("benchmark").indices.values():
        template, names = pd.factorize(grid.records["template"].iloc[rows], sort=True)
        times = rng.multinomial(len(names), np.full(len(names), 1 / len(names)), draws)
        weights[1:, rows] = times[:, template]
        varied |= len(names) > 1
    return mean(np.abs(grid.sdr(grid.rates(), weights))) if varied else None


def _benchmarks(items: pd.DataFrame) -> Iterator[tuple[int, list[Block]]]:
    """Each benchmark's number of items, and its lines that have a transition."""
    for _, rows in items.groupby("benchmark"):
        numbered = rows.assign(item=pd.factorize(rows["item"], sort=True)[0])
        blocks = (_block(of_line) for _, of_line in numbered.groupby("line"))
        yield int(numbered["item"].max()) + 1, [block for block in blocks if block.adjacent.any()]


def _block(rows: pd.DataFrame) -> Block:
    (item, items), (generation, generations), (template, templates) = (
        pd.factorize(rows[column], sort=True) for column in ("item", "generation", "template")
    )
    outcomes = np.zeros((len(items), len(generations), len(templates), 2), np.uint8)
    outcomes[item, generation, template] = np.c_[rows["correct"] == 1, rows["correct"].notna()]
    asked = np.zeros(outcomes.shape[1:3], bool)
    asked[generation, template] = True
    return Block(items.to_numpy(), outcomes, asked, np.diff(generations) == 1)


def _shuffled_sums(outcomes: NDArray[np.uint8], draws: int, rng: np.random.Generator) -> Floats:
    varies = (outcomes != outcomes[:, :1]).any(axis=(1, 2, 3))  # the rest add the same to any draw
    fixed, moving = outcomes[~varies].sum(axis=0), outcomes[varies].astype(np.float32)
    count, generations = moving.shape[:2]
    sums = np.tile(fixed.astype(float), (draws, 1, 1, 1))
    step = max(CHUNK_VALUES // max(count * generations, 1), 1)
    flat = moving.reshape(count * generations, *moving.shape[2:])
    for start in range(0, draws, step):
        chunk = sums[start : start + step]
        labels = np.tile(np.arange(generations), (len(chunk), count, 1))
        labels = rng.permuted(labels, axis=2, out=labels).reshape(len(chunk), -1)
        for generation in range(generations):
            chunk[:, generation] += np.tensordot((labels == generation).astype(np.float32), flat, 1)
    return sums


def _item_weights(count: int, draws: int, rng: np.random.Generator) -> Iterator[Floats]:
    yield np.ones((1, count))
    step = max(CHUNK_VALUES // count, 1)
    for start in range(0, draws, step):
        chances = np.full(count, 1 / count)
        yield rng.multinomial(count, chances, min(step, draws - start)).astype(float)
