import json
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratings.assignment.assigning import open_for_rating
from ratings.assignment.spreading import ResponseSeats, spread
from tests.support.factories import command, make_study, make_wave
from tests.support.seats import admit, finish, opened, seats

pytestmark = pytest.mark.postgres_too


def lean_study():
    return make_study(prompts=15, models=["a", "b", "c"], rating={"design": "lean"})


@given(st.lists(st.integers(1, 20), min_size=1, max_size=4), st.integers(1, 6), st.integers())
def test_shares_are_even_within_each_model_and_over_all(sizes, raters, seed):
    all_seats = [
        ResponseSeats(1, group=model) for model, size in enumerate(sizes) for _ in range(size)
    ]
    for joined in range(1, raters + 1):
        spread(all_seats, range(joined), random.Random(seed))
    for part in [all_seats, *([s for s in all_seats if s.group == g] for g in range(len(sizes)))]:
        loads = [sum(rater in each.movable for each in part) for rater in range(raters)]
        assert sum(loads) == len(part) and max(loads) - min(loads) <= 1


def test_a_fifth_gets_all_raters_and_every_rater_sees_each_model_alike(db):
    study = lean_study()
    admit(study, 1, 2, 3)
    wave = opened(study)
    assert Counter(seats(wave, "response").values()) == {1: 36, 3: 9}
    assert list(seats(wave, "rater", "response__model").values()) == [4 + 3] * 9


def test_late_responses_add_to_the_overlap_and_change_none_of_it(db):
    study = lean_study()
    admit(study, 1, 2, 3)
    wave = make_wave(study)
    wave.responses.filter(model__name="c").update(status="failed")
    open_for_rating(wave)
    before = seats(wave, "response")
    wave.responses.update(status="done")
    open_for_rating(wave)
    assert before.items() <= seats(wave, "response").items()
    assert Counter(seats(wave, "response", response__model__name="c").values()) == {1: 12, 3: 3}


def test_only_the_overlap_lacks_a_third_rater(db):
    study = lean_study()
    admit(study, 1, 2)
    wave = finish(opened(study))
    [status] = json.loads(command("wave_status", "weekly", "--json"))["waves"]
    assert status["blockers"][0] == "Nobody holds 9 seats: 20% of the responses need 3 raters."
    admit(study, 3)
    finish(wave)
    assert "on 63 ratings" in command("close_wave", "weekly")
