"""English number words as digits."""

import re

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_SMALL.split())}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_GROUPS = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "eighth": 8, "tenth": 10}
_BELOW_100 = (
    rf"(?:(?:{_TENS.replace(' ', '|')})(?:[- ](?:{'|'.join(_SMALL.split()[1:10])})\b)?"
    rf"|{_SMALL.replace(' ', '|')})\b"
)
_SCALE = rf"(?:hundred|{'|'.join(_GROUPS)})\b"
_SPELLED = re.compile(
    rf"""
    \b(?P<pronoun>(?:no|the|this|that|which|any)\ one\b|one\ (?:of|can|could|must|moment|way)\b)
    | \b(?P<whole>(?:{_BELOW_100}|a(?=\ {_SCALE}))
        (?:\ {_SCALE}(?:,?\ (?:and\ )?{_BELOW_100})?){{0,8}})
      (?:[- ](?P<part>{"|".join(_PARTS)})s?\b|(?P<half>\ and\ a\ half))?
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def in_digits(text: str) -> str:
    return _SPELLED.sub(_digits, text)


def _digits(match: re.Match[str]) -> str:
    if match["pronoun"]:
        return match[0]
    total = group = 0
    for word in re.findall("[a-z]+", match["whole"].lower()):
        if word in _GROUPS:
            total, group = total + (group or 1) * _GROUPS[word], 0
        elif word == "hundred":
            group = (group or 1) * 100
        else:
            group += _VALUES.get(word, 0)
    if match["part"]:
        return f"{total + group}/{_PARTS[match['part'].lower()]}"
    return f"{total + group}{'.5' if match['half'] else ''}"
