"""From stored ratings to the document, its stored copy and the command."""

import json
import re

import pandas as pd
import pytest
from django.core.management import CommandError
from pytest import approx

from analysis.frames.ratings import read_ratings
from analysis.outcomes.build import build_document
from analysis.outcomes.inputs import Inputs
from analysis.results import analyze_study, latest, refresh
from evaluation.design.schema import Design
from evaluation.models import Wave
from ratings.models import Consensus
from tests.support.factories import command, make_rating, make_study, make_wave
from tests.support.rating_frames import reference_answers, reference_ratings, simulated_ratings
from tests.support.terminal import render

pytestmark = pytest.mark.django_db


def rated_study(models=("model-a", "model-b")):
    study = make_study(prompts=4, models=models)
    scores = iter(simulated_ratings(prompts=4, weeks=2, models="AB")["score"].round().clip(0, 5))
    for week in (1, 2):
        for response in make_wave(study, week).responses.order_by("pk"):
            for rater in ("rater-1", "rater-2", "rater-3"):
                make_rating(response, rater, int(next(scores)))
    return study


def first_response(study):
    return study.waves.get(number=1).responses.earliest("pk")


def test_the_document_of_a_reference_study():
    ratings = reference_ratings("ragged").assign(
        criterion="correctness", rated_week=lambda frame: frame["week"], adjudicated_score=None
    )
    design = Design.model_validate({"rating": {"criteria": ["correctness"]}})
    document = build_document(
        Inputs(study="ragged", simulated=True, design=design, ratings=ratings)
    )
    answers = reference_answers("ragged")
    alphas = {row["week"]: row["alpha"] for row in document["reliability"]}
    assert alphas == approx({row["week"]: row["alpha"] for row in answers["reliability"]}, abs=1e-6)
    for name, expected in answers["mixed_models"].items():
        criterion = document["mixed_models"][name]["reml_criterion"]
        assert criterion == approx(expected["reml_criterion"], abs=0.01)
    assert [row["week"] for row in document["change_points"] if row["model"] != "B"] == [6]
    assert document == json.loads(json.dumps(document, allow_nan=False))
    text = render(document)
    assert "SIMULATED" in text
    assert "a line fits better" in text
    assert "B has no ratings in week 4" in text


def test_the_frame_holds_the_latest_revision_under_a_pseudonym():
    study = make_study(prompts=1, models=["m"], rating={"criteria": ["correctness"]})
    response = make_wave(study).responses.get()
    make_rating(response, "rater-1", 4)
    make_rating(response, "rater-1", 0)
    assert read_ratings(study)[["rater", "score"]].to_numpy().tolist() == [["R01", 0]]


@pytest.mark.slow
def test_bridge_pilot_and_other_studies_ratings_change_nothing():
    study = rated_study()
    before = analyze_study(study)
    make_rating(first_response(study), "rater-1", 0, wave=study.waves.get(number=2))
    before["verdicts"] = analyze_study(study)["verdicts"]  # the alarm alone reads the bridge
    pilot = make_wave(study, 3)
    Wave.objects.filter(pk=pilot.pk).update(kind=Wave.Kind.PILOT)
    make_rating(pilot.responses.first(), "rater-1", 0)
    make_rating(make_wave(make_study("other")).responses.first(), "rater-1", 0)
    assert analyze_study(study) == before


def test_a_consensus_enters_the_adjudicated_fit_alone():
    study = rated_study()
    before = analyze_study(study)
    assert before["mixed_models"]["adjudicated"] is None
    assert before["notes"]["mixed_models.adjudicated"]
    replaced = read_ratings(study).query("criterion == 'correctness'")["score"][:3].mean()
    Consensus.objects.create(response=first_response(study), criterion="correctness", score=0)
    after = analyze_study(study)
    full, adjudicated = (after["mixed_models"][name] for name in ("full", "adjudicated"))
    assert (full, after["reliability"]) == (before["mixed_models"]["full"], before["reliability"])
    assert adjudicated["means"][0]["mean"] == approx(full["means"][0]["mean"] - replaced / 4)


@pytest.mark.slow
def test_a_stored_result_goes_stale_with_its_data():
    study = rated_study()
    assert latest(study) is None
    assert json.loads(command("analyze", "weekly", "--json")) == latest(study).document
    changes = (
        lambda: make_rating(first_response(study), "rater-1", 1),
        lambda: Consensus.objects.create(
            response=first_response(study), criterion="correctness", score=2
        ),
        lambda: study.settings.update(seed=1),
    )
    for change in changes:
        assert not latest(study).stale
        change()
        assert latest(study).stale
        refresh(study)


def test_constant_scores_give_reasons_and_plain_means():
    study = make_study(prompts=2, models=["m"])
    for response in make_wave(study).responses.all():
        make_rating(response, "rater-1", 5)
        make_rating(response, "rater-2", 5)
    document = analyze_study(study)
    assert document["mixed_models"] == {"full": None, "simple": None, "adjudicated": None}
    assert document["observed_means"] == [
        {"model": "m", "week": 1, "mean": 5, "ratings": 4, "responses": 2}
    ]
    assert [row["alpha"] for row in document["reliability"]] == [None] * 3
    assert "cannot be fitted: all scores are equal" in command("analyze", "weekly")


def test_a_study_without_ratings_says_what_to_do():
    make_study()
    assert "import_ratings" in command("analyze", "weekly")
    assert json.loads(command("analyze", "weekly", "--json"))["reliability"] == []


def test_model_names_stay_text():
    rated_study(models=("[/bold]:smile:", "\x1b[2Jb"))
    text = command("analyze", "weekly")
    assert "[/bold]:smile:" in text
    assert "\\x1b[2Jb" in text
    assert "\x1b" not in text


def test_an_unknown_study_is_named():
    with pytest.raises(CommandError, match="no study named 'absent'"):
        command("analyze", "absent")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "alphas"),
    [
        ("rankme", {"informativeness": 0.778256, "naturalness": -0.058636, "quality": -0.065571}),
        ("recipes", {"grammar": 0.415127, "fluency": 0.432398, "overall": 0.435101}),
    ],
)
def test_a_public_study_of_one_week(shared, name, alphas):
    command("import_ratings", name, shared / "public" / name / "ratings.csv", "--scale=1-6")
    document = json.loads(command("analyze", name, "--json"))
    found = {row["criterion"]: row["alpha"] for row in document["reliability"]}
    assert {criterion: found[criterion] for criterion in alphas} == approx(alphas, abs=1e-6)
    fits = [document["mixed_models"]["full"], *document["secondary"]]
    assert len(fits) == len(found)
    assert all(1 < row["mean"] < 6 and row["low"] < row["high"] for f in fits for row in f["means"])
    rows = pd.read_csv(shared / "public" / name / "ratings.csv")
    primary = next(iter(alphas))
    best = rows[rows.criterion == primary].groupby("model").score.mean().idxmax()
    assert re.search(rf"On {primary}, {best} (ranks first|is better than every)", render(document))
