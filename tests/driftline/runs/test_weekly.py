from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import CommandError
from django.db import connections
from django.utils import timezone

from driftline.runs.weekly import run_wave
from evaluation.common.errors import UserError
from evaluation.models import Response, Wave
from ratings.access import invite_rater
from ratings.models import Task
from tests.support.factories import command, study_of
from tests.support.fake_service import error

pytestmark = pytest.mark.django_db


@pytest.fixture
def clock(monkeypatch):
    """Starts on a Monday noon that is still to come, so that no real call looks late."""

    class Clock:
        now = datetime(2097, 1, 7, 12, tzinfo=UTC)

        def advance(self, **span):
            self.now += timedelta(**span)

    clock = Clock()
    monkeypatch.setattr(timezone, "now", lambda: clock.now)
    return clock


def reject_first_prompt(call):
    return error(400, "No.") if call.prompt == "Question 0?" else "Yes."


def test_collects_every_prompt_from_every_model_and_opens_rating(service):
    study = study_of(service.spec("a"), service.spec("b"))
    invite_rater(study, "rater-1", simulated=True)
    assert "Week 1: 12 of 12 responses collected" in command("run_wave", "weekly")
    assert len(service.calls) == Task.objects.count() == 12
    for response in Response.objects.all():
        assert response.text == f"An answer to: {response.prompt.text}"
        assert response.returned_model == f"{response.model.name}-id-2026-01-01"
        warm = response.prompt.domain in ("summarization", "safety")
        assert response.parameters["temperature"] == (0.7 if warm else 0)
        assert response.called_at >= response.wave.started_at


def test_each_wave_asks_afresh_in_its_own_order_with_its_own_seeds(service):
    study = study_of(service.spec("a", concurrency=1), service.spec("b", concurrency=1))
    waves = [run_wave(study, week).wave for week in (1, 2)]
    asked = [(call.model, call.prompt) for call in service.calls]
    planned = Response.objects.order_by("wave", "position")
    assert asked == list(planned.values_list("requested_model", "prompt__text"))
    assert asked[:12] != asked[12:]
    assert len({call.body["seed"] for call in service.calls}) == 12
    assert [wave.week_forced for wave in waves] == [False, True]


def test_models_on_one_service_share_its_concurrency(service):
    service.latency = 0.2
    run_wave(study_of(service.spec("a", concurrency=4), service.spec("b", concurrency=4)))
    assert service.most_at_once == 4


@pytest.mark.django_db(transaction=True)
def test_no_transaction_is_open_during_a_call(service):
    running = connections["default"]
    service.answer = lambda call: str(running.in_atomic_block)
    run_wave(study_of(service.spec("a", concurrency=1)))
    assert set(Response.objects.values_list("text", flat=True)) == {"False"}


def test_a_failure_is_missing_and_running_again_asks_only_for_it(service):
    study_of(service.spec("a"))
    service.answer = reject_first_prompt
    with pytest.raises(CommandError, match=r"lacks 1 response\.\n  a: For prompt p0: HTTP 400"):
        command("run_wave", "weekly")
    assert Response.objects.rateable().count() == 5
    service.answer = lambda call: "a\x00\ud800"
    assert "6 of 6" in command("run_wave", "weekly")
    repaired = Response.objects.get(prompt__key="p0")
    assert (repaired.text, repaired.attempts, repaired.error) == ("a\ufffd\ufffd", 2, "")
    assert len(service.calls) == 7


def test_one_models_fatal_error_lets_the_others_go_on(service, monkeypatch):
    monkeypatch.setattr("evaluation.common.extras.find_spec", lambda name: name != "torch")
    service.answer = lambda call: error(404) if call.model == "gone-id" else "Yes."
    run = run_wave(
        study_of(
            service.spec("keyless", api_key_env="DRIFTLINE_UNSET_KEY"),
            service.spec("gone", concurrency=1),
            {"name": "local", "provider": "local", "model": "a/b"},
            service.spec("well"),
        )
    )
    gone, keyless, local, well = run.models
    assert (run.collected, well.collected, len(service.calls)) == (6, 6, 7)
    assert "Check model" in gone.problem
    assert "DRIFTLINE_UNSET_KEY is not set" in keyless.problem
    assert "need torch" in local.problem


