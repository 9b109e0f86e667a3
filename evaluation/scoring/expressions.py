"""The numbers and expressions in a sentence, each taken whole: `3√2` holds no 3."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from evaluation.scoring.numerals import NUMBER, Number, read_number

MAX_TOKENS = 80
MAX_BITS = 4000  # of a power, so that 9^9^9 is not worked out

# A token's kind is one character, so that the grammar below is a pattern over kinds:
# number, constant, function, variable, minus, operator, left and right bracket, space, word.
_TOKEN = re.compile(
    r"""
      (?P<c>π|(?<![a-z])pi\b)
    | (?P<f>[√∛±]|(?:\\[a-zA-Z]+|(?:sqrt|ln|log|exp|sin|cos|tan)(?![a-z]))(?:_\{?\w+\}?)?)
    | (?P<v>[xyznθ](?![a-zA-Z]|-[a-z]{2})|(?<=\d)[abeirt]\b|[a-z](?=\ ?[+^]\ ?\{?\d|\ -\ \d)
        | (?<=\d\ [-+]\ )[b-z]\b | (?<=\d[-+])[a-z]\b(?!-))
    | (?P<m>-) | (?P<o>[+×÷/^]) | (?P<l>[({]) | (?P<r>[)}]) | (?P<s>\ )
    | (?P<w>[a-zA-Z]+\d*|.)
    """,
    re.VERBOSE | re.DOTALL,
)
_OPERAND = "(?:m?(?:l|fs?)s?){0,12}m?[nvc](?:s?r)*"
_EXPRESSION = re.compile(f"{_OPERAND}(?:(?:s?[om]s?|(?=[lfvc])|s(?=[fc])|(?<=[rc])){_OPERAND})*")
_RANGE = re.compile(r"[\d.,]+%?-[\d.,]+%?")
_PYTHON = {"×": "*", "÷": "/", "^": "**", "{": "(", "}": ")", "√": "sqrt", "π": "pi"}
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}

Token = tuple[str, re.Match[str]]


@dataclass(frozen=True)
class Quantity:
    start: int
    end: int
    values: tuple[Number, ...]  # ways to say one amount; none for a range or a formula
    is_list: bool = False


def expressions(sentence: str) -> Iterator[Quantity]:
    tokens = list(_tokens(sentence))
    for found in _EXPRESSION.finditer("".join(kind for kind, _ in tokens)):
        if "n" in found[0] or "c" in found[0]:
            own = _without_outer_brackets([t for t in tokens[slice(*found.span())] if t[0] != "s"])
            start, end = own[0][1].start(), own[-1][1].end()
            number = _number(own, sentence[start:end])
            yield Quantity(start, end, (number,) if number else ())


def _tokens(text: str) -> Iterator[Token]:
    place = 0
    while match := NUMBER.match(text, place) or _TOKEN.match(text, place):
        yield "n" if match.re is NUMBER else str(match.lastgroup), match
        place = match.end()


def _without_outer_brackets(tokens: list[Token]) -> list[Token]:
    """Those of the sentence, as in `(12 apples)` or `(12)`, are no part of the expression."""
    kinds = "".join(kind for kind, _ in tokens)
    if re.fullmatch("l*nr*", kinds):
        return [tokens[kinds.index("n")]]
    unclosed = kinds.count("l") - kinds.count("r")
    if unclosed > 0:
        return tokens[min(unclosed, len(kinds) - len(kinds.lstrip("l"))) :]
    return tokens[: max(len(kinds) + unclosed, len(kinds.rstrip("r")))]


def _number(tokens: list[Token], written: str) -> Number | None:
    if len(tokens) == 1 and tokens[0][0] == "n":
        return read_number(tokens[0][1])
    if len(tokens) > MAX_TOKENS or _RANGE.fullmatch(written):
        return None
    names, source, previous = {"pi": Fraction(math.pi)}, "", ""
    for place, (kind, match) in enumerate(tokens):
        if previous in ("n", "c", "r") and kind in "nclfv":
            source += "*"
        if kind == "n":
            number = read_number(match)
            names[f"n{place}"] = abs(number.face) * number.scale
            name = f"{'-' if number.face < 0 else ''}n{place}"
            source += f"({name})" if previous == "f" else name
        else:
            source += _PYTHON.get(match[0], match[0])
        previous = kind
    try:
        value = _evaluate(ast.parse(source, mode="eval").body, names)
    except (SyntaxError, ValueError, ArithmeticError):
        return None
    return Number(written, value, Fraction(1), is_fraction=True, rounding=Fraction(0))


def _evaluate(node: ast.expr, names: dict[str, Fraction]) -> Fraction:
    match node:
        case ast.Name(name) if name in names:
            return names[name]
        case ast.UnaryOp(ast.USub(), operand):
            return -_evaluate(operand, names)
        case ast.Call(ast.Name("sqrt"), [operand]):
            return _power(_evaluate(operand, names), Fraction(1, 2))
        case ast.BinOp(left, ast.Pow(), right):
            return _power(_evaluate(left, names), _evaluate(right, names))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_evaluate(left, names), _evaluate(right, names))
    raise ValueError("not arithmetic")


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if abs(exponent) * max(base.numerator.bit_length(), base.denominator.bit_length()) > MAX_BITS:
        raise OverflowError
    if exponent.denominator == 1:
        return base ** int(exponent)
    return Fraction(f"{math.pow(base, exponent):.14g}")  # so that √0.09 is 0.3
