"""Finding responses by their words, in any letter case, and the passage that matched."""

import re
from collections import defaultdict
from functools import cache, reduce
from operator import or_

from django.db import connection
from django.db.models import (
    Avg,
    Count,
    FloatField,
    JSONField,
    Max,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    Sum,
)
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast, Length

from analysis.pages.answers import Marked, readable_responses
from evaluation.models import Response, Study
from ratings.models import Rating

NEWEST_FIRST = ("-wave", "-model", "-prompt")
# Any of those that `str.split` cuts at, so that a phrase pasted from an answer finds it.
_SPACES = f"[{''.join(filter(str.isspace, map(chr, range(0x3001))))}]+"
_ALIKE = str.maketrans(
    {
        "\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}": "i",
        "\N{LATIN SMALL LETTER DOTLESS I}": "i",
        "\N{RIGHT SINGLE QUOTATION MARK}": "'",  # which models write and keyboards lack
    }
)


def pattern_for(words: str) -> str:
    """A regular expression that Python and PostgreSQL read alike.

    It spells out each letter's cases, since SQLite knows them for ASCII alone, and PostgreSQL
    by its locale.
    """
    return _SPACES.join(
        "".join(map(_any_case, re.findall("[sS]{2}|.", word))) for word in words.split()
    )


def _any_case(letter: str) -> str:
    folded = _fold(letter)
    others = _letters_by_fold().get(folded, "")
    if len(folded) > 1:  # such as ß, whose capitals are SS
        return f"(?:[{others}]|{''.join(map(_any_case, folded))})"
    return f"[{folded}{others}]" if others else re.escape(letter)


def _fold(text: str) -> str:
    return text.translate(_ALIKE).casefold()


@cache
def _letters_by_fold() -> dict[str, str]:
    letters: dict[str, str] = defaultdict(str)
    for letter in map(chr, range(0x20000)):  # no later character has a case
        if (folded := _fold(letter)) != letter:
            letters[folded] += letter
    return letters


def matching(study: Study, responses: QuerySet[Response], words: str) -> QuerySet[Response]:
    """Those with the words in their text, their prompt or its id."""
    pattern = pattern_for(words)
    prompts = study.prompts.filter(Q(key__regex=pattern) | Q(text__regex=pattern))
    in_text = Q(text__regex=pattern)
    if connection.vendor == "sqlite":
        # It runs regular expressions in Python. Its own LIKE rules most texts out much faster.
        in_text = reduce(or_, (Q(text__icontains=clue) for clue in _clues(words))) & in_text
    return responses.filter(Q(prompt__in=prompts) | in_text)


def searched_version(study: Study) -> object:
    """Of all that a search reads. Only an import, or its undoing, leaves a text's length alone."""
    texts = readable_responses(study).values_list("wave").order_by("wave")
    return (
        list(texts.annotate(Count("pk"), length=Sum(Length("text")))),
        study.imports.aggregate(Max("pk")),
        list(study.study_models.order_by("pk").values_list("name")),
        hash(tuple(study.prompts.order_by("pk").values_list("key", "text", "domain"))),
    )


def _clues(words: str) -> list[str]:
    """Every match holds one of these, but for the case of ASCII letters."""
    plain = (c if (cases := _any_case(c)) == c or cases.isascii() else " " for c in words)
    if runs := "".join(plain).split():
        return [max(runs, key=len)]
    for letter in map(_fold, "".join(words.split())):
        if len(letter) == 1 and letter != "s":  # which may be half of a ß
            return [letter, *_letters_by_fold().get(letter, "")]
    return [""]


def by_score(study: Study, responses: QuerySet[Response], *, lowest: bool) -> QuerySet[Response]:
    """By the mean that `with_ratings` gives. The unrated come last either way."""
    criterion = study.design.rating.primary_criterion
    score = Cast(KeyTextTransform(criterion, Cast("scores", JSONField())), FloatField())
    own = Rating.objects.current().filter(
        task__response=OuterRef("pk"), task__wave=OuterRef("wave")
    )
    mean = Subquery(own.values("task__response").annotate(mean=Avg(score)).values("mean"))
    order = mean.asc(nulls_last=True) if lowest else mean.desc(nulls_last=True)
    return responses.order_by(order, *NEWEST_FIRST)


def passage(text: str, pattern: str, length: int) -> Marked:
    """About `length` characters around the first match, in stretches: True where they match."""
    first = re.search(pattern, text) if pattern else None
    start, end = first.span() if first else (0, 0)
    start = 0 if end < length else max(0, min(start - length // 3, len(text) - length))
    end = max(end, start + length)
    parts = re.split(f"({pattern})", text[start:end]) if first else [text[start:end]]
    parts[0] = "…" * (start > 0) + parts[0]
    parts[-1] += "…" * (end < len(text))
    return [(part, place % 2 == 1) for place, part in enumerate(parts) if part]
