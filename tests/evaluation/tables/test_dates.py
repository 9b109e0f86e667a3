from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.common.errors import UserError
from evaluation.tables import Problems
from evaluation.tables.dates import read_dates


def read(*cells):
    problems = Problems("file")
    found = read_dates({cell: line for line, cell in enumerate(cells, 2)}, problems)
    problems.check()
    return [f"{found[cell]:%Y-%m-%d %H:%M}".removesuffix(" 00:00") for cell in cells]


@pytest.mark.parametrize(
    "cell",
    [
        "2023-03-04", "2023/3/4", "2023.03.04", "20230304", "4.3.2023", "04.03.23", "4 March 2023",
        "Mar 4, 2023", "Saturday, March 4th 2023", "4-Mar-23", "2023年3月4日",
        "2023-03-04 00:00:00", "1677888000", "1677888000000",
    ],
)  # fmt: skip
def test_the_fourth_of_march(cell):
    assert read(cell) == ["2023-03-04"]


@pytest.mark.parametrize(
    "cell",
    [
        "2023-03-14T23:30:00Z", "2023-03-15T01:30:00.123+02:00", "3/14/23 11:30 PM",
        "14/03/2023 23:30", "Wed Mar 15 2023 01:30:00 GMT+0200 (Eastern European Time)",
        "2023-03-14 23:30 UTC",
    ],
)  # fmt: skip
def test_a_timestamp_is_taken_in_utc(cell):
    assert read(cell) == ["2023-03-14 23:30"]


def test_one_clear_cell_settles_the_order_of_the_column():
    assert read("01/02/2023", "13/02/2023") == ["2023-02-01", "2023-02-13"]
    assert read("01/02/2023", "02/13/2023") == ["2023-01-02", "2023-02-13"]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/02/2023"], "ambiguous: it could be 01 February or 02 January"),
        (["13/02/2023", "02/13/2023"], "has the month first"),
        (["23-03-14"], "the year could be first or last"),
        (["45000"], "count of days"),
        (["14 March"], "lacks its year"),
        (["2023"], "lacks its year or its month"),
        (["2023-02-30"], "not a date"),
        (["2023-14-03"], "not a date"),
        (["2023-03-14 09:00 CST"], "names a time zone"),
        ([""], "date is empty"),
    ],
)
def test_a_doubtful_date_is_refused_with_its_cause(cells, cause):
    with pytest.raises(UserError, match=cause):
        read(*cells)


@given(st.dates(datetime(1990, 1, 1, tzinfo=UTC).date(), datetime(2199, 1, 1, tzinfo=UTC).date()))
def test_any_day_comes_back(day):
    assert read(str(day), f"{day:%d.%m.%Y}", f"{day:%b %d, %Y}") == [str(day)] * 3


@given(st.text("0123456789-/.:+ TZMarpm", max_size=24))
def test_any_cell_is_read_or_refused(cell):
    problems = Problems("file")
    assert bool(read_dates({cell: 2}, problems)) != bool(problems.found)
