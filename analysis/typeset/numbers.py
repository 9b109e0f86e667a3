"""How a number is written, in the terminal, in reports and on pages."""

from collections.abc import Sequence

from analysis.json_types import Entry

MISSING = "–"
SIGNED = "+z.2f"


def number(value: float | None, spec: str = "z.2f") -> str:
    return MISSING if value is None else format(value, spec)


def display_number(value: float, spec: str = "z.2f") -> str:
    """With a true minus sign, for pages and charts."""
    return true_minus(number(value, spec))


def true_minus(figures: str) -> str:
    return figures.replace("-", "−")


def percent(value: float | None) -> str:
    return number(value, ".1%")


def between(limits: Sequence[float | None] | None, spec: str = "z.2f") -> str:
    if not limits or limits[0] is None:
        return MISSING
    return f"{number(limits[0], spec)} to {number(limits[1], spec)}"


def with_interval(row: Entry | None, key: str, spec: str = "z.2f", prefix: str = "") -> str:
    """Such as 3.20 (3.01 to 3.39), from the row's `key`, `low` and `high`."""
    if row is None or row[key] is None:
        return MISSING
    low, high = (number(row[prefix + end], spec) for end in ("low", "high"))
    return number(row[key], spec) + ("" if low == high == MISSING else f" ({low} to {high})")


def p_value(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else number(p, ".3f")


def p_phrase(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
