"""Exact tests of whether a model words its answers as it did. They need no reference."""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache
from math import ceil, exp

import numpy as np
from numpy.typing import NDArray

from analysis.stats.alarm.change import Floats
from analysis.stats.automatic.permutation import SMALLEST_P, Outcome, shift_test

Features = NDArray[np.float32]

BUCKETS = 1024
LENGTH = 256  # of an answer's vector. Whole numbers, so that every processor sums them alike.
MOST_CHARACTERS = 20_000
MOST_PROMPTS = 2000  # in the sign-flip test, whose cost grows with their square
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # scripts in which a character is a word
_WORD = re.compile(rf"[^\W{_UNSPACED}]+|\S|\n")


def words(text: str) -> list[str]:
    """Split a text as the tests do.

    Args:
        text: An answer. Only its first 20,000 characters count.

    Returns:
        Its words, signs and line breaks, in lower case.
    """
    return _WORD.findall(text[:MOST_CHARACTERS].lower())


def features(texts: Sequence[str | None]) -> Features:
    """Hash which words and pairs of words each answer has.

    Args:
        texts: One wave's answer to each prompt, or None where it is missing.

    Returns:
        Prompts × buckets. The row of a missing answer is zero, and no other is.
    """
    rows = np.zeros((len(texts), BUCKETS), np.float32)
    for row, text in zip(rows, texts, strict=True):
        if text is not None:
            single = np.array([1, *map(_hash, words(text)), 2], np.uint64)  # with a start and end
            pairs = (single[:-1] * np.uint64(0x9E3779B1) + single[1:]) >> np.uint64(7)
            found = np.unique(np.concatenate([single[1:-1], pairs])).astype(np.int64)
            counts = np.bincount(found % BUCKETS, (found // BUCKETS % 2) * 2 - 1, BUCKETS)
            counts[0] += not counts.any()
            row[:] = np.rint(counts * LENGTH / np.sqrt(counts @ counts))
    return rows


@lru_cache(maxsize=200_000)
def _hash(word: str) -> int:
    return zlib.crc32(word.encode(errors="replace"))


def direction_test(waves: Sequence[Features], latest: int, level: float) -> Outcome:
    """Test whether the answers to many prompts moved the same way, by flipping signs.

    Args:
        waves: The features of each wave, in order.
        latest: So many of the last waves are set against as many of the first.
        level: The p-value that matters. It sets the number of flips.

    Returns:
        The p-value, and how far the agreement among the prompts stands out.
    """
    old, new = np.stack(waves[:latest]), np.stack(waves[-latest:])
    answered = np.any(old, axis=2, keepdims=True) & np.any(new, axis=2, keepdims=True)
    differences = ((new - old) * answered).sum(axis=0)
    moved = differences[differences.any(axis=1)][:MOST_PROMPTS]
    products = (moved @ moved.T).astype(float)
    lengths = np.sqrt(products.diagonal())
    cosines = np.rint(1000 * products / np.outer(lengths, lengths))
    between = cosines - np.diag(cosines.diagonal())
    if not between.any():
        return Outcome()
    z = float(between.sum() / np.sqrt(2 * (between**2).sum()))
    if z > 10 and (bound := _tail_bound(cosines)) < level / 100:
        return Outcome(max(bound, SMALLEST_P), z)
    return Outcome(_flipped_p(between.astype(np.float32), level), z)


def _flipped_p(between: Features, level: float) -> float:
    """Stops as soon as it is certain to end above the level."""
    flips, observed = ceil(10 / level), between.sum(dtype=float)
    generator, done, as_large = np.random.default_rng(0), 0, 0
    while done < flips:
        size = min(max(done, 64), 8192, flips - done)
        signs = generator.integers(2, size=(size, len(between)), dtype=np.int8) * np.float32(2) - 1
        as_large += int((((signs @ between) * signs).sum(axis=1, dtype=float) >= observed).sum())
        done += size
        if as_large + 1 > level * (flips + 1):
            return 1.0
    return (as_large + 1) / (flips + 1)


def _tail_bound(products: Floats) -> float:
    """Chernoff's bound with normal multipliers, whose tails are heavier than those of signs."""
    spread = np.linalg.eigvalsh(products)
    rates = np.linspace(0, 0.499, 100) / spread.max()
    exponents = -rates * products.sum() - np.log1p(-2 * np.outer(rates, spread)).sum(axis=1) / 2
    return exp(exponents.min())


def novelty_test(waves: Sequence[Features], latest: int, level: float) -> Outcome:
    """Test whether the latest answers are the odd ones out, each in a way of its own.

    Args:
        waves: The features of each wave, in order. It takes three to have an odd one out.
        latest: How many of the last waves are set against the rest.
        level: The p-value that matters.

    Returns:
        The one-sided p-value, and how far the latest answers stand out.
    """
    stacked = np.stack(waves)
    answered = stacked.any(axis=2)
    others = stacked.sum(axis=0) - stacked
    likeness = np.einsum("wpb,wpb->wp", stacked, others) / np.maximum(answered.sum(axis=0) - 1, 1)
    found = shift_test(np.where(answered, -likeness, np.nan), latest, 2 * level)
    return Outcome(found.p / 2, found.z) if found.z > 0 and found.p < 1 else Outcome()
