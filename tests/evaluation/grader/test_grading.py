"""A grader from the study file to the supplement. An answer says what grade it deserves."""

import json
import re

import pytest
from django.core.management import CommandError

from analysis.results import analyze_study
from analysis.supplement.verify import verify_supplement
from evaluation.models import Grade, Study
from evaluation.studies.loading import load_file
from ratings.access import invite_lead
from tests.support import pages
from tests.support.factories import command
from tests.support.fake_service import FakeService, error

pytestmark = pytest.mark.django_db
PROMPTS = 30
SETTINGS = '[rating]\ncriteria = ["correctness"]\n{}\n[analysis]\nplanned_waves = 4\n'


def grading(harsher=0):
    def reply(call):
        worth = int(re.search(r"worth (\d)", json.loads(call.prompt)["response"])[1])
        others = {"instruction_following": 5, "clarity": 5, "refusal": False}
        return json.dumps({"correctness": worth - harsher, **others})

    return reply


def worth(number):
    return 3 + number % 3


@pytest.fixture
def models():
    def answer(call):
        return f"<think>Secret.</think>{call.model} is worth {worth(int(call.prompt[1:]))}"

    with FakeService(answer) as fake:
        yield fake


@pytest.fixture
def grader():
    with FakeService(grading()) as fake:
        yield fake


@pytest.fixture
def load(tmp_path, models, grader):
    def load(*options, table="[grader]", bank=True, **keys):
        rows = [f"p{n},Q{n},chat" for n in range(PROMPTS)]
        (tmp_path / "prompts.csv").write_text("\n".join(["prompt_id,prompt,domain", *rows]))
        text = 'name = "s"\n'
        if bank:
            text += 'prompts = "prompts.csv"\n' + models.toml("alpha")
            text += SETTINGS.format("raters_per_response = 0")
        text += grader.toml("marker", bridge_items=30, **keys).replace("[[models]]", table)
        (tmp_path / "study.toml").write_text(text)
        return command("load_study", tmp_path / "study.toml", *options)

    return load


def results():
    return analyze_study(Study.objects.get())


@pytest.mark.slow
def test_a_harsher_grader_is_told_and_no_model_is_blamed(load, grader):
    load(refusals=True, json_schema=True)
    command("run_wave", "s")
    assert re.search(r"marker \(grader\) +60 ", command("run_wave", "s", "--dry-run"))
    grader.answer = grading(harsher=1)
    said = command("run_wave", "s", "--week", "2")
    assert "Grader marker: 60 of 60 answers in week 2, 0 unreadable." in said
    assert "No change found in alpha" in said
    assert "Nobody has checked the grader" in said
    for call in grader.calls:
        assert call.body["response_format"]["json_schema"]["schema"]["required"] == [
            "correctness",
            "refusal",
        ]
        assert not re.search("alpha|Secret", json.dumps(call.body))
    found = results()
    assert found["automatic_alarms"] == found["alarms"] == found["reliability"] == []
    (alarm,) = found["grader"]["alarms"]
    assert (alarm["week"], alarm["shifts"][0]["size"]) == (2, pytest.approx(-1))
    means = {m["name"]: [row["mean"] for row in m["means"]] for m in found["measures"]}
    assert (means["graded_correctness"], means["graded_refusal"]) == ([4, 3], [0, 0])
    with pytest.raises(CommandError, match=r"1 alarm\. The latest: The grader scored the same"):
        command("analyze", "s", "--fail-on-alarm")
    compared = json.loads(command("compare", "s", "alpha@1", "alpha@2", "--json"))
    graded = next(m for m in compared["measures"] if m["measure"] == "graded_correctness")
    assert (graded["difference"], graded["panel_shift"]) == pytest.approx((0, -1))


@pytest.mark.slow
def test_a_drop_is_one_alert_and_the_supplement_reproduces_it(
    load, models, grader, tmp_path, monkeypatch, client
):
    sent = []
    for module in ("analysis.alerts.outbox", "analysis.stored.updating"):
        monkeypatch.setattr(f"{module}.configured_channels", lambda: {"webhook": sent.append})
    load()
    command("preregister", "s", "--out", tmp_path / "plan")
    command("run_wave", "s")
    models.answer = lambda call: f"Alas, this is worth {worth(int(call.prompt[1:])) - 2}"
    command("run_wave", "s", "--week", "2")
    command("run_wave", "s", "--week", "3")
    (alert,) = sent
    assert "alpha got worse in week 2: its graded correctness fell from 4.0 to 2.0" in alert
    assert "Its wording" in alert
    assert "Nobody has checked the grader" in alert
    client.post(invite_lead("lead-1"))
    assert "No shift of the grader was found." in pages.text(client, "/studies/s/")
    evidence = "/studies/s/alarm/?model=alpha&week=2&measure=graded_correctness"
    assert "graded correctness fell from 4.0 to 2.0" in pages.text(client, evidence)
    assert "graded correctness is 2.00 lower once" in " ".join(
        command("compare", "s", "alpha@1", "alpha@3").split()
    )
    command("report", "s", "--out", tmp_path / "report")
    command("export_supplement", "s", "--out", tmp_path / "out")
    assert verify_supplement(tmp_path / "out").differences == []
    assert grader.base_url not in (tmp_path / "out" / "S4_parameters.json").read_text()
    grades = tmp_path / "out" / "grades.csv"
    grades.write_text(grades.read_text().replace("correctness,5", "correctness,4", 1))
    assert any(
        "grades.csv, week 1" in said for said in verify_supplement(grades.parent).differences
    )


