from collections import Counter

import pytest
from django.core.management import CommandError

from evaluation.models import Response, Wave
from ratings.access.invitations import admit_rater
from ratings.calibration.status import calibration_status
from ratings.models import Task
from tests.support.calibration import contrary, pilot_study, score_set, waiting
from tests.support.factories import command, make_study
from tests.support.fake_service import error


def test_a_set_is_spread_over_domains_and_models_and_costs_one_call_each(service):
    study, _ = pilot_study(service, prompts=60, items=20)
    assert "Pilot 1: 20 responses collected" in command("run_pilot", "weekly")
    assert "nothing was asked" in command("run_pilot", "weekly")
    assert len(service.calls) == len({call.prompt for call in service.calls}) == 20
    assert sorted(Counter(call.model for call in service.calls).values()) == [10, 10]
    domains = Counter(Response.objects.values_list("prompt__domain", flat=True))
    assert sorted(domains.values()) == [3, 3, 3, 3, 4, 4]
    assert not study.waves.weekly().exists()


def test_raters_invited_before_and_after_all_get_the_whole_set(service):
    study, raters = pilot_study(service, raters=1, raters_per_response=1)
    command("run_pilot", "weekly")
    raters += [admit_rater(study, name) for name in ("later-1", "later-2")]
    assert [waiting(rater, "pilot").count() for rater in raters] == [6, 6, 6]


def test_a_small_bank_gives_what_it_has(service):
    pilot_study(service, prompts=2, items=20)
    assert "Pilot 1: 4 responses" in command("run_pilot", "weekly")


def test_running_again_replaces_only_the_call_that_failed(service):
    study, _ = pilot_study(service)
    service.answer = lambda call: (
        error(400, "No.") if call.prompt == service.calls[0].prompt else "Yes."
    )
    with pytest.raises(CommandError, match="Pilot 1 lacks 1 response"):
        command("run_pilot", "weekly")
    assert calibration_status(study).state == "collecting"
    assert not Task.objects.exists()
    assert "Pilot 1: 6 responses" in command("run_pilot", "weekly")
    assert len(service.calls) == 7


@pytest.mark.slow
def test_the_next_round_has_other_prompts(service):
    _, raters = pilot_study(service, raters=2)
    command("run_pilot", "weekly")
    score_set(raters[0])
    score_set(raters[1], contrary)
    assert "Pilot 2" in command("run_pilot", "weekly")
    assert len(service.calls) == len({call.prompt for call in service.calls}) == 12


def test_a_study_without_models_is_told_the_ways_on(db):
    make_study(rating={"calibration_items": 20})
    with pytest.raises(CommandError, match=r"no models to call.*\[\[models\]\].*waive_calibration"):
        command("run_pilot", "weekly")
    assert not Wave.objects.exists()


def test_nothing_is_asked_where_calibration_is_off(service):
    pilot_study(service, items=0)
    assert "Calibration is off" in command("run_pilot", "weekly")
    assert not service.calls
