import json
from datetime import timedelta

import pytest
from django.utils import timezone

from evaluation.models import Response, Wave
from ratings.assignment.assigning import open_for_rating
from ratings.models import Consensus
from tests.support.factories import command, make_rating, make_study, make_wave
from tests.support.rated_waves import PANEL, disagreeing, rated_wave
from tests.support.seats import finish

pytestmark = pytest.mark.django_db


def status(*arguments):
    return json.loads(command("wave_status", "weekly", "--json", *arguments))


def test_an_empty_study_says_how_to_start():
    make_study()
    assert status()["waves"] == []
    assert "import_responses weekly" in command("wave_status", "weekly")


def test_progress_is_counted_per_rater_and_only_the_signals_name_a_model():
    rated_wave(make_study(), lambda row, rater: None if rater == 2 and row > 4 else row % 6)
    [wave] = status()["waves"]
    assert wave["seats"] == {"rated": 29, "declined": 0, "waiting": 7, "vacant": 0}
    assert [rater["rated"] for rater in wave["raters"]] == [12, 12, 5]
    assert wave["state"] == "rating"
    assert wave["next_step"] == (
        "Ask rater-3 to finish rating, or pass a dropout's tasks on with "
        "`driftline reassign weekly NAME`."
    )
    text = command("wave_status", "weekly")
    assert "rater-3 (R03): 5 of 12" in text
    assert [each["model"] for each in wave.pop("signals")] == ["model-a", "model-b"]
    [line] = [line for line in text.splitlines() if "model-a" in line]
    assert line.startswith("  Signals    model-a: mean length")
    assert "model-a" not in json.dumps(wave)


def test_alpha_leaves_out_old_revisions_bridge_ratings_and_consensus():
    study = make_study()
    first = rated_wave(study)
    second = rated_wave(study, week=2)
    response = first.responses.order_by("pk").first()
    make_rating(response, "rater-1", 5)
    make_rating(response, "rater-1", 0)
    make_rating(response, "rater-1", 5, wave=second)
    make_rating(response, "rater-2", 1, wave=second)
    Consensus.objects.create(response=response, criterion="correctness", score=4)
    perfect = {"alpha": 1, "low": 1, "high": 1, "ratings": 36, "reason": None}
    assert [wave["agreement"] for wave in status()["waves"]] == [perfect, perfect]


def test_the_next_step_follows_the_wave():
    study = make_study()
    wave = make_wave(study)
    wave.responses.filter(prompt__key="p0").update(status=Response.Status.FAILED)
    open_for_rating(wave)
    assert "2 missing responses with `driftline run_wave weekly`" in status()["next_step"]
    study.waves.update(window_ends_at=timezone.now() - timedelta(hours=1))
    assert "invite_rater weekly" in status()["next_step"]
    for response in wave.responses.rateable():
        for name in PANEL:
            make_rating(response, name, response.pk % 6)
    assert "close_wave weekly --week 1`" in status()["next_step"]
    command("close_wave", "weekly")
    assert "analyze weekly" in status()["next_step"]
    finish(rated_wave(study, disagreeing, week=2))
    assert "--week 2 --waive alpha" in status()["next_step"]
    assert "Week 2 is still open" in status("--week", 1)["next_step"]


def test_ratings_made_elsewhere_leave_no_seat_vacant():
    study = make_study()
    for response in make_wave(study).responses.all():
        for name in PANEL[:2]:
            make_rating(response, name, response.pk % 6)
    study.waves.update(imported=True)
    assert status()["waves"][0]["state"] == "ready"


def test_pilots_are_left_out_and_simulation_is_marked():
    study = make_study()
    Wave.objects.create(study=study, kind=Wave.Kind.PILOT, number=1)
    command("invite_rater", "weekly", "script", "--simulated")
    assert (status()["waves"], status()["simulated"]) == ([], True)
    assert "simulated data" in command("wave_status", "weekly")


def test_status_closing_and_analysis_give_the_same_interval():
    study = make_study(prompts=14, seed=5, rating={"bootstrap_resamples": 300})
    rated_wave(study, lambda row, rater: min(5, row % 6 + (row % 5 == rater)))
    ours = status()["waves"][0]["agreement"]
    reliability = json.loads(command("analyze", "weekly", "--json"))["reliability"]
    [analysed] = [row for row in reliability if row["criterion"] == "correctness"]
    assert ours["low"] < ours["alpha"] < ours["high"]
    for key in ("alpha", "low", "high", "ratings"):
        assert ours[key] == analysed[key]
    assert f"{ours['low']:.3f} to {ours['high']:.3f}" in command("close_wave", "weekly")


def test_a_closed_wave_keeps_its_figures_and_is_not_computed_again(monkeypatch):
    wave = rated_wave(make_study())
    wave.responses.filter(prompt__key="p0").update(text="I am model-a.")
    before = status()["waves"][0]
    assert "0 missing, 2 with a name hidden" in command("close_wave", "weekly")
    monkeypatch.delattr("ratings.closing.wave_facts.alpha_interval")
    monkeypatch.delattr("ratings.closing.wave_facts.count_masked")
    after = status()["waves"][0]
    assert (after["agreement"], after["masked_responses"]) == (before["agreement"], 2)
