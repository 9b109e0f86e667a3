"""`compare` as a CI job uses it, and on to the report and the supplement."""

import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

import driftline
from analysis.outcomes.build import build_document
from analysis.report.study import report_document
from analysis.supplement.record import read_record
from analysis.supplement.verify import verify_supplement
from analysis.typeset.markdown import as_markdown
from evaluation.models import Study
from tests.support.fake_service import FakeService, error

pytestmark = pytest.mark.django_db

MODEL = '[[models]]\nname = "{0}"\nprovider = "openai"\nmodel = "{0}"\nbase_url = "{1}"\n'
HEAD = (
    'name = "gate"\nprompts = "prompts.csv"\n[rating]\nraters_per_response = 0\n'
    "[schedule]\nstart_date = 2999-01-04\n"
)


def run(*arguments):
    """The exit status, and the standard output or else the error."""
    output = StringIO()
    try:
        call_command("compare", *map(str, arguments), stdout=output, stderr=StringIO())
    except CommandError as stopped:
        return stopped.returncode, output.getvalue() or str(stopped)
    return 0, output.getvalue()


def right(call):
    return f"Answer: {int(call.prompt.split()[2]) + 1}"


def only_new(wrong):
    return lambda call: wrong if call.body["model"] == "new@2" else right(call)


@pytest.fixture
def service():
    with FakeService() as running:
        running.answer = only_new("<script>x</script> ``` | Answer: 0")
        yield running


@pytest.fixture
def file(service, tmp_path):
    rows = (f"p{n},What is {n} plus 1?,reasoning,{n + 1}\n" for n in range(12))
    (tmp_path / "prompts.csv").write_text("prompt_id,prompt,domain,reference\n" + "".join(rows))
    models = (MODEL.format(name, service.base_url) for name in ("old", "other", "new@2"))
    (tmp_path / "study.toml").write_text(HEAD + "".join(models))
    return tmp_path / "study.toml"


@pytest.mark.slow
def test_each_run_asks_afresh_and_leaves_the_last_alone(file, service, tmp_path):
    out = tmp_path / "out"
    status, said = run(file, "old", "new@2", "--out", out)

    assert (status, "new@2 is worse than old, going by the scores" in said) == (3, True)
    assert "&lt;script&gt;" in (out / "comparison.html").read_text()
    assert "````\n<script>" in (out / "comparison.md").read_text()
    assert {call.body["model"] for call in service.calls} == {"old", "new@2"}

    service.answer = right
    file.write_text(file.read_text() + 'system = "Be right."\n')
    status, said = run(file, "old", "new@2", "--out", out, "--json")
    result = json.loads(said)

    assert (status, result["study"], result["verdict"]) == (0, "gate-2", "undecided")
    assert json.loads((out / "comparison.json").read_text()) == result
    assert run("gate", "old", "new@2@1")[0] == 0
    assert run("gate", "old", "new@2", "--fail-if-worse")[0] == 3


def test_a_side_that_fails_does_not_pass(file, service):
    failing = only_new(error(400, "Too long."))
    service.answer = lambda call: (
        failing(call) if " 1 plus" in call.prompt or " 2 plus" in call.prompt else right(call)
    )

    for study in (file, "gate"):
        status, said = run(study, "old", "new@2", "--fail-if-worse")
        assert (status, "lacks 2 of 12 answers" in said) == (1, True)
    assert run("gate", "old", "new@2", "--fail-if-worse", "--max-missing", "20%")[0] == 0


def test_a_run_without_a_verdict_leaves_no_earlier_one_to_post(tmp_path):
    for name in ("comparison.md", "comparison.html", "comparison.json", "notes.md"):
        (tmp_path / name).write_text("The last run found it better.")

    assert run("nowhere", "old", "new", "--out", tmp_path)[0] == 1
    assert [path.name for path in tmp_path.glob("*.*")] == ["notes.md"]


def test_bad_input_is_refused_before_any_call(file, service):
    for problem, *arguments in (
        ("Its models are: old, other, new@2", "old", "nwe"),
        ("give the study's name", "old@1", "old"),
        ("Both sides", "old", "old"),
        ("margin 5.0 cannot be used", "old", "other", "--margin", "5"),
        ("Add --ask", "old", "other", "--ask-margin", "0"),
        ("not from 0.01", "old", "other", "--ask", "--ask-margin", "2"),
        ("Cannot write", "old", "other", "--out", file / "below"),
    ):
        status, said = run(file, *arguments)
        assert (status, problem in said) == (1, True), said
    assert not service.calls
    assert not Study.objects.exists()


@pytest.mark.slow
def test_the_report_and_the_supplement_give_what_was_compared(file, tmp_path):
    run(file, "old", "new@2")
    made = [driftline.compare("gate", "old", "new@2", margin=margin) for margin in (None, 0.1)]
    call_command("export_supplement", "gate", "--out", tmp_path / "s", stdout=StringIO())
    stored, record = tmp_path / "s/comparisons.json", read_record(Study.objects.get())
    report = report_document(record, build_document(record.inputs), timezone.now())

    assert json.loads(stored.read_text()) == {"comparisons": made}
    assert as_markdown(report).count(made[0]["sentence"]) == 2
    assert verify_supplement(stored.parent).differences == []

    stored.write_text(stored.read_text().replace('"difference": -1.0', '"difference": -0.5', 1))
    differences = verify_supplement(stored.parent).differences
    assert differences[-1].endswith("difference: reported -0.5, recomputed -1")
