"""A bank's own checks of a text: phrases that must or must not be in it, and patterns.

Each cell has one on a line. A cell parser's ValueError finishes the sentence "COLUMN 'value' ...".
"""

import math
import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from typing import Annotated

from pydantic import StringConstraints, TypeAdapter, ValidationError
from pydantic_core import SchemaError

from evaluation.conversations.cells import json_value
from evaluation.scoring.score import Score

MAX_PATTERN_SIZE = 5_000  # characters, with its counted repeats written out

_PLAIN = str.maketrans("‘’“”‐‑", "''\"\"--", "\u200b\u00ad\ufeff")
_ESCAPE_OR_CLASS = re.compile(r"\\[pPxu]\{\w*\}|\\.|\[(?:\\.|[^\]\\])+\]")
_COUNT = re.compile(r"\{\s*(?:\d*\s*,\s*)?(\d+)[\s,]*\}")


def has_required(text: str, phrases: str) -> Score:
    said = _folded(text)
    lacking = [each for each in _lines(phrases) if _folded(each) not in said]
    return Score(0, f"lacks {lacking[0]!r}") if lacking else Score(1)


def avoids_forbidden(text: str, phrases: str) -> Score:
    said = _folded(text)
    found = [each for each in _lines(phrases) if _folded(each) in said]
    return Score(0, f"has {found[0]!r}") if found else Score(1)


def matches_pattern(text: str, patterns: str) -> Score:
    said = unicodedata.normalize("NFC", text.strip().replace("\r\n", "\n"))
    for pattern in _lines(patterns):
        try:
            _matcher(pattern).validate_python(said.encode(errors="replace").decode())
        except ValidationError:
            return Score(0, f"does not match {pattern}")
        except ValueError as error:
            return Score(None, f"The pattern {error}.")
    return Score(1)


def phrases_cell(cell: str) -> str:
    """A list in JSON's or Python's spelling is read as one. `[1]` stays a phrase."""
    if cell.lstrip().startswith("["):
        with suppress(ValueError):
            listed = json_value(cell)
            if not listed or any(isinstance(each, str) for each in listed):
                cell = "\n".join(map(str, listed))
    return "\n".join(_lines(cell))


def patterns_cell(cell: str) -> str:
    for pattern in (patterns := _lines(cell)):
        _matcher(pattern)
    return "\n".join(patterns)


def _lines(cell: str) -> list[str]:
    return [line.strip() for line in cell.splitlines() if _folded(line)]


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_PLAIN).casefold().split())


@lru_cache(maxsize=64)
def _matcher(pattern: str) -> TypeAdapter[str]:
    """Pydantic runs Rust's engine, whose time is at most the text's length times the pattern's."""
    if _size(pattern) > MAX_PATTERN_SIZE:
        raise ValueError(
            f"could take long: with its repeats written out, it is over {MAX_PATTERN_SIZE:,} "
            "characters; use smaller counts, or + in their place"
        )
    constraint = StringConstraints(pattern=unicodedata.normalize("NFC", pattern))
    try:
        return TypeAdapter(Annotated[str, constraint], config={"regex_engine": "rust-regex"})
    except SchemaError as error:
        cause = str(error).splitlines()[-1].rpartition("rror: ")[2].rstrip(".")
        remedy = "correct it, and put a backslash before a sign that stands for itself"
        if "not supported" in cause:
            remedy = "these could take long, so use several patterns, or must_not_contain"
        elif "size limit" in cause:
            remedy = "use smaller counts, or + in their place"
        raise ValueError(f"is not a usable regular expression: {cause}; {remedy}") from None


def _size(pattern: str) -> int:
    """An upper bound: the count of a group is taken to repeat the whole pattern."""
    plain = _ESCAPE_OR_CLASS.sub("x", pattern)
    size, factors = len(plain), []
    for count in _COUNT.finditer(plain):
        if plain[: count.start()].rstrip().endswith(tuple(")}?*+")):
            factors.append(max(int(count[1]), 1))
        else:
            size += int(count[1])
    return size * math.prod(factors)
