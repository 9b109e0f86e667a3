import re
import shlex

import pytest
from django.core.management import CommandError

from evaluation.models import Wave
from ratings.meetings.opening import open_meeting
from ratings.models import Consensus, Meeting, Waiver
from ratings.tasks import actions
from tests.support.factories import command, make_rating, make_study
from tests.support.rated_waves import PANEL, disagreeing, rated_wave

pytestmark = [pytest.mark.django_db, pytest.mark.postgres_too]


def agenda(wave):
    """Each item's response, as its index in the wave."""
    responses = list(wave.responses.order_by("pk"))
    items = Meeting.objects.get(wave=wave).items.order_by("place")
    return [responses.index(item.response) for item in items]


def refusal(*arguments):
    with pytest.raises(CommandError) as caught:
        command("open_meeting", *arguments)
    assert not Wave.objects.filter(closed_at=None).exclude(frozen_at=None).exists()
    assert not Meeting.objects.exists()
    assert not Waiver.objects.exists()
    return str(caught.value)


def test_opening_freezes_and_lists_ranges_of_two_widest_first(wave):
    link = command("open_meeting", "secret-study")
    assert link == f"http://127.0.0.1:8000/meetings/{Meeting.objects.get().public_id}/\n"
    assert agenda(wave) == [1, 3]
    task = wave.tasks.first()
    with pytest.raises(actions.RatingClosedError):
        actions.rate(
            task.rater, task.public_id, dict.fromkeys(wave.study.design.rating.criteria, 0)
        )
    assert command("open_meeting", "secret-study") == link
    assert agenda(wave) == [1, 3]


def test_a_lower_range_adds_to_the_agenda_and_a_higher_one_removes_nothing(wave):
    open_meeting(wave)
    command("open_meeting", "secret-study", "--range", 1)
    assert agenda(wave) == [1, 3, 0]
    assert open_meeting(wave, divergence=2).least_range == 1


def test_without_a_range_of_two_the_meeting_takes_the_ranges_of_one():
    wave = rated_wave(make_study(prompts=2), lambda row, rater: 3 + (row == rater))
    with pytest.raises(CommandError, match="Hold a meeting on the 3 divergent responses"):
        command("close_wave", "weekly")
    open_meeting(wave)
    assert sorted(agenda(wave)) == [0, 1, 2]


def test_ties_do_not_come_model_by_model():
    wave = rated_wave(make_study(prompts=12), lambda row, rater: rater)
    open_meeting(wave)
    assert agenda(wave) != sorted(agenda(wave)) == list(range(24))


def test_bridge_ratings_and_old_revisions_are_no_part_of_it(wave):
    agreed = wave.responses.order_by("pk")[2]
    make_rating(agreed, "rater-1", 0)
    make_rating(agreed, "rater-1", 3)
    later = rated_wave(wave.study, lambda row, rater: 2 * rater if row == 0 else 1, week=2)
    for score, name in enumerate(PANEL):
        make_rating(agreed, name, 2 * score, wave=later)
    for each in (wave, later):
        open_meeting(each, unrated_reason="Bridge items")
    assert (agenda(wave), agenda(later)) == ([1, 3], [0])


def test_unrated_tasks_refuse_the_freeze_until_the_lead_insists():
    rated_wave(make_study(), lambda row, rater: None if row == rater == 0 else 2 * rater)
    message = refusal("weekly")
    assert "rater-1 has 1" in message
    command(*shlex.split(re.findall("`driftline (.*?)`", message)[-1].replace("TEXT", "Illness")))
    closed = command("close_wave", "weekly", "--waive", "alpha", "--reason", "No time")
    assert "froze the ratings with 1 task unrated" in closed
    assert dict(Waiver.objects.values_list("kind", "reason")) == {
        "unrated": "Illness",
        "alpha": "No time",
    }
    assert Meeting.objects.get().ended_at


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["--range", 3], "only lower"),
        (["--range", 0], "only lower"),
        (["--facilitator", "nobody"], "Its raters: rater-1, rater-2, rater-3"),
        (["--week", 9], "Its weeks are: 1"),
        (["--pilot", 1], "Its pilots: none"),
        (["--waive", "unrated"], "Add --reason"),
        (["--reason", "why"], "Add --waive unrated, or"),
    ],
)
def test_bad_arguments_name_the_remedy_and_freeze_nothing(wave, arguments, remedy):
    assert remedy in refusal("secret-study", *arguments)


def test_the_wave_must_be_clear_open_and_divergent():
    study = make_study()
    assert "no open wave" in refusal("weekly")
    rated_wave(study)
    assert "nothing to discuss" in refusal("weekly")
    command("close_wave", "weekly")
    assert "Week 1 is closed" in refusal("weekly", "--week", 1)
    for week in (2, 3):
        rated_wave(study, disagreeing, week)
    assert "Weeks 2, 3 are open" in refusal("weekly")


def test_imported_consensus_scores_count_as_a_meeting(wave):
    for response in wave.responses.order_by("pk")[1::2]:
        Consensus.objects.create(response=response, criterion="correctness", score=3)
    assert "2 of 2 divergent responses" in command("close_wave", "secret-study")


def test_an_unfinished_meeting_does_not_block_a_wave_whose_alpha_passes():
    wave = rated_wave(make_study(), lambda row, rater: 2 if row == rater == 0 else row % 6)
    open_meeting(wave)
    assert "0 of 1 divergent response" in command("close_wave", "weekly")
