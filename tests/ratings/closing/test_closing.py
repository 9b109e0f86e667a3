import re
import shlex

import pytest
from django.core.management import CommandError

from evaluation.models import Response, Wave
from ratings.access import invite_rater
from ratings.agreement.alpha import Agreement, alpha_text
from ratings.models import Task, Waiver
from tests.support.factories import command, make_study, make_wave
from tests.support.rated_waves import PANEL, disagreeing, rated_wave

pytestmark = [pytest.mark.django_db, pytest.mark.postgres_too]


def refusal(*arguments, study="weekly"):
    with pytest.raises(CommandError) as caught:
        command("close_wave", study, *arguments)
    assert not Wave.objects.exclude(frozen_at=None).exists()
    assert not Waiver.objects.exists()
    return str(caught.value)


def test_an_agreed_wave_closes_once():
    wave = rated_wave(make_study())
    assert "Week 1 is closed" in command("close_wave", "weekly")
    wave.refresh_from_db()
    assert wave.frozen_at == wave.closed_at is not None
    command("close_wave", "weekly", "--waive", "alpha", "--reason", "again")
    assert Wave.objects.get().closed_at == wave.closed_at
    assert not Waiver.objects.exists()


def test_low_alpha_blocks_until_waived():
    rated_wave(make_study(), disagreeing)
    assert "below 0.67" in refusal()
    assert "below 0.67" in refusal("--waive", "unrated", "--reason", "the wrong check")
    output = command("close_wave", "weekly", "--waive", "alpha", "--reason", "A hard week")
    assert "alpha: A hard week" in output
    assert list(Waiver.objects.values_list("kind", "reason")) == [("alpha", "A hard week")]


def test_the_threshold_is_the_studys_own():
    rated_wave(
        make_study(rating={"alpha_threshold": 1}), lambda row, rater: row % 5 + (rater == row)
    )
    assert "below 1" in refusal()


def test_the_refusal_names_everything_and_its_command_closes_the_wave():
    study = make_study("my study")
    rated_wave(study, lambda row, rater: 3 if rater == 0 else None, panel=PANEL[:2])
    message = refusal(study="my study")
    for part in ("Nobody holds 12 seats", "rater-2 has 12", "no response has two ratings"):
        assert part in message
    command(*shlex.split(re.findall("`driftline (.*?)`", message)[-1].replace("TEXT", "Illness")))
    assert sorted(Waiver.objects.values_list("kind", flat=True)) == ["alpha", "unrated"]


def test_a_waiver_that_is_not_needed_is_not_recorded():
    rated_wave(make_study())
    assert "is closed" in command("close_wave", "weekly", "--waive", "alpha", "--reason", "in case")
    assert not Waiver.objects.exists()


def test_equal_scores_pass_with_a_note():
    rated_wave(make_study(), lambda row, rater: 0)
    assert "That passes" in command("close_wave", "weekly")
    assert "all scores are equal" in Wave.objects.get().closing_note


@pytest.mark.parametrize("score", [lambda row: 3, lambda row: row % 6], ids=["equal", "varied"])
@pytest.mark.parametrize("shared", [1, 4, 5])
def test_alpha_needs_five_shared_responses_where_others_are_rated_once(shared, score):
    rated_wave(make_study(), lambda row, rater: score(row) if not rater or row < shared else None)
    waiver = ("--waive", "unrated", "--reason", "Illness")
    if shared < 5:
        assert f"only {shared} of the 12 rated responses" in refusal(*waiver)
    else:
        assert "is closed" in command("close_wave", "weekly", *waiver)


def test_a_few_responses_pass_where_all_are_shared():
    rated_wave(make_study(), lambda row, rater: row if row < 3 else None)
    assert "is closed" in command("close_wave", "weekly", "--waive", "unrated", "--reason", "Small")


def test_missing_responses_are_reported_and_do_not_block():
    study = make_study()
    wave = rated_wave(study)
    extra = {"wave": wave, "model": study.study_models.first(), "status": Response.Status.FAILED}
    prompt = study.prompts.create(key="late")
    Response.objects.create(prompt=prompt, **extra)
    Response.objects.create(prompt=prompt, sample=1, **extra)
    assert "12 collected, 1 missing" in command("close_wave", "weekly")
    assert "1 failed" in Wave.objects.get().closing_note


def test_cannot_rate_blocks_only_while_someone_else_can():
    study = make_study()
    wave = rated_wave(study, lambda row, rater: None if row == rater == 0 else row % 6)
    wave.tasks.filter(state=Task.State.OPEN).update(state=Task.State.DECLINED, seat=None)
    assert "ready to close" in command("wave_status", "weekly")
    invite_rater(study, "rater-4")
    assert "rater-4 has 1" in refusal()


def test_a_wave_that_never_opened_is_unrated():
    make_wave(make_study())
    assert "Rating has not opened" in refusal()


def test_a_waiver_must_name_its_week_when_several_are_open():
    study = make_study()
    rated_wave(study)
    rated_wave(study, disagreeing, week=2)
    assert "--week" in refusal("--waive", "alpha", "--reason", "A hard week")
    assert "Week 1 is closed" in command("close_wave", "weekly")
    assert study.waves.get(number=2).closed_at is None


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["--waive", "alpha"], "Add --reason"),
        (["--waive", "alpha", "--reason", " \n"], "Add --reason"),
        (["--waive", "alpha", "--reason", "x" * 2001], "2,000 characters"),
        (["--waive", "alpha", "--reason", "TEXT"], "your own reason"),
        (["--reason", "why"], "Add --waive"),
        (["--week", 10**30], "Its weeks are: 1"),
    ],
)
def test_bad_arguments_name_the_remedy(arguments, remedy):
    make_wave(make_study())
    assert remedy in refusal(*arguments)


def test_an_empty_study_has_nothing_to_close():
    make_study()
    assert "run_wave" in refusal()


def test_alpha_just_below_the_threshold_is_not_rounded_up_to_it():
    assert alpha_text(Agreement(0.66996, 0.6, 0.7, 9), 0.67).startswith("α = 0.66996 ")
