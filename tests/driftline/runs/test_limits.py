"""Rate limits, the spending cap, the dry run, and runs that share their units."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.management import CommandError
from django.db import connection
from django.utils import timezone
from pydantic import ValidationError

from driftline.runs import steps, weekly
from evaluation.common.progress import Progress
from evaluation.design.model_specs import OpenAISpec
from evaluation.design.schema import Design
from evaluation.models import Response, Runner, Study, Wave
from evaluation.providers import Request
from evaluation.running import claims, pacing
from evaluation.running.costs import UNIT, money, reported_tokens
from evaluation.running.runner import run_jobs
from evaluation.running.spending import wave_budget
from evaluation.waves.collecting import response_jobs
from evaluation.waves.scheduling import plan_due_wave
from ratings.access import invite_rater
from tests.support.factories import command, study_of
from tests.support.fake_service import CUT_OFF_JSON, completion, error

pytestmark = [pytest.mark.django_db, pytest.mark.postgres_too]

# The fake service counts 7 tokens out, so a call costs 7 and could cost 10.
PRICES = {"input_price": 0, "output_price": 1_000_000}
SHORT = {"max_tokens": 10}


def capped(service, cap, **keys):
    spec = service.spec("a", **PRICES, **keys)
    return study_of(spec, prompts=20, generation=SHORT, spending={"cap_per_wave": cap})


def set_cap(study, cap):
    study.settings["spending"]["cap_per_wave"] = cap
    study.save()


def spent():
    return wave_budget(Wave.objects.get()).spent() / UNIT


def collect_twice_at_once(study):
    wave = plan_due_wave(study, timezone.now()).wave

    def collect(_):
        try:
            return run_jobs(response_jobs(Wave.objects.get(pk=wave.pk)), Progress())
        finally:
            connection.close()

    with ThreadPoolExecutor() as threads:
        return list(threads.map(collect, range(2)))


def test_the_cap_stops_at_the_last_call_that_fits_and_a_higher_one_resumes(service):
    study = capped(service, 100)
    with pytest.raises(CommandError, match=r"cap of 100.00 is reached: 91.00 is spent.*10.00"):
        command("run_wave", "weekly")
    assert len(service.calls) == Response.objects.rateable().count() == 13
    assert not Response.objects.filter(status="failed").exists()
    set_cap(study, 200)
    assert "140.00, of a cap of 200.00" in command("run_wave", "weekly")
    assert len(service.calls) == 20


def test_errors_are_free_and_uncounted_replies_cost_their_worst_case(service):
    uncounted = completion("Yes.")
    del uncounted.body["usage"]
    service.script = [error(500), CUT_OFF_JSON, uncounted, error(400, "No.")]
    weekly.run_wave(capped(service, 1000, concurrency=1))
    assert spent() == 10 + 10 + 18 * 7


def test_retries_of_lost_replies_stop_at_the_cap(service):
    service.answer = lambda call: CUT_OFF_JSON
    run = weekly.run_wave(capped(service, 35, concurrency=2))
    assert (len(service.calls), spent()) == (3, 30)
    assert "spending cap" in run.models[0].problem


def test_the_judge_spends_from_the_same_cap(service):
    models = [service.spec(name, **PRICES) for name in "ab"]
    judge = service.spec("j", **PRICES, **SHORT)
    study = study_of(*models, generation=SHORT, judge=judge, spending={"cap_per_wave": 110})
    run = weekly.run_wave(study)
    assert (run.missing, len(service.calls), spent()) == (0, 12 + 3, 105)
    assert "spending cap" in run.judging.problem


def test_a_cap_needs_prices_and_a_price_needs_the_other(service):
    with pytest.raises(ValidationError, match="output_price for j; write 0"):
        Design(judge=service.spec("j"), spending={"cap_per_wave": 1})
    with pytest.raises(ValidationError, match="give both"):
        Design(models=[service.spec("a", input_price=1)])


@pytest.mark.parametrize(
    ("usage", "tokens"),
    [
        ({"prompt_tokens": 5, "completion_tokens": 2, "total_tokens": 57}, (5, 52)),
        ({"prompt_tokens": 0, "completion_tokens": 0}, None),
        ({"prompt_tokens": 5, "completion_tokens": -2}, None),
        ({"prompt_tokens": "5", "completion_tokens": 2}, None),
    ],
)
def test_reported_tokens(usage, tokens):
    assert reported_tokens(usage) == tokens


def test_small_amounts_keep_two_digits():
    amounts = [0, 420_000, 50_000_000, 1234 * UNIT]
    assert list(map(money, amounts)) == ["0.00", "0.00042", "0.050", "1,234.00"]


@pytest.mark.parametrize(
    ("limits", "calls"),
    [
        ({"requests_per_minute": 30}, 30),
        ({"tokens_per_minute": 1050}, 10),
        ({"requests_per_minute": 5, "tokens_per_minute": 1050}, 5),
        ({"tokens_per_minute": 50}, 1),
    ],
)
def test_workers_and_models_share_a_minutes_allowance(service, monkeypatch, limits, calls):
    now = 0
    monkeypatch.setattr(pacing, "time", SimpleNamespace(time=lambda: now))
    limited, other = OpenAISpec(**service.spec("a", **limits)), OpenAISpec(**service.spec("b"))
    workers = [pacing.Pace(limited, []), pacing.Pace(other, [limited])]
    request = Request("Four", temperature=0, top_p=1, max_tokens=91, seed=0)  # 100 tokens
    begun = 0
    for now in range(10_000, 10_060):  # noqa: B007
        begun += sum(not worker.take_turn(request) for worker in workers)
    assert begun == calls
    now = 0  # a clock that was set back does not block the service
    assert workers[0].take_turn(request) == 0


def test_every_attempt_waits_for_its_turn(service, monkeypatch):
    waits, take_turn = [], pacing.Pace.take_turn

    def watched(pace, request):
        waits.append(take_turn(pace, request))
        return waits[-1]

    monkeypatch.setattr(pacing.Pace, "take_turn", watched)
    service.script = [error(429), error(500)]
    assert not weekly.run_wave(study_of(service.spec("a", requests_per_minute=1200))).missing
    assert waits.count(0) == len(service.calls) == 8


@pytest.mark.django_db(transaction=True)
def test_two_runs_at_once_make_no_call_twice(service):
    service.latency = 0.02
    assert collect_twice_at_once(study_of(service.spec("a"), prompts=60)) == [{}, {}]
    assert len(service.calls) == Response.objects.rateable().count() == 60


@pytest.mark.django_db(transaction=True)
def test_the_cap_holds_over_two_runs(service):
    service.latency = 0.02
    collect_twice_at_once(capped(service, 100))
    assert (len(service.calls), spent()) == (13, 91)


def test_a_dead_runs_units_are_taken_over_and_its_calls_stay_charged(service, monkeypatch):
    monkeypatch.setattr(claims, "BEAT_SECONDS", 0.01)
    study = capped(service, 1000)
    budget = wave_budget(plan_due_wave(study, timezone.now()).wave)
    Runner.objects.create(key="dead")
    Response.objects.filter(position=0).update(claimed_by="dead")
    budget.open()
    budget.reserve(10 * UNIT, "dead")
    assert run_jobs(response_jobs(Wave.objects.get()), Progress()) == {}
    assert (len(service.calls), spent(), Runner.objects.count()) == (20, 150, 0)


def test_a_dry_run_stores_nothing_and_counts_the_calls_that_a_run_makes(service):
    models = [service.spec(name, **PRICES) for name in "ab"]
    judge = service.spec("j", **PRICES, **SHORT)
    study = study_of(*models, generation=SHORT, judge=judge, scoring={"pass_at_k": [1, 3]})
    study.prompts.filter(key="p4").update(tests="assert True")

    def dry_run():
        tables = apps.get_app_config("evaluation").get_models
        before, calls = [list(table.objects.values()) for table in tables()], len(service.calls)
        text = command("run_wave", "weekly", "--dry-run")
        assert [list(table.objects.values()) for table in tables()] == before
        assert len(service.calls) == calls
        total = next(line for line in text.splitlines() if line.startswith("Total")).split()
        return text, total[1], *total[-2:]

    text, *totals = dry_run()  # 12 responses, 6 samples, 6 pairs in both orders
    assert totals == ["30", "300.00", "300.00"]
    assert "6 extra samples" in text
    weekly.run_wave(Study.objects.get())
    assert len(service.calls) == 30
    text, *totals = dry_run()  # and the 6 fixed pairs, now with answers of 7 tokens
    assert totals == ["36", "252.00", "360.00"]
    assert "Week 2 would make" in text
    weekly.run_wave(Study.objects.get(), 2)
    assert len(service.calls) == 66


def test_a_dry_run_without_prices_gives_no_total(service):
    study_of(service.spec("a", **PRICES), service.spec("b"))
    text = command("run_wave", "weekly", "--dry-run")
    assert "unknown" in text
    assert "give b an input_price" in text


@pytest.mark.parametrize("step", ["assess_study", "begin_judging"])
def test_rating_opens_though_a_later_step_breaks(service, monkeypatch, step):
    study = study_of(service.spec("a"))
    invite_rater(study, "rater-1", simulated=True)
    monkeypatch.setattr(steps, step, lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        weekly.run_wave(study)
    assert Wave.objects.get().rating_opened_at