def test_a_service_that_is_down_is_not_asked_for_every_prompt(service):
    service.answer = lambda call: error(503)
    run = run_wave(study_of(service.spec("a", max_attempts=1, concurrency=1), prompts=30))
    assert (run.missing, len(service.calls)) == (30, 8)
    assert "seems to be down" in run.models[0].problem
    assert run.wave.rating_opened_at is None


def test_a_daily_run_collects_once_a_period_and_skips_a_missed_one(service, clock):
    study_of(service.spec("a"), prompts=1)
    command("run_wave", "weekly")
    for _ in range(6):
        clock.advance(days=1)
        assert "Week 2 begins on 2097-01-14" in command("run_wave", "weekly")
    clock.advance(hours=12)
    assert "Week 2: 1 of 1" in command("run_wave", "weekly")
    clock.advance(days=14)
    assert "Week 4: 1 of 1" in command("run_wave", "weekly")
    assert len(service.calls) == 3


def test_start_date_and_cadence_give_the_week(service, clock):
    study = study_of(service.spec("a"), schedule={"start_date": "2097-01-08", "cadence_days": 2})
    assert command("run_wave", "weekly") == "The study starts on 2097-01-08.\n"
    clock.advance(days=6)
    wave = run_wave(study).wave
    assert (wave.number, wave.window_ends_at) == (3, datetime(2097, 1, 14, tzinfo=UTC))


def test_a_late_answer_needs_week_and_is_recorded(service, clock):
    study = study_of(service.spec("a"))
    service.answer = reject_first_prompt
    run_wave(study)
    clock.advance(hours=49)
    service.answer = lambda call: "Late."
    with pytest.raises(CommandError, match="--week 1 collects them late"):
        command("run_wave", "weekly")
    assert len(service.calls) == 6
    run = run_wave(study, week=1)
    assert (run.missing, run.wave.week_forced) == (0, True)


def test_a_run_stops_when_its_window_ends(service, clock):
    service.answer = lambda call: clock.advance(hours=20) or "Slow."
    run = run_wave(study_of(service.spec("a", concurrency=1)))
    assert (run.collected, run.missing) == (3, 3)


def test_a_run_without_any_answer_does_not_use_up_the_window(service, clock):
    study = study_of(service.spec("a", concurrency=1))
    service.script = [error(401)]
    assert run_wave(study).collected == 0
    clock.advance(days=10)
    run = run_wave(study)
    assert (run.wave.number, run.collected, run.wave.week_forced) == (1, 6, False)


def test_a_plain_run_resumes_a_named_week(service):
    study = study_of(service.spec("a"))
    run_wave(study)
    service.script = [error(400)]
    assert run_wave(study, week=2).missing == 1
    run = run_wave(study)
    assert (run.wave.number, run.missing) == (2, 0)


def test_imported_and_frozen_waves_get_no_new_responses(service):
    study = study_of(service.spec("a"))
    Wave.objects.create(study=study, number=3, imported=True)
    assert "is imported" in run_wave(study, week=3).idle_reason
    service.answer = reject_first_prompt
    assert run_wave(study).wave.number == 4
    study.waves.update(frozen_at=timezone.now())
    assert "closed to new responses" in command("run_wave", "weekly", "--week", 4)
    assert len(service.calls) == 6


def test_bad_input_plans_nothing():
    study = study_of()
    with pytest.raises(UserError, match="no models to call"):
        run_wave(study)
    for week in (0, 1.5, "1"):
        with pytest.raises(UserError, match="--week must be"):
            run_wave(study, week=week)
    assert not Wave.objects.exists()
