"""Finding the scores in a grader's reply. In doubt there is none: a guess would move a mean."""

import re
from collections.abc import Mapping

from evaluation.design.grader_spec import REFUSED

LONGEST = 50_000  # characters; a longer reply is a grader that has run away
_WORDS = {"true": 1, "yes": 1, "false": 0, "no": 0}
_MARKUP = r"""[ \t*`"']{0,8}+"""
_VALUE = (
    rf"{_MARKUP}[:=]{_MARKUP}(?P<value>-?\d{{1,9}}+(?:[.,]\d++)?+|(?:true|false|yes|no)\b)"
    r"(?: ?(?:/|out of) ?(?P<top>\d++))?"
    r"(?P<hedge> ?(?:[-–%]|or|to) ?\d|\w|%)?"
)


def read_scores(
    reply: str, scales: Mapping[str, range], *, cut_off: bool = False
) -> dict[str, int | None]:
    """By criterion, from JSON or from lines such as `clarity: 4`.

    A criterion that is given two values has none, so a score that the grader quotes from the
    response can never stand in for its own. A reply that was cut off may hold only the quote.
    """
    if cut_off or len(reply) > LONGEST:
        return dict.fromkeys(scales)
    found: dict[str, set[int | None]] = {name: set() for name in scales}
    # The longest name first, or "factual correctness" would count as "correctness" too.
    names = sorted(scales, key=len, reverse=True)
    spelled = ("[ _-]".join(map(re.escape, re.split("[ _-]", name))) for name in names)
    keys = "|".join(f"({each})" for each in spelled)
    for match in re.finditer(rf"(?<!\w)(?:{keys}){_VALUE}", reply, re.IGNORECASE):
        name = next(name for name, key in zip(names, match.groups(), strict=False) if key)
        found[name].add(_value(match, scales[name], is_label=name == REFUSED))
    return {name: values.pop() if len(values) == 1 else None for name, values in found.items()}


def _value(match: re.Match[str], scale: range, *, is_label: bool) -> int | None:
    text = match["value"].lower()
    if match["hedge"] or match["top"] not in (None, str(scale[-1])):
        return None
    if text in _WORDS:
        return _WORDS[text] if is_label and scale == range(2) else None
    number = float(text.replace(",", "."))
    return int(number) if number.is_integer() and int(number) in scale else None
