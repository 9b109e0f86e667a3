"""Where names stand in folded text, however they are spelled."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from evaluation.masking import known_names
from evaluation.masking.folding import GAP, fold

SHORTEST_NAME = 4

GAPS = f"{GAP}*+"
# Not \w: a name also ends at a Chinese character or a Korean particle.
LETTER = r"[a-z\u0370-\u052f]"
_BETWEEN = rf"{GAPS}(?:[./:]|[ \t]?{GAPS}[-\n]?{GAPS} ?){GAPS}"
_PIECE = re.compile(r"\d+|[^\d\s!-/:-@\[-`]+")
# Scripts without spaces mark no start, and neither does code: useChatGPT.
_WORD_START = rf"(?:(?<!{LETTER})|(?=[^\x00-\u052f]|chatgpt|claude|openai|deepseek))"
_WORD_END = re.compile(rf"(?!{LETTER})")
_REST_OF_WORD = re.compile(rf"{LETTER}*")


class Kind(Enum):
    """From the surest sign of an origin to the least sure."""

    OWN = auto()
    DISTINCT = auto()
    ALSO_WORD = auto()
    MOSTLY_WORD = auto()


class Name(NamedTuple):
    start: int
    end: int
    kind: Kind
    key: str  # the same for every spelling


class _Finder:
    def __init__(self, names: Iterable[tuple[str, Kind]]) -> None:
        self._kinds: dict[str, Kind] = {}
        spellings = set()
        for name, kind in sorted(names, key=lambda entry: entry[1].value):
            if folded := fold(name.replace("_", "-")).replace(GAP, "").strip():
                self._kinds.setdefault(key_of(folded), kind)
                spellings.add(folded)
        longest_first = sorted(spellings, key=lambda name: (name[0], -len(key_of(name))))
        # One branch for each first letter keeps the search quick.
        branches = "|".join(
            f"{re.escape(first)}(?:{'|'.join(map(self._after_first, group))})"
            for first, group in groupby(longest_first, lambda name: name[0])
        )
        self._pattern = re.compile(rf"{_WORD_START}(?:{branches or '(?!)'})")

    def _after_first(self, name: str) -> str:
        """The name as written, or its letters and numbers with any separators between them."""
        pieces = [GAPS.join(map(re.escape, piece)) for piece in _PIECE.findall(name)]
        first, pattern = re.escape(name[0]), re.escape(name[1:])
        if pieces and pieces[0].startswith(first):
            loose = _BETWEEN.join(pieces).removeprefix(first)
            pattern = loose if re.fullmatch(r"[\w .-]*\w", name) else f"(?:{pattern}|{loose})"
        if name[-1] > "\u052f" or self._kinds[key_of(name)] is Kind.DISTINCT:
            return pattern
        return pattern + (r"(?!\d)" if name[-1].isdigit() else _WORD_END.pattern)

    def find(self, folded: str) -> Iterator[Name]:
        for match in self._pattern.finditer(folded):
            key, end = key_of(match[0]), match.end()
            rest = _REST_OF_WORD.match(folded, end)
            if rest and rest[0] and key[-1:] <= "\u052f":
                # "Googles" and "ChatGPTs" are names still, but "open air" is not.
                if key[-1:].isalpha() and " " in match[0] and rest[0] != "s":
                    continue
                end = rest.end()
            yield Name(match.start(), end, self._kinds.get(key, Kind.OWN), key)


def key_of(folded: str) -> str:
    return "".join(_PIECE.findall(folded.replace(GAP, "")))


def find_names(folded: str, own: frozenset[str]) -> list[Name]:
    """The study's own names and the well-known ones, in order. They may overlap."""
    found = [*_own(own).find(folded), *_known().find(folded)]
    return sorted(found, key=lambda name: name.start)


@lru_cache(maxsize=1)
def _known() -> _Finder:
    kinds = {
        Kind.DISTINCT: known_names.DISTINCT,
        Kind.ALSO_WORD: known_names.ALSO_WORDS,
        Kind.MOSTLY_WORD: known_names.MOSTLY_WORDS,
    }
    return _Finder((name, kind) for kind, names in kinds.items() for name in names)


@lru_cache(maxsize=256)
def _own(names: frozenset[str]) -> _Finder:
    forms = (form for name in names for form in _forms(name.strip()))
    return _Finder(form for form in forms if len(form[0]) >= SHORTEST_NAME)


def _forms(name: str) -> Iterator[tuple[str, Kind]]:
    """All that "acme/Heron-7B@revision" goes by: itself, Heron-7B, Heron and Acme."""
    *folders, last = re.split(r"[/\\]", name.partition("@")[0].rstrip("/\\"))
    last = last.removesuffix(".gguf")
    yield from ((form, Kind.OWN) for form in (name, "/".join([*folders, last]), last))
    if len(folders) == 1 and _may_be_a_brand(folders[0]):
        yield folders[0], Kind.ALSO_WORD
    family = re.split(r"[-_ .:]?v?\d", last)[0]
    if _may_be_a_brand(family):
        yield family, Kind.ALSO_WORD
    if _may_be_a_brand(first := re.split(r"[-_ .:]", family)[0]):
        yield first, Kind.MOSTLY_WORD


def _may_be_a_brand(word: str) -> bool:
    return word.lower() not in known_names.GENERIC and word.lower() not in known_names.MOSTLY_WORDS
