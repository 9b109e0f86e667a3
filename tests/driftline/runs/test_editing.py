"""Editing a study that is under way keeps its history whole."""

import csv
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import CommandError
from django.db import connections

import driftline
from analysis.alerts import outbox
from analysis.canary.history import verdicts_of
from analysis.comparing.made import questions_asked
from analysis.results import analyze_study
from analysis.supplement.export import export_supplement
from analysis.supplement.verify import verify_supplement
from driftline.runs.canary import run_canary, send_canary_alerts
from evaluation.canary import probes
from evaluation.common.errors import UserError
from evaluation.masking.study_names import model_names
from evaluation.models import AutomaticScore, Response, Study, Wave
from evaluation.storage.locks import lock
from evaluation.studies.loading import load_file
from evaluation.studies.preregistration import preregister
from evaluation.waves.collecting import askable_prompts, plan_wave
from tests.support.factories import command
from tests.support.fake_service import FakeService, with_logprobs

pytestmark = [pytest.mark.django_db, pytest.mark.postgres_too]
BANK = {f"p{n}": f"Question {n}?" for n in range(40)}
RENAME = {"amend": "The vendor renamed it", "renames": {"alpha": "omega"}}


def entry(name, model="some-id", url="http://127.0.0.1:9/v1", more=""):
    """Only the canary's test calls a model, and it gives its own address."""
    keys = f'name = "{name}"\nprovider = "openai"\nmodel = "{model}"\nbase_url = "{url}"'
    return f"[[models]]\n{keys}\n{more}\n"


@pytest.fixture
def load(tmp_path):
    def run(*entries, bank=BANK, amend="", renames=None):
        head = 'name = "weekly"\nprompts = "bank.csv"\n[rating]\nraters_per_response = 0\n'
        (tmp_path / "study.toml").write_text(head + "".join(entries))
        rows = "".join(f"{key},{text},chat\n" for key, text in bank.items())
        (tmp_path / "bank.csv").write_text("prompt_id,prompt,domain\n" + rows)
        return load_file(tmp_path / "study.toml", amend, renames)[1]

    return run


def study():
    return Study.objects.get()


def collect(week, score=lambda prompt: 1):
    wave = Wave(study=study(), number=week)
    plan_wave(wave, askable_prompts(wave.study))
    wave.responses.update(status="done", text="An answer.", called_at=wave.started_at)
    AutomaticScore.objects.bulk_create(
        AutomaticScore(response=response, metric="mine", value=score(response.prompt.key))
        for response in wave.responses.select_related("prompt")
    )
    return wave


def alarms():
    return [(each["week"], each["model"]) for each in analyze_study(study())["automatic_alarms"]]


@pytest.fixture
def alerts(monkeypatch):
    sent = []
    monkeypatch.setattr(outbox, "configured_channels", lambda: {"webhook": sent.append})
    return sent


@pytest.mark.parametrize("over", ["frozen_at", "window_ends_at"])
def test_a_removed_model_keeps_its_failed_calls_in_waves_that_are_over(load, over):
    load(entry("alpha"), entry("beta", "other-id"))
    first, _ = collect(1), collect(2)
    Wave.objects.filter(pk=first.pk).update(**{over: first.started_at})
    AutomaticScore.objects.all().delete()
    Response.objects.filter(model__name="beta").update(status="failed", attempts=3)
    assert load(entry("alpha")) == [
        "Called off 40 unanswered calls that a wave was still waiting for."
    ]
    left = Response.objects.filter(model__name="beta")
    assert list(left.values_list("wave__number", "status")) == [(1, "failed")] * 40


def test_a_model_that_returns_with_other_settings_needs_an_amendment(load):
    other = entry("beta", "other-id")
    load(entry("alpha"), other)
    collect(1)
    for entries in ([other], [entry("alpha"), other], [other]):
        assert load(*entries) == []
    brief = entry("alpha", more='system = "Be brief."')
    with pytest.raises(UserError, match=r"models\.alpha\.system: from None"):
        load(brief, other)
    load(brief, other, amend="Shorter answers")
    collect(2, lambda prompt: 0)
    assert alarms() == [(2, "beta")]


@pytest.mark.parametrize("preregistered", [False, True])
def test_a_renamed_model_keeps_its_series_and_sends_no_alert_again(load, alerts, preregistered):
    def alert():
        outbox.send_alerts(study(), [], analyze_study(study())["automatic_alarms"])

    load(entry("alpha"))
    if preregistered:
        preregister(study())
    collect(1)
    collect(2, lambda prompt: 0)
    alert()
    driftline.compare("weekly", "alpha@1", "alpha@2")
    with pytest.raises(UserError, match="model alpha: renamed to omega"):
        load(entry("omega"), renames=RENAME["renames"])
    for _ in range(2):
        load(entry("omega"), **RENAME)
    assert study().amendments.get().changes == ["model alpha: renamed to omega"]
    collect(3, lambda prompt: 0)
    collect(4)
    alert()
    assert alarms() == [(2, "omega"), (4, "omega")]
    assert ["omega" in text for text in alerts] == [False, True]
    assert model_names(study()) >= {"alpha", "omega"}
    assert [asked.base.model for asked in questions_asked(study())] == ["omega"]


