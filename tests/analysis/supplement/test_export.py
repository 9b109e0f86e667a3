import csv
import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import docx
import pytest
from django.db import connection
from pypdf import PdfReader

from analysis.frames import ratings as frames
from analysis.supplement import record
from analysis.supplement.export import export_supplement
from evaluation.design.schema import Design
from evaluation.models import Response, Wave
from evaluation.studies.bank import read_bank
from evaluation.studies.finding import create_study
from ratings.assignment.panel import enrol
from ratings.models import Consensus, Waiver
from tests.support.factories import command, make_rating, make_study, make_wave

pytestmark = pytest.mark.django_db
NOON = datetime(2027, 1, 4, 12, tzinfo=UTC)
FILES = {
    "S1_prompt_bank.csv", "S2_rubrics.md", "S3_ratings.csv", "S4_parameters.json",
    "S5_judge_prompt.txt", "S5_judge_prompt.docx",
    "S6_reproduction_notes.md", "S6_reproduction_notes.pdf", "manifest.json", "results.json",
    "refit.R", "responses.csv", "automatic_scores.csv", "safety_labels.csv", "judgments.csv",
    "answer_measures.csv",
    "imported_scores.csv",
    "analysis_settings.json",
}  # fmt: skip


@pytest.fixture
def study():
    """Weeks 1 and 3 and a pilot. All that must stay private contains the word PRIVATE."""
    study = make_study(prompts=2, seed=41)
    service = {
        "name": "model-a",
        "provider": "openai",
        "model": "asked-for",
        "base_url": "https://llm.example/PRIVATE/v1",
        "api_key_env": "PRIVATE",
    }
    study.settings["models"] = [service]
    study.save()
    Wave.objects.filter(pk=make_wave(study, 9).pk).update(kind="pilot", number=1)
    first, third = make_wave(study, 1), make_wave(study, 3)
    Wave.objects.filter(pk=third.pk).update(week_forced=True, environment={"openai": "9.8.7"})
    for wave, returned in ((first, "id-jan"), (third, "id-feb")):
        wave.responses.filter(model__name="model-a").update(
            called_at=NOON, attempts=1, returned_model=returned, parameters={"temperature": 0.7}
        )
    third.responses.filter(model__name="model-b", prompt__key="p1").update(
        status="failed", attempts=3, error="PRIVATE"
    )
    response = first.responses.get(model__name="model-a", prompt__key="p0")
    make_rating(response, "PRIVATE 1", 5)
    make_rating(response, "PRIVATE 1", 0)
    make_rating(response, "PRIVATE 2", 4, wave=third)
    make_rating(Response.objects.filter(wave__kind="pilot").first(), "PRIVATE 1", 3)
    Consensus.objects.create(response=response, criterion="correctness", score=0, note="PRIVATE")
    Waiver.objects.create(wave=first, kind="alpha", reason="A rater was ill")
    study.amendments.create(reason="Answers were cut off", changes=["max_tokens: 9 to 512"])
    return study


def exported(study, folder):
    return {path.name: readable(path) for path in export_supplement(study, folder, NOON)}


def readable(path):
    if path.suffix == ".pdf":
        return "\n".join(page.extract_text() for page in PdfReader(path).pages)
    if path.suffix == ".docx":
        return "\n".join(paragraph.text for paragraph in docx.Document(path).paragraphs)
    return path.read_text(encoding="utf-8")


def test_ratings_are_current_pseudonymous_and_without_the_pilot(study, tmp_path):
    assert exported(study, tmp_path)["S3_ratings.csv"].splitlines() == [
        "week,model,prompt_id,domain,rater,criterion,score,rated_week,adjudicated_score,simulated",
        "1,model-a,p0,factual_qa,R01,correctness,0,1,0,false",
        "1,model-a,p0,factual_qa,R01,instruction_following,0,1,,false",
        "1,model-a,p0,factual_qa,R01,clarity,0,1,,false",
        "1,model-a,p0,factual_qa,R02,correctness,4,3,,false",
        "1,model-a,p0,factual_qa,R02,instruction_following,4,3,,false",
        "1,model-a,p0,factual_qa,R02,clarity,4,3,,false",
    ]


def test_nothing_private_is_in_any_file(study, tmp_path):
    files = exported(study, tmp_path)
    assert files.keys() == FILES
    assert [name for name, text in files.items() if "PRIVATE" in text] == []
    command("preregister", "weekly", "--out", tmp_path / "plan")
    command("report", "weekly", "--out", tmp_path / "report")
    written = [path for path in tmp_path.rglob("*.*") if path.suffix != ".png"]
    assert [path for path in written if "PRIVATE" in readable(path)] == []
    for name in ("report.html", "report.pdf"):
        report = " ".join(readable(tmp_path / "report" / name).split())
        for reason in ("A rater was ill", "Answers were cut off", "temperature 0.7", "id-feb"):
            assert reason in report


