import random
from collections import Counter

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from ratings.assignment import seats as seating
from ratings.assignment.assigning import open_for_rating, seat_panel
from ratings.assignment.spreading import ResponseSeats, spread
from ratings.models import Task
from ratings.tasks import actions
from ratings.tasks import queue as queueing
from tests.support.factories import make_rating, make_study, make_wave
from tests.support.seats import admit, opened

pytestmark = pytest.mark.postgres_too


@pytest.fixture
def study(db):
    return make_study(prompts=10)


def held(wave, field):
    seated = wave.tasks.filter(state__in=["open", "rated"])
    return sorted(Counter(seated.values_list(field, flat=True)).values())


def queue(rater, field="response"):
    return list(rater.tasks.filter(state="open").order_by("position").values_list(field, flat=True))


def work(rater, tasks):
    scores = dict.fromkeys(rater.study.design.rating.criteria, 3)
    for _ in range(tasks):
        actions.rate(rater, actions.next_task(rater).task.id, scores)


@given(st.integers(1, 30), st.integers(1, 4), st.integers(1, 9), st.integers())
def test_raters_who_join_one_by_one_end_up_with_even_shares(responses, seats, raters, seed):
    all_seats = [ResponseSeats(seats) for _ in range(responses)]
    for joined in range(1, raters + 1):
        spread(all_seats, range(joined), random.Random(seed))
    assert {len(each.movable) for each in all_seats} == {min(seats, raters)}
    loads = [sum(rater in each.movable for each in all_seats) for rater in range(raters)]
    assert max(loads) - min(loads) <= 1


def test_each_rater_gets_every_response_in_an_order_of_their_own(study):
    raters = admit(study, 1)
    wave = opened(study)
    raters += admit(study, 2, 3)
    orders = [tuple(queue(rater)) for rater in raters]
    responses = sorted(wave.responses.values_list("pk", flat=True))
    assert all(sorted(order) == responses for order in orders)
    assert len({*orders, tuple(responses)}) == 4


def test_running_again_changes_nothing(study):
    raters = admit(study, 1, 2, 3, 4)
    wave = opened(study)
    work(raters[0], 12)
    before = wave.rating_opened_at, list(Task.objects.order_by("pk").values())
    open_for_rating(wave)
    assert (wave.rating_opened_at, list(Task.objects.order_by("pk").values())) == before


def test_only_collected_first_samples_are_rated_and_late_ones_follow(study):
    admit(study, 1)
    wave = make_wave(study)
    wave.responses.filter(prompt__key="p0").update(status="failed")
    wave.responses.filter(prompt__key="p1").update(sample=1)
    open_for_rating(wave)
    assert wave.tasks.count() == 16
    wave.responses.update(status="done")
    open_for_rating(wave)
    assert wave.tasks.count() == 18


def test_newcomers_take_only_seats_that_nobody_has_seen(study):
    first, *_ = admit(study, 1, 2, 3)
    wave = opened(study)
    work(first, 11)
    on_screen = actions.next_task(first).task.id
    admit(study, 4, 5, 6, 7)
    assert held(wave, "rater") == [8] * 6 + [12]
    assert held(wave, "response") == [3] * 20
    assert actions.next_task(first).task.id == on_screen


def test_imported_ratings_fill_seats_and_their_raters_get_no_tasks(study):
    wave = make_wave(study)
    full, partial = wave.responses.all()[:2]
    for name, response in [("a", full), ("b", full), ("c", full), ("a", partial)]:
        make_rating(response, name, 4)
    open_for_rating(wave)
    admit(study, 1, 2, 3)
    assert held(wave, "response") == [3] * 20
    assert not wave.tasks.filter(state="open", rater__user=None).exists()


def test_a_revoked_raters_seats_pass_on_and_come_back(study):
    leaver, *_ = admit(study, 1, 2, 3, 4)
    wave = opened(study)
    work(leaver, 2)
    study.raters.filter(pk=leaver.pk).update(revoked_at=timezone.now())
    seat_panel(study)
    assert queue(leaver) == []
    assert held(wave, "response") == [3] * 20
    admit(study, 1)
    assert held(wave, "rater") == [15] * 4
    assert held(wave, "response") == [3] * 20


def test_unopened_and_frozen_waves_get_no_seats(study):
    make_wave(study, 2)
    wave = opened(study)
    wave.frozen_at = timezone.now()
    wave.save()
    admit(study, 1)
    assert not Task.objects.exists()


def test_a_new_wave_is_mixed_into_what_is_left_of_the_old(db):
    study = make_study(prompts=200, models=["model-a"])
    (rater,) = admit(study, 1)
    opened(study)
    rater.tasks.filter(pk__in=queue(rater, "pk")[:100]).update(state="rated")
    opened(study, 2)
    # A third is expected (SD 3.9). Appending gives 100, and fresh positions alone about 0.
    assert 12 <= queue(rater, "wave__number")[:100].count(1) <= 55


def test_a_task_that_is_shown_while_seats_are_shared_out_stays(study, monkeypatch):
    admit(study, 1, 2, 3)
    opened(study)
    lock_unseen, shown = seating._lock_unseen, []

    def show_one_first(tasks):
        shown.append(tasks[0])
        Task.objects.filter(pk=tasks[0]).update(shown_at=timezone.now())
        return lock_unseen(tasks)

    monkeypatch.setattr(seating, "_lock_unseen", show_one_first)
    admit(study, 4)
    assert Task.objects.get(pk=shown[0]).state == "open"


def test_a_task_that_goes_just_before_it_is_shown_gives_way_to_the_next(study, monkeypatch):
    rater, *_ = admit(study, 1, 2, 3)
    opened(study)
    first, second, *_ = queue(rater, "pk")
    now = timezone.now

    def delete_first():
        Task.objects.filter(pk=first).delete()
        return now()

    monkeypatch.setattr(timezone, "now", delete_first)
    assert queueing.take_next(rater).pk == second
