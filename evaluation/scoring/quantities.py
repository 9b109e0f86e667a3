"""The amounts that a sentence gives, and which of them is its point."""

import re
from collections.abc import Collection
from fractions import Fraction

from evaluation.scoring.expressions import Quantity, expressions

_UNIT = r"[*_]*(?: ?(?!or\b|to\b|and\b)(?P<unit>[^\W\d]+))?[*_]*"
_EQUALS = re.compile(rf"{_UNIT} ?(?P<sign>[=≈])[ *]*")
_OPERATOR = re.compile(rf"{_UNIT} ?[+×÷] ?")
_ALTERNATIVE = re.compile(
    rf"{_UNIT}[ ,.;(]*(?:(?:(?:or|maybe|perhaps|possibly|else|(?:but |though )?(?:it )?"
    r"(?:could|might|may)(?: also)? be),? ){1,4}(?:[a-z] ?= ?)?|(?P<to>to) )[*_]*",
    re.IGNORECASE,
)
_MEASURE = (
    r"(?:year|month|week|day|hour|minute|second|dollar|cent|mile|yard|pound|ounce|gallon|quart"
    r"|(?:kilo|centi|milli)?(?:met(?:er|re)|lit(?:er|re)|gram))s?|f[eo]{2}t|inch(?:es)?|[kcm]?[mg]"
)
# These two are matched against the words between two amounts, followed by the second one's unit.
_CONVERTED = re.compile(
    rf"\W*({_MEASURE})\W+(?:(?:which|that) (?:is|equals)|i\.e\.|or)(?: about| roughly| equal to)?"
    rf"\W+(?!\1$)(?:{_MEASURE})"
)
_COMPOUND = re.compile(
    r" (?:hours?(?: and)? minute|minutes?(?: and)? second|years?(?: and)? month"
    r"|dollars?(?: and)? cent|f[eo]{2}t(?: and)? inche?)s?"
)
_LISTED = re.compile(r"[*_]*(?:,|,? and) (?:[a-z] ?= ?)?[*_]*")
_NEXT_WORD = re.compile(r"[*_]* ?([^\W\d]*)")
_DENIED = re.compile(
    r"(?:(?:\bnot|n['’]t|\bnever|\bneither|\bnor)(?: be| equal(?: to)?)?|\bthan|\binstead of"
    r"|[≠≤≥]|[<>]=|(?<=\w )[<>]|^<|!="
    r"|(?:^|answer is )(?:at (?:least|most)|up to|over|under))[ *_]*$",
    re.IGNORECASE,
)
_DENIED_AFTER = re.compile(r"[*_]* (?:is (?:wrong|incorrect)|or (?:more|less|fewer)\W*$)")
# What brings in a circumstance, as in "24 pages in 4 days", rather than a result.
_CIRCUMSTANCE = re.compile(
    r"""
    (?: \b(?: (?<!results\ )in|for|after|over|per|from|on|(?<!arrive\ )at|(?<!left\ )(?<!up\ )with
            | across|among|between|during|within|every|each|all|by|out\ of|of(?=\ the|\ [hi])
            | to\ (?!get|be|give|obtain|about|approx|a\ )[a-z]+
          )(?:\ (?:the|those|these|all|his|her|its|their|a|first|last|day|week|year)){0,3}[ *_]*
      | \([^()]*
    )$
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SIDE_CLAUSE = re.compile(
    r"""
    \b(?: which(?!\ (?:is|gives|makes|leaves|means|equals|comes))|since|because|given|assuming
        | if|when|including|after|using
    )\b(?:(?!,\ |\bso\b|\bthen\b)[^;:])*$
    """,
    re.VERBOSE | re.IGNORECASE,
)
_REACH = 120  # characters before a number that can decide its role


def quantities(text: str) -> list[Quantity]:
    """Each amount that is not denied. Working, alternatives and lists count as one."""
    found: list[Quantity] = []
    for quantity in expressions(text):
        joined = _joined(text, found[-1], quantity) if found else None
        found[len(found) - bool(joined) :] = [joined or quantity]
    return [each for each in found if not _is_denied(text, each)]


def results(sentence: str, given: Collection[Fraction]) -> list[Quantity]:
    """What the sentence arrives at: one amount, or two that it sets side by side, or none.

    `given` holds the question's numbers, which a response is likely to be only repeating.
    """
    found = quantities(sentence)
    found = [each for each in found if sentence.count("**", 0, each.start) % 2] or found
    main = [q for q in found if not _is_circumstance(sentence, q)]
    main = [q for q in main if not _SIDE_CLAUSE.search(_before(sentence, q))] or main
    if main:
        worked = [q for q in main if "=" in sentence[max(0, q.start - 2) : q.end]]
        found = found[found.index(worked[-1] if worked else main[0]) :]
        if worked:
            given = set(given) - {value.face for value in worked[-1].values}
    new = [q for q in found if not (q.is_list or any(v.face in given for v in q.values))] or found
    found = [each for each in new if each in main] or new[:1]
    return found[-2:] if len(found) > 1 and _are_parallel(sentence, *found[-2:]) else found[-1:]


def _is_denied(text: str, quantity: Quantity) -> bool:
    return bool(_DENIED.search(_before(text, quantity)) or _DENIED_AFTER.match(text, quantity.end))


def _is_circumstance(text: str, quantity: Quantity) -> bool:
    compares = _word_after(text, quantity) in ("more", "fewer", "less")
    before = _before(text, quantity)
    return (
        quantity.is_list or bool(_CIRCUMSTANCE.search(before)) or (compares and before[-2:] == ", ")
    )


def _before(text: str, quantity: Quantity) -> str:
    return text[max(0, quantity.start - _REACH) : quantity.start]


def _word_after(text: str, quantity: Quantity) -> str:
    match = _NEXT_WORD.match(text, quantity.end)
    return match[1] if match else ""


def _agree(first: Quantity, second: Quantity) -> bool:
    return any(a.equals(b) for a in first.values for b in second.values)


def _joined(text: str, first: Quantity, second: Quantity) -> Quantity | None:
    gap, span = text[first.end : second.start], (first.start, second.end)
    if equals := _EQUALS.fullmatch(gap):
        restated = equals["unit"] or equals["sign"] == "≈"  # 2 hours = 120 minutes; 1/3 ≈ 0.3
        return Quantity(*span, (first.values if restated else ()) + second.values)
    units = gap + _word_after(text, second)
    if _CONVERTED.fullmatch(units):
        return Quantity(*span, first.values + second.values)
    if _COMPOUND.fullmatch(units):  # 2 hours and 30 minutes is neither 2 nor 30
        return Quantity(*span, first.values[:-1])
    if _OPERATOR.fullmatch(gap):
        return Quantity(*span, ())
    if _LISTED.fullmatch(gap) and not (gap == ", " and _word_after(text, second)):
        return Quantity(*span, (), is_list=True)
    if not (other := _ALTERNATIVE.fullmatch(gap)):
        return None
    if other["to"] and _before(text, first).endswith(" from "):
        return Quantity(second.start, second.end, second.values)
    converted = other["unit"] and _word_after(text, second) not in ("", other["unit"])
    if other["to"] and converted:
        return None
    return Quantity(
        *span, first.values + second.values if converted or _agree(first, second) else ()
    )


def _are_parallel(text: str, first: Quantity, second: Quantity) -> bool:
    """As in "Tom has 12 and Ann has 15", where only the question tells which is meant."""
    between = text[first.end : second.start]
    return bool(
        re.search(r"\b(?:and|while|whereas)\b", between)
        and not re.search(r"\b(?:so|then|now|total|together|altogether)\b", text[first.end :])
        and _before(text, first).split()[-1:] == between.split()[-1:]
        and not _agree(first, second)
    )
