import csv
import json
import math
import random
import re
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils.timezone import now

from analysis.alerts import outbox
from analysis.canary.history import standings
from analysis.report.study import report_document
from analysis.results import analyze_study
from analysis.supplement.record import read_record
from evaluation.canary import probes
from evaluation.models import CanaryCall, Spending, Study
from ratings.access import invite_lead
from tests.support.factories import command, study_of
from tests.support.fake_service import FakeService, completion, error, with_logprobs
from tests.support.pages import text
from tests.support.tiny_model import tiny_model

pytestmark = pytest.mark.django_db
USUAL, OTHER = {"Cat": 0.6, "Dog": 0.3, "=Owl": 0.1}, {"Cat": 0.1, "Dog": 0.3, "=Owl": 0.55}


def giving(chances):
    return lambda call: with_logprobs({token: math.log(p) for token, p in chances.items()})


def sampling(chances):
    return lambda call: random.Random(call.body["seed"]).choices([*chances], [*chances.values()])[0]


@pytest.fixture
def service():
    with FakeService(giving(USUAL)) as running:
        yield running


@pytest.fixture
def few_calls(monkeypatch):
    monkeypatch.setattr(probes, "PROBABILITY_REPEATS", 1)


def run():
    """The one model's verdict, with the exit status."""
    output, status = StringIO(), 0
    try:
        call_command("run_canary", "weekly", "--json", stdout=output)
    except CommandError as failure:
        status = failure.returncode
    (verdict,) = json.loads(output.getvalue())["models"]
    return verdict | {"exit": status}


def statuses(count):
    return [run()["status"] for _ in range(count)]


def amend(**keys):
    study = Study.objects.get()
    study.settings["models"][0] |= keys
    study.save()


@pytest.mark.slow
def test_a_change_is_confirmed_alerted_shown_and_exported_once(
    service, few_calls, monkeypatch, client, tmp_path
):
    sent = []
    client.post(invite_lead("lead-1"))
    monkeypatch.setattr(outbox, "configured_channels", lambda: {"webhook": sent.append})
    study = study_of(service.spec("<b>a</b>", max_attempts=1))
    assert "has not run yet" in text(client, "/studies/weekly/canary/")
    assert statuses(8) == ["learning"] * 7 + ["steady"]

    service.answer = lambda call: error(500)
    failed = run()
    assert (failed["status"], failed["exit"]) == ("failed", 1)
    service.answer = giving(OTHER)
    assert (statuses(2), sent) == (["suspect"] * 2, [])
    changed = run()
    assert (changed["status"], changed["exit"]) == ("changed", 3)
    assert '"Cat" 10.0% of the time, against 60.0%' in changed["sentence"]
    assert (run()["exit"], len(sent)) == (0, 1)
    assert changed["sentence"] in sent[0]
    assert sent[0].endswith("/studies/weekly/canary/")
    call_command("analyze", "weekly", stdout=(printed := StringIO()))
    report = report_document(read_record(study), analyze_study(study), now(), standings(study))
    for said in (" ".join(printed.getvalue().split()), report.blocks[0].text):
        assert re.search(r"<b>a</b> changed on [\d-]+, by the canary", said)
    assert changed["sentence"] in " ".join(getattr(block, "text", "") for block in report.blocks)

    (standing,) = standings(study)
    size = math.sqrt((math.log(6) ** 2 + math.log(5.5) ** 2) / 3)
    assert [change.size for change in standing.changes] == pytest.approx([size])
    page = client.get("/studies/weekly/canary/").text
    assert "&lt;b&gt;a&lt;/b&gt; last changed on" in page
    assert "alarm in run 12" in page
    assert "<b>a" not in page
    command("export_canary", "weekly", "--out", path := tmp_path / "canary.csv")
    assert client.get("/studies/weekly/canary.csv").content == path.read_bytes()
    row = list(csv.DictReader(path.read_text().splitlines()))[11]
    assert (row["run"], row["status"], row["since_run"]) == ("12", "changed", "10")


def test_an_amendment_restarts_the_learning_but_a_new_price_does_not(service, few_calls):
    study_of(service.spec("a"))
    run()
    amend(input_price=1, output_price=1, concurrency=2)
    assert "run 2 of 7" in run()["sentence"]
    amend(model="another-id")
    assert "run 1 of 7. The study file asks it in another way" in run()["sentence"]
    amend(model="a-id")
    assert "run 1 of 7" in run()["sentence"]


