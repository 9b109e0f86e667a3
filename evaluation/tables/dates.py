"""Reading a column of dates or timestamps, as people, spreadsheets and programs write them."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from dateutil import parser

from evaluation.tables.problems import Problems, quoted

LONGEST = 80
_YEARS = range(1990, 2200)
_REMEDY = "write it as year-month-day, such as 2027-01-31"
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?![\d:])")
_YEAR_FIRST = re.compile(r"^(\d{4}) ?[./年] ?(\d\d?) ?[./月] ?(\d\d?)(?!\d)[.日]?")
# Left in, the parser would read "GMT+2" as two hours behind.
_ZONE_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC)(?=[-+]\d)| \([\w ]+\)$")


class _Readings(NamedTuple):
    day_first: datetime | None
    month_first: datetime | None


def read_dates(lines: Mapping[str, int], problems: Problems) -> dict[str, datetime]:
    """Each cell's moment in UTC, given the first line that holds it.

    Whether 01/02/2027 is in January is settled by the column's other cells, or refused.
    """
    found = {}
    for cell, line in lines.items():
        try:
            found[cell] = _readings(cell)
        except ValueError as error:
            problems.add(line, f"date {quoted(cell)} {error}; {_REMEDY}" if cell else str(error))
    only_day_first = next((cell for cell, each in found.items() if not each.month_first), None)
    only_month_first = next((cell for cell, each in found.items() if not each.day_first), None)
    if only_day_first and only_month_first:
        problems.add(
            lines[only_month_first],
            f"date {quoted(only_month_first)} has the month first, and {quoted(only_day_first)} "
            f"the day; {_REMEDY}",
        )
    moments = {}
    for cell, (day_first, month_first) in found.items():
        if day_first != month_first and not (only_day_first or only_month_first):
            problems.add(
                lines[cell],
                f"date {quoted(cell)} is ambiguous: it could be {day_first:%d %B} or "
                f"{month_first:%d %B}; {_REMEDY}",
            )
        elif moment := day_first if only_day_first else month_first:
            moments[cell] = moment
    return moments


def _readings(cell: str) -> _Readings:
    text = unicodedata.normalize("NFKC", cell).strip().removeprefix("'")
    if not text:
        raise ValueError("date is empty; fill it in")
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        raise ValueError("looks like a spreadsheet's count of days, whose first day varies")
    text = _YEAR_FIRST.sub(r"\1-\2-\3", text)
    if not (parts := _YEAR_LAST.search(text)):
        moment = _moment(text)
        return _Readings(moment, moment)
    first, separator, second, year = parts.groups()

    def reading(month: str, day: str) -> datetime | None:
        spelled = f"{year if len(year) == 4 else f'20{year}'}-{month:0>2}-{day:0>2}"
        try:
            return _moment(text.replace(parts[0], spelled)) if int(month) <= 12 else None
        except ValueError:
            return None

    day_first, month_first = reading(second, first), reading(first, second)
    if not (day_first or month_first):
        raise ValueError("is not a date")
    if separator == "-" and len(year) == 2:
        raise ValueError("is ambiguous: the year could be first or last")
    if separator == "." and day_first:  # nobody puts the month first with dots
        month_first = day_first
    return _Readings(day_first, month_first)


def _moment(text: str) -> datetime:
    try:
        if len(text) > LONGEST:
            raise ValueError
        if unix := re.fullmatch(r"(\d{10})(\d{3}|\.\d+)?", text):
            moment = other = datetime.fromtimestamp(int(unix[1]), UTC)
        elif re.match(r"\d{4}-(1[3-9]|[2-9]\d)-|\d{6}$", text):  # the parser would guess an order
            raise ValueError
        else:
            # What the text leaves out shows as a difference between two defaults.
            text = _ZONE_BEFORE_OFFSET.sub("", text)
            moment, other = (
                parser.parse(text, default=datetime(2000 + n, n, 1, tzinfo=UTC), tzinfos=_zone)
                for n in (1, 3)
            )
        in_utc = moment.astimezone(UTC)
    except LookupError:
        raise ValueError("names a time zone; give its offset, such as +01:00") from None
    except (ValueError, ArithmeticError):
        raise ValueError("is not a date") from None
    if moment != other:
        raise ValueError("lacks its year or its month")
    if in_utc.year not in _YEARS:
        raise ValueError(f"is not in the years {_YEARS[0]} to {_YEARS[-1]}")
    return in_utc


def _zone(name: str | None, offset: int | None) -> int:
    if name and offset is None:  # such as CST, which is several zones
        raise LookupError(name)
    return offset or 0
