import krippendorff
import pytest
from django.core.management import CommandError

from analysis.frames.ratings import read_ratings
from ratings.access.invitations import admit_rater
from ratings.calibration.clearance import may_rate
from ratings.calibration.feedback import calibration_notice
from ratings.calibration.status import calibration_status
from ratings.models import CalibrationRound, CalibrationWaiver, Meeting
from ratings.tasks import actions
from tests.support.calibration import contrary, kind_of, pilot_study, score_set, truth, waiting
from tests.support.factories import command


def nearly(task):
    return min(5, truth(task) + 1)


@pytest.fixture
def panel(service):
    study, raters = pilot_study(service)
    command("run_pilot", "weekly")
    return study, raters


def test_a_wave_is_collected_first_and_opens_with_the_last_calibration_score(service):
    study, raters = pilot_study(service)
    output = command("run_wave", "weekly")
    assert "24 of 24 responses collected" in output
    assert "Rating waits for calibration" in output
    assert "run_pilot" in output
    assert "not ready yet" in actions.next_task(raters[0]).notices[0].text

    command("run_pilot", "weekly")
    assert "when the others have" in score_set(raters[0]).notices[0].text
    score_set(raters[1])
    assert "rater-3 has 6 items" in calibration_status(study).line
    assert may_rate(study, raters) == []
    assert kind_of(score_set(raters[2], nearly)) == "weekly"
    assert [waiting(rater, "weekly").count() for rater in raters] == [24, 24, 24]
    assert "passed calibration" in calibration_notice(raters[0]).text
    assert read_ratings(study).empty

    scores = [[0, 1, 2, 3, 4, 5], [0, 1, 2, 3, 4, 5], [1, 2, 3, 4, 5, 5]]
    expected = krippendorff.alpha(scores, level_of_measurement="ordinal")
    assert CalibrationRound.objects.get().agreement["alpha"] == pytest.approx(expected)


def test_a_failed_round_is_frozen_discussed_and_followed_by_another(panel):
    study, raters = panel
    for rater, scoring in zip(raters, (truth, truth, contrary), strict=True):
        score_set(rater, scoring)
    status = calibration_status(study)
    assert (status.state, may_rate(study, raters)) == ("failed", [])
    assert "open_meeting weekly --pilot 1" in status.next_step
    assert "too far apart" in calibration_notice(raters[0]).text
    with pytest.raises(actions.RatingClosedError):
        actions.rate(raters[2], raters[2].tasks.first().public_id, {})

    command("open_meeting", "weekly", "--pilot", 1)
    assert Meeting.objects.get().items.count() == 4  # |score - (5 - score)| is 2 or more
    command("run_pilot", "weekly")
    for rater in raters:
        score_set(rater)
    assert may_rate(study, raters) == raters


@pytest.mark.slow
def test_a_round_that_passed_can_be_discussed_too(panel):
    study, raters = panel
    for rater, scoring in zip(raters, (truth, truth, nearly), strict=True):
        score_set(rater, scoring)
    command("open_meeting", "weekly", "--pilot", 1)
    assert Meeting.objects.get().items.count() == 5
    assert calibration_status(study).state == "passed"


def test_a_meeting_that_opens_early_ends_the_round_as_it_stands(panel):
    study, raters = panel
    score_set(raters[0])
    score_set(raters[1], nearly)
    command("open_meeting", "weekly", "--pilot", 1, "--waive", "unrated", "--reason", "Ill")
    assert may_rate(study, raters) == raters[:2]
    assert waiting(raters[2], "pilot").count() == 6  # as a newcomer


def test_equal_scores_pass_with_a_note(panel):
    study, raters = panel
    for rater in raters:
        score_set(rater, lambda task: 5)
    assert may_rate(study, raters) == raters
    assert "all scores are equal" in calibration_status(study).line


@pytest.mark.slow
def test_the_round_ends_without_a_dropout_and_without_their_scores(panel):
    study, raters = panel
    score_set(raters[2], contrary, limit=4)
    score_set(raters[0])
    score_set(raters[1])
    assert "revoke_rater" in calibration_status(study).next_step
    command("revoke_rater", "weekly", "rater-3")
    assert may_rate(study, raters) == raters[:2]
    assert CalibrationRound.objects.get().agreement["alpha"] == 1


def test_one_rater_waits_for_a_second_but_not_for_a_third(service):
    study, [first] = pilot_study(service, raters=1)
    command("run_pilot", "weekly")
    score_set(first)
    assert "invite_rater" in calibration_status(study).next_step
    score_set(second := admit_rater(study, "rater-2"))
    assert may_rate(study, [first, second]) == [first, second]


@pytest.mark.slow
def test_declining_most_of_the_set_clears_nobody(panel):
    study, raters = panel
    score_set(raters[0])
    score_set(raters[1])
    score_set(raters[2], lambda task: truth(task) if truth(task) < 2 else None)
    assert may_rate(study, raters) == raters[:2]
    assert "rater-3 scored too little" in calibration_status(study).line


@pytest.mark.slow
def test_a_waiver_opens_rating_for_all_and_is_in_the_supplement(panel, tmp_path):
    study, raters = panel
    command("run_wave", "weekly")
    command("waive_calibration", "weekly", "--rater", "RATER-1", "--reason", "Wrote the rubric")
    assert may_rate(study, raters) == raters[:1]
    command("waive_calibration", "weekly", "--reason", "Trained in an earlier study")
    assert "no waiver was recorded" in command("waive_calibration", "weekly", "--reason", "Again")
    raters.append(admit_rater(study, "rater-4"))
    assert all(waiting(rater, "weekly") and not waiting(rater, "pilot") for rater in raters)

    command("export_supplement", "weekly", "--out", tmp_path / "out")
    notes = (tmp_path / "out" / "S6_reproduction_notes.md").read_text()
    assert all(text in notes for text in ("R01", "Wrote the rubric", "Trained in an earlier study"))
    assert "rater-1" not in notes


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--reason", " "], "with its reason"),
        (["--reason", "TEXT"], "your own reason"),
        (["--reason", "Expert", "--rater", "rater-9"], "rater-1, rater-2, rater-3"),
        (["--reason", "Expert", "--rater", ""], "rater-1, rater-2, rater-3"),
    ],
)
def test_a_bad_waiver_stores_nothing(service, arguments, message):
    pilot_study(service)
    with pytest.raises(CommandError, match=message):
        command("waive_calibration", "weekly", *arguments)
    assert not CalibrationWaiver.objects.exists()
