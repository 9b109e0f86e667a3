"""The plain SQL that claims and fills a row, and rows that change after they were read."""

from dataclasses import asdict, replace
from datetime import datetime, timedelta, timezone

import pytest

from evaluation.common.progress import Progress
from evaluation.models import Response
from evaluation.providers import Completion, Failure
from evaluation.running.runner import run_jobs
from evaluation.running.units import claim_unit, fill_unit
from evaluation.waves.collecting import response_jobs
from evaluation.waves.scheduling import plan_due_wave
from tests.support.factories import study_of

pytestmark = [pytest.mark.django_db, pytest.mark.postgres_too]

ANSWER = Completion(
    text="100% of %s, 'quoted' \\ 答",
    reasoning="Why",
    raw_text="<think>Why</think>",
    requested_model="a",
    returned_model="a-1",
    parameters={"z": 1.0, "a": None},
    called_at=datetime(2026, 3, 1, 0, 30, 0, 123456, timezone(timedelta(hours=2))),
    finish_reason="stop",
    usage={"prompt_tokens": 3},
    latency_seconds=0.1,
    fingerprint="fp",
    logprobs=[{"token": "a", "top": {"a": -0.5}}],
    attempts=2,
    tool_calls=[{"id": "1"}],
)


@pytest.fixture
def wave(service):
    study = study_of(service.spec("a", concurrency=1))
    return plan_due_wave(study, datetime.now().astimezone()).wave


def test_an_answer_is_stored_whole_and_never_overwritten(wave):
    unit = wave.responses.first()
    fill_unit(unit, Failure("Down", attempts=3))
    assert claim_unit(Response.objects.get(pk=unit.pk, status="failed", error="Down"), "run")
    fill_unit(unit, ANSWER)
    fill_unit(unit, replace(ANSWER, text="Another"))
    fill_unit(unit, Failure("Late"))
    expected = asdict(ANSWER) | {"attempts": 5, "status": "done", "error": "", "claimed_by": ""}
    assert wave.responses.values(*expected).get(pk=unit.pk) == expected
    assert wave.responses.exclude(status="pending").count() == 1


@pytest.mark.parametrize("change", [{"claimed_by": "other"}, {"attempts": 1}, {"status": "done"}])
def test_a_row_that_changed_since_it_was_read_cannot_be_claimed(wave, change):
    unit = wave.responses.first()
    wave.responses.update(**change)
    assert not claim_unit(unit, "run")
    assert not wave.responses.filter(claimed_by="run").exists()


def test_what_another_run_did_after_the_rows_were_read_is_not_asked_again(wave, service):
    class Meanwhile(Progress):
        def advance(self, name, answered, failed):
            wave.responses.filter(position__in=[1, 5]).update(status="done", text="Theirs")
            wave.responses.filter(position=3).update(status="failed", attempts=1)
            counts.append((answered, failed))

    counts = []
    assert run_jobs(response_jobs(wave), Meanwhile()) == {}
    asked = wave.responses.filter(position__in=[0, 2, 4]).order_by("position")
    assert [call.prompt for call in service.calls] == [each.prompt.text for each in asked]
    assert list(map(sum, zip(*counts, strict=True))) == [5, 1]
