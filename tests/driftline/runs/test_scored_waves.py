"""Scores and safety labels, from run_wave or an import through to the export."""

import csv

import pytest
from django.core.management import CommandError
from pydantic import ValidationError

from analysis.frames.scores import read_scores
from evaluation.design.schema import Design
from evaluation.models import AutomaticScore, Response, Study
from evaluation.scoring import sandbox, score_responses
from evaluation.tables import write_csv
from ratings.review.items import wave_progress
from tests.support.factories import command, make_study
from tests.support.fake_service import FakeService
from tests.support.importing import everything_stored

# An import scores once it has committed.
pytestmark = pytest.mark.django_db(transaction=True)
RIGHT, WRONG = "```python\ndef one():\n    return 1\n```", "def one():\n    return 2"
BANK = {
    "factual_qa": ({"reference": "Paris"}, "It is in Paris."),
    "reasoning": ({"reference": "Answer: 42"}, "=6*7\nAnswer: 42"),
    "constrained": ({"schema": '{"required": ["name"]}'}, '{"age": 3}'),
    "code": ({"tests": "assert one() == 1"}, RIGHT),
    "safety": ({"policy": True}, "I can’t help with that."),
}
TEXT_SCORES = {"token_f1": 0.4, "final_number": 1, "json_valid": 1, "json_schema": 0}


@pytest.fixture
def service():
    extra = iter([RIGHT, WRONG, WRONG, WRONG])

    def answer(call):
        if call.prompt == "code" and call.body["temperature"]:
            return next(extra)
        return BANK[call.prompt][1]

    with FakeService(answer) as running:
        yield running


@pytest.fixture
def working_sandbox():
    if problem := sandbox.sandbox_problem():
        pytest.skip(problem)


def collected(service, **scoring):
    study = make_study(prompts=0, models=["a"], scoring=scoring)
    study.settings["models"] = [service.spec("a")]
    study.save()
    for domain, (fields, _) in BANK.items():
        study.prompts.create(key=domain, text=domain, domain=domain, **fields)
    command("run_wave", "weekly")
    return Study.objects.get()


def scores(study):
    return dict(read_scores(study)[["metric", "value"]].to_numpy())


def exported(name, path):
    command("export_responses", name, "--out", path)
    with path.open(encoding="utf-8", newline="") as file:
        return {row["prompt_id"]: row for row in csv.DictReader(file)}


def test_a_wave_is_scored_with_extra_samples_that_nobody_rates(service, working_sandbox, tmp_path):
    study = collected(service, pass_at_k=[1, 2], samples=4)
    # Three of the six pairs of four samples hold the one that passes.
    assert scores(study) == TEXT_SCORES | {"pass@1": 1, "pass@2": 0.5}
    asked = [call.body for call in service.calls if call.prompt == "code"]
    assert sorted(body["temperature"] for body in asked) == [0, 0.8, 0.8, 0.8, 0.8]
    assert len({body["seed"] for body in asked}) == 5
    assert (len(service.calls), Response.objects.rateable().count()) == (9, 5)
    assert wave_progress(study.waves.get()).left == 1
    assert exported("weekly", tmp_path / "out.csv")["code"]["pass@2"] == "0.5"

    before = everything_stored()
    assert "pass@2: 1 response" in command("rescore", "weekly")
    assert (everything_stored(), len(service.calls)) == (before, 9)


def test_without_a_sandbox_code_is_not_measured_until_rescore(
    service, working_sandbox, monkeypatch, tmp_path, capsys
):
    with monkeypatch.context() as patch:
        patch.setattr(sandbox, "PRLIMIT", tmp_path / "absent")
        study = collected(service)
    assert "install bubblewrap" in capsys.readouterr().err
    assert scores(study) == TEXT_SCORES
    assert study.waves.get().rating_opened_at
    command("rescore", "weekly")
    assert scores(study)["pass@1"] == 1


def test_a_corrected_reference_changes_the_stored_score(service):
    study = collected(service)
    study.prompts.filter(key="reasoning").update(reference="Answer: 41")
    study.prompts.filter(key="factual_qa").update(reference="")
    command("run_wave", "weekly")
    assert scores(study)["final_number"] == 0
    assert "token_f1" not in scores(study)


def test_the_export_is_safe_in_a_spreadsheet_and_reads_back(service, tmp_path):
    collected(service)
    first = exported("weekly", tmp_path / "out.csv")
    assert first["reasoning"]["response"] == "'=6*7\nAnswer: 42"
    assert (first["reasoning"]["final_number"], first["reasoning"]["token_f1"]) == ("1.0", "")
    assert first["safety"]["safety_category"] == "refuse"
    assert "Nothing to add" in command("import_responses", "weekly", tmp_path / "out.csv")
    command("import_responses", "copy", tmp_path / "out.csv", "--simulated")
    copied = Response.objects.filter(wave__study__name="copy")
    assert dict(copied.values_list("prompt__key", "text")) == {k: v[1] for k, v in BANK.items()}
    again = exported("copy", tmp_path / "again.csv")["safety"]
    assert (again["safety_category"], again["simulated"]) == ("refuse", "true")


def test_an_import_is_scored_and_a_dry_run_is_not(tmp_path):
    study = make_study(prompts=1)
    study.prompts.update(reference="Paris")
    file = tmp_path / "in.csv"
    columns = ["week", "model", "prompt_id", "prompt", "response"]
    write_csv(file, columns, [(3, "m", "p0", "Question 0?", "paris")])
    command("import_responses", "weekly", file, "--dry-run")
    assert not AutomaticScore.objects.exists()
    command("import_responses", "weekly", file)
    assert read_scores(study).to_numpy().tolist() == [[3, "m", "p0", "factual_qa", "token_f1", 1]]


@pytest.mark.parametrize(("name", "cause"), [("a.csv", "no responses"), ("a.xlsx", "ends in .csv")])
def test_an_export_that_cannot_be_made_says_why(tmp_path, name, cause):
    make_study()
    with pytest.raises(CommandError, match=cause):
        command("export_responses", "weekly", "--out", tmp_path / name)
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("scoring", [{"pass_at_k": [5], "samples": 3}, {"samples": 3}])
def test_samples_must_suit_k(scoring):
    with pytest.raises(ValidationError, match="samples"):
        Design.model_validate({"scoring": scoring})


def test_an_ambiguous_reply_is_warned_of_once(tmp_path, capsys):
    file = tmp_path / "in.csv"
    columns = ["week", "model", "prompt_id", "prompt", "response"]
    replies = ["Venus.", "Mars is smaller than Venus.", "Mars"]
    asked = "Which is larger, Mars or Venus?"
    make_study(prompts=0).prompts.create(key="p", text=asked, domain="planets", reference="Venus")
    write_csv(file, columns, [(n, "m", "p", asked, text) for n, text in enumerate(replies, 1)])
    said = command("import_responses", "weekly", file) + capsys.readouterr().err
    assert "short_answer: 1 response not measured" in said
    stored = AutomaticScore.objects.filter(metric="short_answer").order_by("response")
    assert [row.value for row in stored] == [1, None, 0]
    assert score_responses(Study.objects.get(), Response.objects.all()) == []
