import json

import pytest
from django.core.management import CommandError

from ratings.assignment.assigning import open_for_rating
from ratings.models import Task
from tests.support.factories import command, make_rating, make_study, make_wave
from tests.support.seats import admit, finish, opened, seats

pytestmark = [pytest.mark.django_db, pytest.mark.postgres_too]


def bridge(wave):
    return set(wave.bridge_items.values_list("response__model__name", "response__prompt__key"))


def second_wave(name="weekly", seed=0, raters=(1, 2, 3), **rating):
    study = make_study(name, prompts=10, seed=seed, rating={"bridge_items": 8, **rating})
    admit(study, *raters)
    return finish(opened(study)), opened(study, 2)


@pytest.mark.slow
def test_the_draw_follows_the_seed():
    first, second = second_wave()
    assert (len(bridge(first)), len(bridge(second))) == (0, 8)
    assert bridge(second_wave("same")[1]) == bridge(second)
    assert bridge(second_wave("other", seed=1)[1]) != bridge(second)


def test_only_rated_responses_with_a_text_are_drawn_and_only_once():
    study = make_study()
    admit(study, 1)
    first = opened(study)
    finish(first, response__prompt__key__in=["p0", "p1"])
    first.responses.filter(prompt__key="p1").update(status="textless")
    second = make_wave(study, 2)
    second.responses.filter(prompt__key="p5").update(status="failed")
    open_for_rating(second)
    finish(first)
    second.responses.update(status="done")
    open_for_rating(second)
    assert bridge(second) == {("model-a", "p0"), ("model-b", "p0")}
    assert second.tasks.count() == 12 + 2


@pytest.mark.parametrize("design", ["full", "lean"])
def test_those_who_rated_an_item_rate_it_again(design):
    first, second = second_wave(raters=range(1, 6), design=design)
    admit(second.study, 6)
    drawn = second.bridge_items.values("response")
    again = seats(second, "response", "rater", response__wave=first)
    assert again == seats(first, "response", "rater", response__in=drawn)


def test_a_substitute_takes_the_seats_of_a_rater_who_left():
    first, second = second_wave()
    command("revoke_rater", "weekly", "rater-3")
    admit(second.study, 4)
    held = seats(second, "rater__name", response__wave=first)
    assert held == {"rater-1": 8, "rater-2": 8, "rater-4": 8}


def test_bridge_tasks_are_shown_and_block_closing_but_leave_alpha_alone():
    _, second = second_wave()
    finish(second, response__wave=second)
    with pytest.raises(CommandError, match="Still to rate: 24 tasks"):
        command("close_wave", "weekly", "--week", 2)
    for task in second.tasks.filter(state="open"):
        make_rating(task.response, task.rater.name, task.rater.number, wave=second)
    assert "8 earlier responses: 24 of the given" in command("close_wave", "weekly", "--week", 2)
    status = json.loads(command("wave_status", "weekly", "--json"))["waves"][1]
    assert status["bridge"] == {"items": 8, "rated": 24, "declined": 0, "waiting": 0}
    assert (status["agreement"]["alpha"], status["agreement"]["ratings"]) == (1, 60)


def test_bridge_items_are_mixed_into_the_queue():
    study = make_study(prompts=100, models=["model-a"], rating={"bridge_items": 100})
    admit(study, 1)
    first = opened(study)
    first.tasks.update(state="rated")
    front = opened(study, 2).tasks.order_by("position").values_list("response__wave", flat=True)
    assert 30 <= list(front[:100]).count(first.pk) <= 70  # hypergeometric: 50, SD 3.5


def test_imported_responses_get_a_bridge(tmp_path):
    study, file = make_study(), tmp_path / "responses.csv"
    admit(study, 1)
    first = finish(opened(study))
    file.write_text("week,model,prompt_id,prompt,response\n2,model-a,p0,Question 0?,Yes.\n")
    command("import_responses", "weekly", file)
    assert Task.objects.filter(wave__number=2, response__wave=first).count() == 12
