import csv
import json

import pytest
from django.core.management import CommandError

from evaluation.audit.audit_file import read_audit_file
from evaluation.models import Audit, Trace
from tests.support.audits import answering, local, write_audit
from tests.support.factories import command
from tests.support.fake_service import FakeService, completion, error
from tests.support.importing import everything_stored
from tests.support.tiny_model import TEMPLATE, tiny_model

pytestmark = pytest.mark.django_db


@pytest.fixture
def service():
    with FakeService(answering) as running:
        yield running


def analysed(name="a"):
    return json.loads(command("analyze_audit", name, "--json"))


def test_init_audit_writes_the_published_grid_and_overwrites_nothing(tmp_path):
    command("init_audit", tmp_path)
    _, design = read_audit_file(tmp_path / "published.toml")
    grid = (design.checkpoints, design.benchmarks, design.templates)
    assert (*map(len, grid), design.sample_size) == (12, 5, 3, 200)
    assert not design.generation.stop_when_settled
    assert not any(checkpoint.trust_remote_code for checkpoint in design.checkpoints)
    assert len(read_audit_file(tmp_path / "small.toml")[1].checkpoints) == 3
    with pytest.raises(CommandError, match="there already"):
        command("init_audit", tmp_path)


def test_snapshots_are_asked_as_the_protocol_says_and_a_new_one_alone(service, tmp_path):
    path = write_audit(tmp_path, [service.toml("good")])
    before = everything_stored()
    assert "24" in command("run_audit", path, "--dry-run")
    assert (everything_stored(), service.calls) == (before, [])
    command("run_audit", path)
    assert {(c.body["temperature"], c.body["max_tokens"]) for c in service.calls} == {(0, 64)}
    asked = [[m["content"] for m in c.body["messages"]] for c in service.calls if " 7?" in c.prompt]
    assert sorted(asked) == [
        ["Question 7?\nA. wrong\nB. right\nAnswer:"],
        [
            "Think carefully and answer.",
            "Q: Question 7?\nOptions: A. wrong\nB. right\nFinal answer:",
        ],
        [
            "You are a helpful assistant. Select the correct answer.",
            "Question 7?\nA. wrong\nB. right\nYour answer:",
        ],
    ]

    write_audit(tmp_path, [service.toml("good"), service.toml("bad")])
    (tmp_path / "quiz.csv").unlink()  # the stored sample serves
    command("run_audit", path)
    assert [call.model for call in service.calls[24:]] == ["bad-id"] * 24
    found = analysed()
    assert [step["sdr"] for step in found["transitions"]] == [-100]
    assert found["checkpoints"][1]["revision"] == "bad-id-2026-01-01"
    assert found["paired_null"]["p"] == pytest.approx(2 / 2**8, abs=0.004)


@pytest.mark.slow
@pytest.mark.usefixtures("local_extra")
def test_template_arguments_are_told_and_cannot_change_once_scored(tmp_path):
    template, brief = TEMPLATE + "{{ style }}", 'template_arguments = { style = "brief" }'
    first, second = (tiny_model(tmp_path / name, template=template) for name in ("first", "second"))

    def run(*entries):
        settings = "sample_size = 2\n[generation]\nmax_tokens = 1"
        command("run_audit", write_audit(tmp_path, entries, settings=settings))

    for _ in range(2):
        run(local(first), local(second, brief))
    assert "template arguments (none and {'style': 'brief'})" in str(*analysed()["warnings"][:1])
    for entries in ([local(first, brief), local(second, brief)], [local(first), local(second)]):
        with pytest.raises(CommandError, match="was scored with template_arguments"):
            run(*entries)


def test_a_failed_checkpoint_stops_no_other_and_its_gap_is_named(service, tmp_path):
    service.answer = lambda call: error(401) if call.model == "bad-id" else answering(call)
    path = write_audit(tmp_path, map(service.toml, ("good", "good2", "bad")))
    with pytest.raises(CommandError, match="bad: "):
        command("run_audit", path)
    found = analysed()
    assert found["gaps"] == ["bad has no complete result on any benchmark."]
    assert [step["sdr"] for step in found["transitions"]] == [0]
    service.answer = answering
    command("run_audit", path)
    assert analysed()["gaps"] == []


@pytest.mark.parametrize(
    ("returned", "said"), [("", "with no id"), ("other", "1 answer with other")]
)
def test_answers_of_an_unknown_or_another_snapshot_are_not_scored(
    service, tmp_path, returned, said
):
    service.script = [*["A"] * 23, completion("A", model=returned)]
    with pytest.raises(CommandError, match=said):
        command("run_audit", write_audit(tmp_path, [service.toml("good", concurrency=1)]))
    assert Trace.objects.exclude(scored_at=None).count() == 23


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"items": 13}, "no longer the data"),
        ({"settings": "sample_size = 9"}, "sample_size = 8"),
        ({"settings": "sample_size = 8\ngeneration.max_tokens = 5"}, "max_tokens = 64"),
        ({"checkpoints": ['[[models]]\nmodel = "other/model"']}, "as a new generation"),
        ({"settings": "sample_sise = 8"}, "Did you mean sample_size"),
    ],
)
def test_a_change_that_could_pass_for_drift_is_refused(service, tmp_path, change, said):
    command("run_audit", write_audit(tmp_path, [service.toml("good")]))
    before = everything_stored()
    with pytest.raises(CommandError, match=said):
        command(
            "run_audit", write_audit(tmp_path, **{"checkpoints": [service.toml("good")]} | change)
        )
    assert everything_stored() == before


