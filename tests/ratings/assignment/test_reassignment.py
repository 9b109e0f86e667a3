import random
from collections import Counter

import pytest
from django.core.management import CommandError
from django.utils import timezone

from ratings.access.invitations import revoke_rater
from ratings.assignment.assigning import offer_again, open_waves, seat_panel, wave_panel
from ratings.assignment.lean import seats_per_response
from ratings.assignment.reassigning import reassign, take_back
from ratings.models import Task
from tests.support.factories import command, make_study
from tests.support.seats import admit, finish, opened, seats

pytestmark = [pytest.mark.django_db, pytest.mark.postgres_too]


def started(*raters, **rating):
    study = make_study(rating=rating)
    admit(study, *raters)
    return opened(study)


def decline(task):
    Task.objects.filter(pk=task.pk).update(state="declined")
    offer_again(task)


def test_a_dropouts_tasks_go_to_the_others_and_stay_there():
    wave = started(1, 2, 3, 4)
    said = command("reassign", "weekly", "Rater-4")
    assert said == "Week 1: took 9 tasks from rater-4; 9 went to the others.\n"
    admit(wave.study, 4)
    assert seats(wave, "rater__number") == {1: 12, 2: 12, 3: 12}
    assert seats(opened(wave.study, 2), "rater__number")[4] == 9
    command("reassign", "weekly", "R04", "--undo")
    assert seats(wave, "rater__number") == {1: 9, 2: 9, 3: 9, 4: 9}


def test_a_named_rater_takes_them_on_top_of_their_share():
    wave = started(1, 2, 3, raters_per_response=1)
    assert "4 went to rater-2" in command("reassign", "weekly", "rater-3", "--to", "rater-2")
    seat_panel(wave.study)
    assert seats(wave, "rater__number") == {1: 4, 2: 8}


def test_nobody_gets_a_second_seat_so_a_full_panel_needs_a_newcomer():
    wave = finish(started(1, 2, 3), rater__number=3, response__model__name="model-a")
    assert "6 found no rater" in command("reassign", "weekly", "rater-3", "--to", "rater-1")
    assert "Nobody holds 6 seats" in command("wave_status", "weekly")
    admit(wave.study, 4)
    assert set(seats(wave, "response").values()) == {3}
    assert seats(wave, "rater__number")[3] == 6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rater-9"], "Its raters are: rater-1, rater-2, rater-3"),
        (["rater-1", "--to", "rater-1"], "rater-1 cannot take their own tasks"),
        (["rater-1", "--to", "rater-3"], "rater-3 cannot take tasks in week 1"),
        (["rater-1", "--week", 4], "Give --week one of: 1"),
    ],
)
def test_a_bad_request_changes_nothing(arguments, message):
    started(1, 2, 3)
    command("revoke_rater", "weekly", "rater-3")
    before = list(Task.objects.values())
    with pytest.raises(CommandError, match=message):
        command("reassign", "weekly", *arguments)
    assert list(Task.objects.values()) == before


def test_a_declined_seat_goes_round_once_and_is_then_a_missing_score():
    wave = started(1, 2, 3, raters_per_response=1)
    tasks = wave.tasks.filter(response=wave.responses.first())
    for _ in range(3):
        task = tasks.get(state="open")
        decline(task)
        offer_again(task)
    assert sorted(tasks.values_list("rater__number", "state")) == [
        (number, "declined") for number in (1, 2, 3)
    ]
    assert "Nobody holds" not in command("wave_status", "weekly")


def test_only_calibrated_raters_are_seated():
    wave = started(1, 2, 3, calibration_items=20)
    assert not wave.tasks.exists()
    assert "waive_calibration" in command("wave_status", "weekly").splitlines()[-1]
    command("waive_calibration", "weekly", "--reason", "A trained panel")
    assert wave.tasks.count() == 36


def act(study, rng):
    """One thing that a lead or a rater might do next."""
    raters, waves = list(study.raters.order_by("pk")), list(open_waves(study))
    rater, wave = rng.choice(raters), rng.choice(waves)
    task = rng.choice([*wave.tasks.filter(state="open").order_by("response", "rater")] or [None])
    takers = [r for r in raters if r != rater and r.pk in wave_panel(wave)]
    rng.choice(
        [
            lambda: admit(study, rng.randint(1, 6)),
            lambda: revoke_rater(rater),
            lambda: reassign(rater, to=rng.choice([None, *takers]), week=wave.number),
            lambda: take_back(rater),
            lambda: finish(wave, rater=rater),
            lambda: task and decline(task),
            lambda: task and wave.tasks.filter(pk=task.pk).update(shown_at=timezone.now()),
            lambda: len(waves) < 3 and opened(study, len(waves) + 1),
        ]
    )()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_the_invariants_survive_any_sequence_of_events(seed):
    rng, design = random.Random(seed), ["full", "lean"][seed % 2]
    study = make_study(prompts=3, rating={"design": design, "bridge_items": 4})
    admit(study, 1, 2, 3, 4)
    finish(opened(study), rater__number__lte=2)
    opened(study, 2)
    for _ in range(20):
        rated = set(Task.objects.filter(state="rated").values_list("pk", "rater"))
        act(study, rng)
        assert rated <= set(Task.objects.filter(state="rated").values_list("pk", "rater"))
        queued = Counter(Task.objects.filter(state="open").values_list("rater", "response"))
        assert set(queued.values()) <= {1}
        for wave in open_waves(study):
            panel, held = set(wave_panel(wave)), seats(wave, "response")
            assert seats(wave, "rater", state="open").keys() <= panel
            assert all(held[pk] <= most for pk, most in seats_per_response(wave).items())
            assert all(held[i.response_id] <= len(i.first_raters) for i in wave.bridge_items.all())
    seat_panel(study)
    before = list(Task.objects.order_by("pk").values())
    seat_panel(study)
    assert list(Task.objects.order_by("pk").values()) == before