def test_a_failed_grade_is_asked_again_and_an_unreadable_one_is_missing(load, grader):
    load(concurrency=1)
    grader.script = [error(400), "I would rather not say."]
    with pytest.raises(CommandError, match="lacks 1 grade of the grader marker"):
        command("run_wave", "s")
    status = command("wave_status", "s")
    assert "Grader     29 of 30 answers, 1 unreadable" in status
    assert "run_grader s" in status.splitlines()[-1]
    assert "30 of 30 answers in week 1, 1 unreadable" in command("run_grader", "s")
    assert len(grader.calls) == PROMPTS + 1
    graded = next(m for m in results()["measures"] if m["source"] == "grader")
    assert graded["means"][0]["prompts"] == PROMPTS - 1
    with pytest.raises(CommandError, match=r"grader\.temperature"):
        load(temperature=1)


@pytest.mark.slow
def test_imported_answers_are_graded_and_set_against_people(load, grader, tmp_path):
    def bring(name, header, rows):
        (tmp_path / "table.csv").write_text("\n".join([header, *rows]))
        command(name, "s", tmp_path / "table.csv")

    def answers(model, week):
        rows = [f"{week},{model},p{n},Q{n},It is worth {worth(n)}" for n in range(PROMPTS)]
        bring("import_responses", "week,model,prompt_id,prompt,response", rows)

    with pytest.raises(CommandError, match="run import_responses first"):
        load(bank=False)
    answers("alpha", 1)
    answers("alpha", 2)
    with pytest.raises(CommandError, match="has no grader"):
        command("run_grader", "s")
    rows = [f"1,alpha,p{n},{r},correctness,{worth(n)}" for n in range(PROMPTS) for r in "xy"]
    bring("import_ratings", "week,model,prompt_id,rater,criterion,score", rows)
    before = results()
    load(bank=False)
    assert "would make 90 calls" in command("run_grader", "s", "--dry-run")
    assert not Grade.objects.exists()
    command("run_grader", "s")
    after = results()
    (agreement,) = after["grader"]["agreement"]
    assert (agreement["responses"], agreement["alpha"], agreement["leniency"]) == (30, 1, 0)
    assert "agreement with people is α = 1.00" in after["automatic_verdicts"][0]["sentence"]
    for key in ("reliability", "observed_means", "alarms", "verdicts"):
        assert after[key] == before[key]
    answers("bravo", 1)  # its grades would not share the bridge's moment
    command("run_grader", "s")
    assert len(grader.calls) == 90


def test_an_imported_study_takes_the_grader_s_criteria_until_it_is_graded(tmp_path, grader):
    (tmp_path / "r.csv").write_text("week,model,prompt_id,prompt,response\n1,a,p,Q,It is worth 4")
    command("import_responses", "s", tmp_path / "r.csv")
    table = grader.toml("marker").replace("[[models]]", "[grader]")
    (tmp_path / "study.toml").write_text(f'name = "s"\n{SETTINGS.format("")}{table}')
    command("load_study", tmp_path / "study.toml")
    command("run_grader", "s")
    assert Grade.objects.get().scores == {"correctness": 4}
    (tmp_path / "study.toml").write_text(f'name = "s"\n[rating]\ncriteria = ["clarity"]{table}')
    with pytest.raises(CommandError, match="cannot change once responses are graded"):
        command("load_study", tmp_path / "study.toml")


def test_a_judge_with_one_model_is_pointed_to_the_grader(tmp_path, models, grader):
    (tmp_path / "prompts.csv").write_text("prompt_id,prompt,domain\np,Q,chat")
    judge = grader.toml("umpire").replace("[[models]]", "[judge]")
    text = f'name = "s"\nprompts = "prompts.csv"\n{models.toml("alpha")}{judge}'
    (tmp_path / "study.toml").write_text(text)
    assert "rename [judge] to [grader]" in load_file(tmp_path / "study.toml")[1][-1]