def test_the_notes_tell_what_happened(study, tmp_path):
    files = exported(study, tmp_path)
    notes = files["S6_reproduction_notes.md"]
    for line in (
        "| model-a | 3 | Returned id | id-jan | id-feb |",
        "| 3 | model-b | 1 | 0 |",
        "against the calendar: week 3.",
        "Skipped: week 2.",
        "| seed | 41 |",
        "| openai | 9.8.7 | week 3 |",
    ):
        assert line in notes
    for text in ("A rater was ill", "Answers were cut off", "id-feb", "llm.example"):
        assert text in notes
        assert text in files["S6_reproduction_notes.pdf"]
    hashes = sorted(r["sha256"] for r in csv.DictReader(files["S1_prompt_bank.csv"].splitlines()))
    assert hashlib.sha256("\n".join(hashes).encode()).hexdigest() in notes


def test_every_call_is_listed_with_its_time_and_parameters(study, tmp_path):
    calls = json.loads(exported(study, tmp_path)["S4_parameters.json"])["calls"]
    assert [call["status"] for call in calls] == ["done"] * 4 + ["failed"]
    assert calls[0]["called_at"] == "2027-01-04T12:00:00+00:00"
    assert (calls[0]["returned_model"], calls[0]["parameters"]) == ("id-jan", {"temperature": 0.7})


def test_rubrics_and_judge_prompt_are_complete(study, tmp_path):
    files = exported(study, tmp_path)
    assert study.rubrics["reasoning"]["correctness"]["5"] in files["S2_rubrics.md"]
    for name in ("S5_judge_prompt.txt", "S5_judge_prompt.docx"):
        assert "You are an impartial evaluator" in files[name]
        assert '"Tie".\n\nPrompt: {prompt}\n\nResponse A: {a}\n\nResponse B: {b}' in files[name]


def test_the_same_data_gives_the_same_bytes_but_for_the_export_time(study, tmp_path):
    def export(name, time):
        return {p.name: p.read_bytes() for p in export_supplement(study, tmp_path / name, time)}

    first, later = export("first", NOON), export("later", NOON.replace(day=5))
    assert export("again", NOON) == first
    changed = {name for name in first if first[name] != later[name]}
    assert changed == {"S6_reproduction_notes.md", "S6_reproduction_notes.pdf", "manifest.json"}


def test_simulated_data_is_marked_wherever_it_shows(study, tmp_path):
    enrol(study, "PRIVATE 2", simulated=True)
    files = exported(study, tmp_path)
    for name in ("S2_rubrics.md", "S6_reproduction_notes.md", "S6_reproduction_notes.pdf"):
        assert "SIMULATED DATA" in files[name]
    assert json.loads(files["S4_parameters.json"])["simulated"] is True
    marks = {
        (r["rater"], r["simulated"]) for r in csv.DictReader(files["S3_ratings.csv"].splitlines())
    }
    assert marks == {("R01", "false"), ("R02", "true")}


def test_awkward_texts_come_back_from_the_bank_unchanged(tmp_path):
    texts = ["=1+1", "007", "None", "漢字", "two\nlines", "'=quoted"]
    study = make_study(prompts=0)
    for number, text in enumerate(texts):
        study.prompts.create(key=f"00{number}", text=text, domain="code", reference=text)
    assert ",=1+1" not in exported(study, tmp_path)["S1_prompt_bank.csv"]
    bank = read_bank(tmp_path / "S1_prompt_bank.csv")
    assert [prompt.text for prompt in bank] == texts
    assert [p.sha256 for p in bank] == [p.sha256 for p in study.prompts.order_by("pk")]


def test_an_empty_study_exports(tmp_path):
    create_study("empty", Design(), {})
    assert len(command("export_supplement", "empty", "--out", tmp_path).splitlines()) == len(FILES)
    assert json.loads((tmp_path / "S4_parameters.json").read_text())["calls"] == []
    assert "nothing to recompute" in readable(tmp_path / "S6_reproduction_notes.pdf")


@pytest.mark.django_db(transaction=True)
def test_a_rating_during_the_export_is_saved_at_once_and_left_out(study, monkeypatch):
    read_ratings = frames.read_ratings

    def rate():
        make_rating(Response.objects.filter(wave__number=3).first(), "late", 1)
        connection.close()

    def read_after_a_rating(study, *state):
        pool.submit(rate).result(timeout=30)
        return read_ratings(study, *state)

    monkeypatch.setattr(frames, "read_ratings", read_after_a_rating)
    with ThreadPoolExecutor(1) as pool:
        assert len(record.read_record(study).ratings) == 6
    assert len(read_ratings(study)) == 9
