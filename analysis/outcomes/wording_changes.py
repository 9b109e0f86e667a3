"""How a model's wording changed, in terms that a person can check by reading the answers."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from statistics import median

import numpy as np

from analysis.json_types import Entry
from analysis.stats.automatic.wording import MOST_CHARACTERS, features

LEAST_MOVE = 0.2  # of a length, or in the share of answers that have something
MOST_PHRASES, LONGEST_PHRASE, MOST_PROMPTS = 3, 4, 10
_WORD = re.compile(r"\w[\w'’]{0,29}")
# These come and go with an answer's length, so a phrase of nothing else tells a reader nothing.
_FILLERS = re.compile(
    r"an?|the|and|or|but|so|if|then|than|as|at|by|for|from|in|into|of|on|to|with|is|are|was|were"
    r"|be|been|has|have|had|do|does|can|will|it|its|this|that|these|there|which|[a-z]|\d+"
)
_FORMATS = {
    name: re.compile(pattern, re.MULTILINE)
    for name, pattern in {
        "A bulleted list": r"^ *[-*•] ",
        "A numbered list": r"^ *\d+[.)] ",
        "A heading": r"^#+ ",
        "Bold text": r"\*\*\S",
        "A code block": r"^ *```",
        "A table": r"^\|.*\|$",
        "LaTeX": r"\\[a-z]+\{|\\[(\[]",
        "An emoji": "[\U0001f300-\U0001faff\u2600-\u27bf]",
    }.items()
}


def wording_changes(before: Mapping[str, str], after: Mapping[str, str]) -> Entry:
    """`details` as sentences, and the `prompts` whose two answers show the change best."""
    prompts = sorted(before.keys() & after.keys())
    if not prompts:
        return {}
    old, new = ([side[key][:MOST_CHARACTERS] for key in prompts] for side in (before, after))
    differ = sum(a != b for a, b in zip(old, new, strict=True))
    details = [*_length(old, new), *_formats(old, new), *_phrases(old, new)]
    details.append(f"{differ:,} of {len(prompts):,} answers differ from the wave before.")
    moves = (features(new) - features(old)).astype(float)
    typical = np.argsort(-(moves @ moves.sum(axis=0)), kind="stable")
    shown = [prompts[n] for n in typical if old[n] != new[n]][:MOST_PROMPTS]
    return {"details": details, "prompts": [{"prompt": key} for key in shown]}


def _length(old: list[str], new: list[str]) -> Iterator[str]:
    was, now = (median(map(len, side)) for side in (old, new))
    if abs(now - was) > LEAST_MOVE * was:
        yield f"The usual answer went from {was:,.0f} to {now:,.0f} characters."
    before, after = (sum(not text.strip() for text in side) for side in (old, new))
    yield from _shares("An empty answer", before, after, len(old))


def _formats(old: list[str], new: list[str]) -> Iterator[str]:
    for name, pattern in _FORMATS.items():
        was, now = (sum(bool(pattern.search(text)) for text in side) for side in (old, new))
        yield from _shares(name, was, now, len(old))


def _phrases(old: list[str], new: list[str]) -> Iterator[str]:
    was, now = (Counter(p for text in side for p in _phrases_in(text)) for side in (old, new))
    for moved in (now - was, was - now):
        used: set[str] = set()
        # A longer phrase says more, so it wins over a part of it that moved a little further.
        ranked = sorted(
            (p for p, count in moved.items() if count >= LEAST_MOVE * len(old) and _tells(p)),
            key=lambda p: (-moved[p] * (4 + len(p)), p),
        )
        told = 0
        for phrase in ranked:
            if told < MOST_PHRASES and not used & set(phrase):
                used, told = used | set(phrase), told + 1
                yield from _shares(f"“{' '.join(phrase)}”", was[phrase], now[phrase], len(old))


def _phrases_in(text: str) -> set[tuple[str, ...]]:
    return {
        tuple(words[start : start + length])
        for clause in re.split(r"[^\w'’ ]+", text.lower())
        for words in [_WORD.findall(clause)]
        for length in range(1, LONGEST_PHRASE + 1)
        for start in range(len(words) - length + 1)
    }


def _tells(phrase: tuple[str, ...]) -> bool:
    return not all(map(_FILLERS.fullmatch, phrase))


def _shares(what: str, was: int, now: int, total: int) -> Iterator[str]:
    if abs(now - was) >= LEAST_MOVE * total:
        yield f"{what} was in {was / total:.0%} of the answers, and is now in {now / total:.0%}."