def test_a_missing_source_is_named_before_any_call(service, tmp_path):
    path = write_audit(tmp_path, [service.toml("good")])
    (tmp_path / "quiz.csv").unlink()
    with pytest.raises(CommandError, match=r"quiz\.csv"):
        command("run_audit", path)
    assert not service.calls
    assert not Audit.objects.exists()


def test_further_seeds_ask_only_new_items_and_give_a_spread(service, tmp_path):
    service.answer = lambda call: "A" if call.model == "bad-id" else answering(call)
    settings = 'sample_size = 5\ntemplates = ["T1"]\nsample_seeds = [42, 1, 2]'
    command(
        "run_audit", write_audit(tmp_path, map(service.toml, ("good", "bad")), settings=settings)
    )
    samples = Audit.objects.get().benchmarks.get().samples.order_by("pk")
    assert len(service.calls) == 2 * len({key for sample in samples for key in sample.keys})
    # "A" is wrong on the odd items.
    expected = [20 * sum(int(key) % 2 for key in sample.keys) for sample in samples]
    assert [row["mean_abs_sdr"] for row in analysed()["sample_seeds"]["seeds"]] == expected


def test_traces_export_and_extraction_is_redone_from_them(service, tmp_path):
    command("run_audit", write_audit(tmp_path, map(service.toml, ("good", "bad"))))
    expected = analysed()["transitions"]
    Trace.objects.update(parsed="", correct=None)
    Trace.objects.filter(pk=Trace.objects.earliest("pk").pk).update(finish_reason="settled")
    command("export_traces", "a", "--out", out := tmp_path / "traces.csv")
    rows = list(csv.DictReader(out.open()))
    assert (len(rows), {row["correct"] for row in rows}) == (48, {""})
    command("import_audit", "copy", out, "--extract")
    assert analysed("copy")["transitions"] == expected
    said = command("rescore_audit", "a")
    assert "48 changed" in said
    assert "good, quiz, T1: 1" in said
    assert analysed()["transitions"] == expected
    assert len(service.calls) == 48


@pytest.mark.slow
def test_local_checkpoints_are_pinned_batched_alike_and_their_differences_told(tmp_path):
    pytest.importorskip("bitsandbytes", reason="needs the `local` extra")
    no_system = "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}"
    first = tiny_model(tmp_path / "first")
    second = tiny_model(tmp_path / "second", template=no_system + TEMPLATE)
    third = tiny_model(tmp_path / "third")
    entries = [local(first), local(second), local(third, "batch_size = 3")]
    settings = "sample_size = 4\n[generation]\nmax_tokens = 3\nbatch_size = 2"
    command("run_audit", write_audit(tmp_path, entries, settings=settings))
    found = analysed()
    assert all(each["revision"].startswith("sha256:") for each in found["checkpoints"])
    assert {each["quantization"] for each in found["checkpoints"]} == {"nf4"}
    differing, fallback = found["warnings"]
    assert "second and third were run with a different batch size (2 and 3) and batch" in differing
    assert "template of second takes no system message" in fallback
    traces = Trace.objects.filter(checkpoint__name="first")
    assert len(set(traces.values_list("batch", "called_at"))) == 6


def test_the_stated_answer_is_a_robustness_row(tmp_path):
    def wordy(call):
        """Both models are right, but the second first names the wrong option."""
        right, wrong = ("AB", "BA")["B. right" in call.prompt]
        return right if call.model.startswith("good") else f"{wrong} is out. Answer: {right}"

    with FakeService(wordy) as service:
        command("run_audit", write_audit(tmp_path, map(service.toml, ("good", "wordy"))))
    found = analysed()
    # The first letter, under two templates of three, is always wrong for one model of two.
    assert found["mean_abs_sdr"]["value"] == pytest.approx(200 / 3)
    assert (found["robustness"]["stated_answer"], found["warnings"]) == (0, [])
    differ = {"share": 1 / 3, "differing": 16, "items": 48, "cut_short": 0}
    assert found["robustness"]["rules_differ"] == pytest.approx(differ)

    first = Trace.objects.filter(pk=Trace.objects.earliest("pk").pk)
    first.update(text="A or B", finish_reason="settled")  # as earlier rules would have scored it
    said = " ".join(command("analyze_audit", "a").split())
    assert "The stated answer (completions cut short)" in said
    assert "cut 1 of them short" in said
    assert "Run rescore_audit a." in analysed()["warnings"][0]
    command("rescore_audit", "a")
    assert analysed()["warnings"] == []


def test_answers_that_end_inside_their_reasoning_are_told(tmp_path):
    def thinking(call):
        return answering(call) if call.model.startswith("good") else "<think>Maybe A, since"

    with FakeService(thinking) as service:
        command("run_audit", write_audit(tmp_path, map(service.toml, ("good", "slow"))))
    (warning,) = analysed()["warnings"]
    assert warning.startswith("24 of 24 answers of slow ended inside the reasoning")
