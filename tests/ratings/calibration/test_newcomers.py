import re

import pytest

from evaluation.models import Wave
from ratings.access import invite_rater
from ratings.access.invitations import admit_rater
from ratings.assignment.assigning import shuffle_queues
from ratings.calibration.clearance import may_rate
from ratings.calibration.status import calibration_status
from ratings.closing.wave_facts import wave_agreement
from ratings.models import Consensus
from ratings.tasks.queue import take_next
from tests.support.calibration import contrary, pilot_study, score_set, truth, waiting
from tests.support.factories import command


@pytest.fixture
def panel(service):
    service.answer = lambda call: f"I am {call.model}. <script>alert(1)</script>"
    study, raters = pilot_study(service)
    command("run_pilot", "weekly")
    for rater in raters:
        score_set(rater)
    return study, raters


def agree_on(wave, scoring):
    for task in wave.tasks.filter(rater__number=1):
        Consensus.objects.create(
            response=task.response, criterion="correctness", score=scoring(task)
        )


def test_a_newcomer_scores_the_passed_set_and_then_gets_weekly_tasks(panel, service):
    study, _ = panel
    command("run_wave", "weekly")
    newcomer = admit_rater(study, "rater-4")
    assert (waiting(newcomer, "pilot").count(), waiting(newcomer, "weekly").count()) == (6, 0)
    assert calibration_status(study).state == "joining"
    assert "nothing was asked" in command("run_pilot", "weekly")
    score_set(newcomer)
    assert waiting(newcomer, "weekly").exists()
    assert calibration_status(study).state == "passed"
    assert len(service.calls) == 6 + 24


def test_the_meetings_score_comes_before_the_median(panel):
    study, _ = panel
    agree_on(Wave.objects.get(), contrary)
    newcomers = [admit_rater(study, name) for name in ("like-median", "like-meeting")]
    score_set(newcomers[0], truth)
    score_set(newcomers[1], contrary)
    assert may_rate(study, newcomers) == newcomers[1:]


@pytest.mark.slow
def test_after_a_failure_the_panel_scores_a_fresh_set_for_the_newcomer(panel):
    study, raters = panel
    first = Wave.objects.get()
    before = wave_agreement(first)
    newcomer = admit_rater(study, "rater-4")
    assert score_set(newcomer, contrary).notices[0].url == "/calibration/"
    assert wave_agreement(first) == before
    assert may_rate(study, [*raters, newcomer]) == raters
    assert "run_pilot" in calibration_status(study).next_step

    command("run_pilot", "weekly")
    for rater in raters:
        score_set(rater)
    assert waiting(newcomer, "pilot").exclude(response__wave=first).count() == 6
    score_set(newcomer)
    assert may_rate(study, [newcomer]) == [newcomer]


@pytest.mark.slow
def test_a_set_that_a_meeting_settled_is_the_second_chance(service):
    study, raters = pilot_study(service, raters=2)
    for scoring in (contrary, truth):
        command("run_pilot", "weekly")
        score_set(raters[0])
        score_set(raters[1], scoring)
    agree_on(first := Wave.objects.get(number=1), truth)
    newcomer = admit_rater(study, "rater-3")
    reply = score_set(newcomer, contrary)
    assert reply.task
    assert "See where you differed" in reply.notices[0].text
    assert waiting(newcomer, "pilot").filter(response__wave=first).count() == 6


@pytest.mark.slow
def test_differences_show_blind_and_only_after_the_set(panel, client):
    study, _ = panel
    client.post(invite_rater(study, "rater-4"))
    newcomer = study.raters.get(name="rater-4")
    score_set(newcomer, contrary, limit=5)
    assert "nothing to compare" in client.get("/calibration/").text
    score_set(newcomer, contrary)
    page = client.get("/calibration/").text
    shown = [tuple(map(int, pair)) for pair in re.findall(r"gave (\d), and the panel (\d)", page)]
    assert sorted(shown) == [(score, 5 - score) for score in range(6)]
    assert [abs(own - panels) for own, panels in shown] == [5, 5, 3, 3, 1, 1]
    assert not re.search("kestrel|plover|week|<script>alert", page, re.IGNORECASE)


@pytest.mark.slow
def test_one_newcomer_to_a_waived_panel_is_held_to_that_panels_scores(service):
    study, [expert, newcomer] = pilot_study(service, raters=2)
    command("waive_calibration", "weekly", "--rater", expert.name, "--reason", "Wrote the rubric")
    command("run_pilot", "weekly")
    score_set(expert)
    assert "rater-2 has 6 items" in calibration_status(study).line
    score_set(newcomer)
    assert calibration_status(study).state == "passed"


@pytest.mark.postgres_too
def test_a_newcomers_second_set_comes_next_in_the_panels_queues(panel):
    study, raters = panel
    command("run_wave", "weekly")
    on_screen = take_next(raters[0])
    score_set(admit_rater(study, "rater-4"), contrary)
    command("run_pilot", "weekly")
    shuffle_queues(study, {raters[0].pk})  # as new weekly tasks do
    assert take_next(raters[0]) == on_screen
    for rater, first in ((raters[0], ["weekly"]), (raters[1], [])):
        queue = rater.tasks.filter(state="open").order_by("position")
        kinds = list(queue.values_list("wave__kind", flat=True))
        assert kinds == first + ["pilot"] * 6 + ["weekly"] * (24 - len(first))
