import numpy as np
import pandas as pd
import pytest

from analysis.outcomes.grader import join_events
from analysis.outcomes.measures import Measured, measure_entries
from analysis.stats.alarm import watch_grader
from analysis.stats.scores import Scores
from evaluation.measures import graded_measure


def alarm(week, began, *, graded):
    return {"week": week, "event_week": week, "weeks_after": [began]} | (
        {"grader_shift": None} if graded else {}
    )


@pytest.mark.parametrize("graded_first", [True, False])
def test_a_later_alarm_joins_the_event_in_which_its_change_began(graded_first):
    alarms = [alarm(6, 6, graded=graded_first), alarm(8, 6, graded=not graded_first)]
    alarms.append(alarm(10, 9, graded=True))
    join_events(alarms)
    assert [each["event_week"] for each in alarms] == [6, 6, 10]


def test_low_grades_get_no_interval_of_a_share():
    values = pd.DataFrame({"week": 1, "model": "a", "prompt": list("pqrs"), "value": [0, 1, 1, 1]})
    (entry,) = measure_entries([Measured(graded_measure("c", ["c"], (0, 5)), values)])
    assert entry["means"][0]["high"] == pytest.approx(1.5456, abs=1e-4)  # 0.75 + 3.1824 * 0.25


def test_quiet_waves_do_not_make_the_grader_s_shift_look_certain():
    """It repeats itself for eight waves, then takes a point off 40 of 100 bridge items."""
    rows = []
    for week in range(1, 10):
        rows += [(week, 0, n, 0, 3 + n % 2, week) for n in range(100)]
        if week > 1:
            rows += [
                (week - 1, 0, n, 0, 3 + n % 2 - (week == 9 and n < 40), week) for n in range(100)
            ]
    state = watch_grader(Scores(*np.array(rows).T), 10, 1)
    shift = next(each for each in state.alarms if each.model is None).comparison.panel
    assert shift.size == pytest.approx(-0.4)
    assert shift.se == pytest.approx(np.sqrt(0.4 * 0.6 / 100), rel=0.2)
