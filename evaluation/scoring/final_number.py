"""Whether the number that a response settles on is the reference's."""

import re
from collections.abc import Collection
from fractions import Fraction
from itertools import takewhile

from evaluation.scoring.expressions import Quantity
from evaluation.scoring.number_words import in_digits
from evaluation.scoring.numerals import NUMBER, Number, plain, read_number
from evaluation.scoring.quantities import quantities, results
from evaluation.scoring.score import Score, ambiguous
from evaluation.scoring.statements import after_retraction, sentences, statements, without_json

MAX_SENTENCE = 2000  # characters read of one sentence
MAX_SENTENCES = 200

_LEAD_IN = re.compile(
    r"""(?:[\s*_:~≈+"']|about|approximately|approx\.|roughly|exactly|[a-z] ?=)*+""", re.IGNORECASE
)
_UNIT = re.compile(r"(?: ?(?:[^\W\d]|[°/])++(?:\^\d)?){0,2}[*_. ]*")
_LIST_NUMBER = re.compile(r"(?im)^[ #*]*+(?:step \d+[.:]?|\d+[.)](?= \S))")
_HEADLINE = re.compile(
    r"\s*+(\*\*[-\d][^*\n:]{0,30}\*\*|[-\d.,/%]{1,30})\.?(?:\n\n|\s+(?:expl|here.{2,3} why))", re.I
)
_CONFIDENCE = re.compile(
    r"\bconfidence(?: level| score)?\W{1,5}(?:is |of )?[\d./]+%?"
    r"|[\d.]{1,5}% (?:sure|certain|confiden)"
    r"|(?<=[.\w])\[\d+\]",  # and a citation
    re.IGNORECASE,
)
_AFTERTHOUGHT = re.compile(
    r"\W*+(?:(?:to |let['’]s |let me |we can |double.|quick |sanity )*(?:check|verif|confirm)"
    r"|note\b|let me know|(?:this|that) (?:is because|includes|assumes)|source|hope"
    r"|(?:substitut|plugg)ing (?:\S+ ){0,4}back(?=[^\n]*(?:match|confirm|correct|✓))"
    r"|a common (?:mistake|error)|I(?: have|['’]ve)? rounded to|would you like|do you want"
    r"|if you (?:meant|want|need|would like))",
    re.IGNORECASE,
)
_CONCLUSION = re.compile(r"\W*+(?:so|therefore|thus|hence|in total)\b", re.IGNORECASE)
_RESULT_FIELD = re.compile(r"\W*+(?:final )?(?:result|solution|output)\**:\D{0,5}\d", re.IGNORECASE)
_OTHER_FIELD = re.compile(
    r"(?!.*(?:total|final|result|solution|output))[^:=]{1,40}:[^=]*", re.IGNORECASE
)
_BULLET = re.compile(r"[-*•] ")
_CUT_OFF = re.compile(r"\d ?[+=×÷^]$")
_SECOND_THOUGHT = re.compile(r"\.\s+(?=or\b|(?:but )?it (?:could|might) )", re.IGNORECASE)

Reading = tuple[str, list[Quantity]]  # a sentence, and what it arrives at


def final_number(answer: str, expected: Number, question: str = "") -> Score:
    sentence, found = answered_number(answer, question)
    written = [sentence[each.start : each.end] for each in found]
    if not found:
        return Score(0, "no number found")
    if len(found) > 1:
        return ambiguous(f"it gives {' and '.join(written)}, and marks neither as the answer")
    if any(value.equals(expected) for value in found[0].values):
        return Score(1)
    return Score(0, f"read {written[0]}")


def is_worked_solution(reference: str) -> bool:
    return bool(statements(_lines(reference)))


def reference_number(reference: str) -> Number | None:
    """The reference's answer, where that is one number with at most a unit."""
    text = _lines(reference)
    text = _from_the_answer(next((each.text for each in statements(text)), text)).strip()
    match = NUMBER.match(text)
    if not (match and _UNIT.fullmatch(text, match.end()) and (found := quantities(text))):
        return None
    return read_number(match) if found[0].end == match.end() else None


def answered_number(answer: str, question: str = "") -> Reading:
    """The amount at the last mark of an answer, such as a box; without one, the closing amount."""
    text = _SECOND_THOUGHT.sub(", ", _CONFIDENCE.sub("", _lines(without_json(answer))))
    given = {read_number(match).face for match in NUMBER.finditer(plain(question))}
    if NUMBER.search(corrected := after_retraction(text)):
        text = corrected
    for stated, is_binding in statements(text):
        line = _from_the_answer(stated).partition("\n")[0][:MAX_SENTENCE]
        is_step = _LIST_NUMBER.match(line) and "\n2" in stated
        line = _from_the_answer(in_digits(line))
        found = [] if is_step else quantities(line)
        if found and not line[: found[0].start].strip("({"):
            return line, found[:1]
        if is_binding:
            return _closing(line if found and not line.endswith(":") else stated, given)
    if _CUT_OFF.search(text.rstrip()[-20:]):
        return "", []
    headline = _HEADLINE.match(text)
    return _closing(headline[1] if headline else text, given)


def _lines(text: str) -> str:
    return plain("\n".join(text.splitlines()))


def _from_the_answer(text: str) -> str:
    return _LEAD_IN.sub("", text, count=1)


def _closing(text: str, given: Collection[Fraction]) -> Reading:
    """From the last sentence with a number. Checks, notes and number words come second."""
    every = [s[-MAX_SENTENCE:] for s in sentences(_LIST_NUMBER.sub("", text))[-MAX_SENTENCES:]]
    body, in_afterthought = [], False
    for sentence in every:
        if _CONCLUSION.match(sentence):
            in_afterthought = False
            sentence = sentence if NUMBER.search(sentence) else in_digits(sentence)
        elif _AFTERTHOUGHT.match(sentence):
            in_afterthought = True
        if not (in_afterthought or re.fullmatch(r"\([^()]*\)\.?", sentence)):
            body.append(sentence)
    for sentence in [*reversed(_without_details(body, given)), *map(in_digits, reversed(every))]:
        if found := results(sentence, given):
            return sentence, found
    return "", []


def _without_details(body: list[str], given: Collection[Fraction]) -> list[str]:
    """Without fields after `Result: 42`, or a closing list that adds up to what it follows."""
    fields = len(list(takewhile(_OTHER_FIELD.fullmatch, reversed(body))))
    if 0 < fields < len(body) and _RESULT_FIELD.match(body[-fields - 1]):
        return body[:-fields]
    items = list(takewhile(_BULLET.match, reversed(body)))
    if len(items) < 2:
        return body
    ahead = body[: -len(items)]
    total = next(filter(None, (_amount(each, given) for each in reversed(ahead))), None)
    return ahead if total == sum(_amount(each[2:], ()) for each in items) else body


def _amount(sentence: str, given: Collection[Fraction]) -> Fraction:
    values = [value for each in results(sentence, given) for value in each.values]
    return values[-1].face if values else Fraction(0)
