"""Passages in which an answer repeats a model's own system text, which would name that model."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from evaluation.masking.folding import character_end, fold
from evaluation.masking.hiding import Masked

QUOTATION_MASK = "[instructions hidden]"
RUN = 12  # words in a row. Fewer are often a fact or a phrase that the answer needs.
SHORTEST_WHOLE = 5  # a text shorter than a run is hidden where all of it is repeated

Run = tuple[str, ...]
_UNSPACED = "\u0e00-\u0eff\u3040-\u9fff"  # in these scripts a character counts as a word
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")


def mask_quotations(text: str, systems: Sequence[str], *, given: Iterable[str] = ()) -> Masked:
    """`systems` has one text for each model, so that all models' answers are treated alike.

    What the `given` texts hold stays, as does what all of several models were told.
    """
    if not (telling := _telling_runs(tuple(systems))):
        return Masked(text, 0)
    found = list(_WORD.finditer(fold(text)))
    words = [word[0] for word in found]
    quoted = [
        (at, run)
        for length in set(map(len, telling))
        for at, run in enumerate(_runs(words, length))
        if run in telling
    ]
    known = _spaced(_words("\n".join(given))) if quoted else ""
    spans: list[list[int]] = []
    for at, run in sorted(quoted):
        if _spaced(run) in known:
            continue
        if spans and at <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], at + len(run))
        else:
            spans.append([at, at + len(run)])
    starts = [0, *(character_end(text, found[end - 1].end()) for _, end in spans)]
    ends = [*(found[start].start() for start, _ in spans), len(text)]
    kept = (text[start:end] for start, end in zip(starts, ends, strict=True))
    return Masked(QUOTATION_MASK.join(kept), len(spans))


@lru_cache(maxsize=32)
def _telling_runs(systems: tuple[str, ...]) -> frozenset[Run]:
    texts = [_words(system) for system in systems]
    each = [
        set(_runs(words, min(RUN, len(words)))) if len(words) >= SHORTEST_WHOLE else set()
        for words in texts
    ]
    shared = set.intersection(*each) if len(each) > 1 else set()
    return frozenset(run for runs in each for run in runs - shared)


def _words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def _runs(words: Sequence[str], length: int) -> list[Run]:
    return [tuple(words[at : at + length]) for at in range(len(words) - length + 1)]


def _spaced(words: Iterable[str]) -> str:
    return f" {' '.join(words)} "
