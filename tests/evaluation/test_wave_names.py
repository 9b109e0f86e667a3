import json
from datetime import date, timedelta

import pytest

from evaluation.common.wave_names import Period, WaveNames


def periods(*lengths, first=1):
    day, found = date(2027, 1, 4), {}
    for week, days in enumerate(lengths, first):
        found[week] = Period(day, day + timedelta(days=days - 1))
        day += timedelta(days=days)
    return found


@pytest.mark.parametrize(
    ("lengths", "cadence", "said"),
    [
        ((7, 7), 7, ("Week", "2", "in week 2", "weeks 1–3, 5")),
        ((), 7, ("Week", "2", "in week 2", "weeks 1–3, 5")),
        (
            (1, 1),
            1,
            ("Date", "2027-01-05", "on 2027-01-05", "2027-01-04 to 2027-01-06, 2027-01-08"),
        ),
        ((), 1, ("Day", "2", "on day 2", "days 1–3, 5")),
        ((7, 1), 1, ("Wave", "2", "in wave 2 (2027-01-11)", "waves 1–3, 5")),
    ],
)
def test_waves_are_named_by_their_periods(lengths, cadence, said):
    names = WaveNames.of_periods(periods(*lengths), cadence)
    assert (names.heading, names.short(2), names.when(2), names.several([5, 1, 2, 3])) == said
    assert WaveNames.of_results(json.loads(json.dumps({"calendar": names.as_json()}))) == names


def test_no_date_is_made_up_for_a_wave_imported_without_one():
    names = WaveNames.of_periods(periods(1, first=3), 1)
    assert (names.one(2), names.one(3)) == ("day 2", "2027-01-04")
    assert names.both(2, 3) == "days 2 and 3"


def test_days_far_apart_are_waves():
    march, june = date(2023, 3, 1), date(2023, 6, 1)
    names = WaveNames.of_periods({1: Period(march, march), 2: Period(june, june)}, 7)
    assert names.title(2) == "Wave 2 (2023-06-01)"