@pytest.mark.slow
def test_a_service_without_probabilities_gets_200_calls_and_a_baseline_of_its_own(service):
    study_of(service.spec("a"))
    assert (run()["calls"], len(service.calls)) == (32, 32)
    service.answer = sampling(USUAL)
    verdict = run()
    assert (verdict["calls"], len(service.calls)) == (200, 232)
    assert "first tokens of a: run 1 of 7" in verdict["sentence"]
    assert {call.body["max_tokens"] for call in service.calls} == {1}
    assert len({call.body["seed"] for call in service.calls}) == 232


@pytest.mark.slow
def test_a_change_shows_in_the_first_words_of_plain_text(service, few_calls, monkeypatch):
    monkeypatch.setattr(probes, "TOKEN_REPEATS", 1)
    study = study_of(service.spec("a", omit=["logprobs"]))
    service.answer = lambda call: f"Cat number {call.body['seed']}"
    assert statuses(8)[-1] == "steady"
    service.answer = lambda call: completion("Dog", model="another-id")
    assert statuses(3) == ["suspect", "suspect", "changed"]
    (change,) = standings(study)[0].changes
    assert change.size == pytest.approx(1)  # Hellinger's distance, where nothing is in common
    assert change.sentence.endswith(
        '"Dog" 100.0% of the time, against 0.0%. Its returned id is new: another-id.'
    )


def test_a_reasoning_model_is_explained(service, few_calls):
    service.answer = lambda call: completion("", finish_reason="length", reasoning_content="Okay")
    study_of(service.spec("a"))
    verdict = run()
    assert (verdict["status"], verdict["exit"], verdict["calls"]) == ("failed", 1, 8)
    assert "A reasoning model" in verdict["sentence"]


def test_a_service_that_gives_fewer_probabilities_is_asked_for_fewer(service, few_calls):
    refusal = error(400, "top_logprobs must be less than or equal to 5")
    service.answer = lambda call: refusal if call.body["top_logprobs"] > 5 else giving(USUAL)(call)
    study_of(service.spec("a", concurrency=1))
    assert statuses(2) == ["learning"] * 2
    assert [call.body["top_logprobs"] for call in service.calls] == [20] + [5] * 16


def test_the_spending_cap_holds_over_all_the_runs_of_a_period(service, few_calls):
    # A call is 7 tokens out, at 1 each, and is let in while 1 more fits.
    spec = service.spec("a", input_price=0, output_price=10**6, concurrency=1)
    study_of(spec, spending={"cap_per_wave": 70})
    assert run()["status"] == "learning"
    verdict = run()
    assert (verdict["status"], len(service.calls)) == ("failed", 10)
    assert "Raise cap_per_wave" in verdict["sentence"]


def test_a_dry_run_gives_a_years_cost_and_calls_nothing(service):
    prices = {"input_price": 0, "output_price": 1000}
    study_of(service.spec("a", **prices), service.spec("b", omit=["logprobs"], **prices))
    rows = [line.split() for line in command("run_canary", "weekly", "--dry-run").splitlines()]
    assert ["a", "32", "0.032", "11.68", "280.32"] in rows
    assert ["b", "200", "0.20", "73.00", "1,752.00"] in rows
    assert not (service.calls or CanaryCall.objects.exists() or Spending.objects.exists())


def test_a_study_without_models_or_runs_says_what_to_do(tmp_path):
    study_of()
    with pytest.raises(CommandError, match="no models to call"):
        command("run_canary", "weekly")
    with pytest.raises(CommandError, match="Run run_canary first"):
        command("export_canary", "weekly", "--out", tmp_path / "canary.csv")


@pytest.mark.slow
def test_a_local_model_is_asked_each_probe_once_and_pinned(local_extra, tmp_path):
    study = study_of({"name": "a", "provider": "local", "model": str(tiny_model(tmp_path))})
    verdict = run()
    assert (verdict["status"], verdict["calls"]) == ("learning", 8)
    assert "probabilities" in verdict["sentence"]
    assert study.study_models.get().pinned["batch_size"]