def test_a_new_name_starts_its_own_series_with_a_warning(load):
    load(entry("alpha"))
    collect(1)
    said = "\n".join(load(entry("omega")))
    assert "'omega' starts a series of its own" in said
    assert "--rename alpha omega --amend" in said
    collect(2)
    series = Response.objects.values_list("wave__number", "model__name")
    assert set(series) == {(1, "alpha"), (2, "omega")}


def test_an_amendment_under_the_old_name_still_parts_the_waves(load):
    load(entry("alpha"))
    collect(1)
    load(entry("alpha", "next-id"), amend="The next model")
    collect(2, lambda prompt: 0)
    load(entry("omega", "next-id"), **RENAME)
    assert alarms() == []


def test_a_doubtful_rename_is_warned_of_and_can_still_be_declared(load, tmp_path):
    load(entry("alpha"))
    collect(1)
    (warning,) = load(entry("omega", "next-id"))
    assert "--rename alpha omega" in warning
    command("load_study", tmp_path / "study.toml", "--rename", "alpha", "omega", "--amend", "Late")
    assert study().model_histories() == {"omega": ["alpha", "omega"]}
    assert study().amendments.get().changes[1] == "models.omega.model: from 'some-id' to 'next-id'"


def test_two_series_never_share_a_name(load, tmp_path):
    load(entry("alpha"), entry("beta", "other-id"))
    collect(1)
    with pytest.raises(UserError, match="'beta' has a history of its own"):
        load(entry("beta"), amend="Why", renames={"alpha": "beta"})
    load(entry("omega"), **RENAME)
    with pytest.raises(UserError, match="'alpha' was renamed to 'omega'"):
        load(entry("omega"), entry("alpha"))
    (tmp_path / "old.csv").write_text("week,model,prompt,response\n5,alpha,Question 1?,Hello\n")
    with pytest.raises(CommandError, match=r"was renamed; write .omega"):
        command("import_responses", "weekly", tmp_path / "old.csv")


def test_a_renamed_model_keeps_what_its_canary_has_learnt(load, alerts, monkeypatch):
    monkeypatch.setattr(probes, "PROBABILITY_REPEATS", 1)
    with FakeService(lambda call: with_logprobs({"Cat": -0.5, "Dog": -1.2})) as service:
        load(entry("alpha", url=service.base_url))
        (first,) = run_canary(study())
        verdicts_of(study()).update(status="changed")
        send_canary_alerts(study())
        load(entry("omega", url=service.base_url), **RENAME)
        (second,) = run_canary(study())
    send_canary_alerts(study())
    assert (second.run.model, second.run.number) == ("omega", 2)
    assert (first.memory["baseline"], second.memory["baseline"]) == ((1,), (1, 2))
    assert len(alerts) == 1


def test_corrected_prompts_raise_no_alarm_and_the_supplement_verifies(load, tmp_path):
    load(entry("alpha"))
    collect(1), collect(2)
    wrong = list(BANK)[:30]
    bank = {f"{key}b" if key in wrong else key: text for key, text in BANK.items()}
    with pytest.raises(UserError, match="prompt p0: retired"):
        load(entry("alpha"), bank=bank)
    load(entry("alpha"), bank=bank, amend="Typos")
    assert load(entry("alpha"), bank=bank) == []
    for week in (3, 4):
        asked = collect(week, lambda prompt: int(prompt in BANK)).responses
        assert set(asked.values_list("prompt__key", flat=True)) == bank.keys()
    assert alarms() == []
    assert Response.objects.count() == 160

    export_supplement(study(), folder := tmp_path / "supplement")
    with (folder / "S1_prompt_bank.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["prompt_id"] for row in rows if row["retired"] == "true"] == wrong
    assert json.loads((folder / "manifest.json").read_text())["bank_sha256"] == study().bank_hash()
    assert verify_supplement(folder).differences == []

    assert load(entry("alpha"), bank=bank | {"p0": BANK["p0"]}, amend="It was right") == [
        "Amended: prompt p0: asked again."
    ]
    assert len(askable_prompts(study())) == 41


@pytest.mark.parametrize(("old", "new"), [("p1", "P1"), ("7", "7.0")])
def test_an_id_spelled_anew_is_named(load, old, new):
    load(entry("alpha"), bank={old: "Why?"})
    collect(1)
    with pytest.raises(UserError, match=f"'{new}' differs from the study's '{old}'.*as before"):
        load(entry("alpha"), bank={new: "Why?"}, amend="Saved again")
    said = load(entry("alpha"), bank={new: "Why not?"}, amend="A typo")
    assert f"Warning: the new prompt_id '{new}' differs" in said[0]
    assert load(entry("alpha"), bank={new: "Why not?"}) == []


def test_a_prompt_that_may_have_been_misread_points_to_the_encoding(load):
    load(entry("alpha"), bank={"p1": "Почему?"})
    collect(1)
    with pytest.raises(UserError, match="name the bank's encoding with --encoding"):
        load(entry("alpha"), bank={"p1": "Почему?".encode("cp1251").decode("cp1252")})


def test_no_amendment_while_a_worker_collects(load):
    load(entry("alpha"))
    with ThreadPoolExecutor(1) as worker:
        held = lock("worker", "weekly", shared=True)
        worker.submit(held.__enter__).result()
        try:
            with pytest.raises(UserError, match="A worker is collecting"):
                load(entry("alpha", "next-id"), amend="Why")
        finally:
            worker.submit(held.__exit__, None, None, None).result()
            worker.submit(connections.close_all).result()
    assert load(entry("alpha", "next-id"), amend="Why") == []
