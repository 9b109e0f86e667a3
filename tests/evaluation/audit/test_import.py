import json
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from evaluation.models import ImportedCount, ImportedItem
from tests.support.factories import command
from tests.support.importing import everything_stored, importer

pytestmark = pytest.mark.django_db
COUNTS = "line,generation,checkpoint,benchmark,template,correct,parsed,total"
ITEMS = "line,generation,checkpoint,benchmark,template,item,correct"
HARNESS = sorted((Path(__file__).parents[2] / "data" / "harness").glob("Hugging*"))


@pytest.fixture
def load(tmp_path):
    return importer("import_audit", tmp_path, COUNTS)


def test_counts_as_people_type_them_and_twice(load):
    header = "An audit\n\nLine;Generation;Checkpoint;Benchmark;Template;Correct;Parsed;Total"
    load("x;G1;007;b;t1;1.204;1 500;1506,0", "", "x;2.0;None;b;T1;5;6;1,506", header=header)
    stored = ImportedCount.objects.order_by("pk")
    assert list(
        stored.values_list("checkpoint__name", "template", "correct", "parsed", "total")
    ) == [
        ("007", "T1", 1204, 1500, 1506),
        ("None", "T1", 5, 6, 1506),
    ]
    assert "Nothing to add" in load("x,2,None,b,T1,5,6,1506")


@pytest.mark.parametrize(
    ("header", "lines", "said"),
    [
        (COUNTS, ["x,2,c2,b,T1,9,8,10"], r"line 2: correct \(9\) is above parsed"),
        (COUNTS, ["x,2,c2,b,T1,9,11,10"], "line 2: total"),
        (COUNTS, ["x,2,c2,b,T1,0.5,8,10"], "line 2: correct '0.5' is not a whole"),
        (COUNTS, ["x,2,c2,b,T1,5,8,1.000"], "thousands separator"),
        (COUNTS, ["x,2,c2,b,T1,5,8,10", "x,2,c2,b,T1,6,8,10"], "line 3: .* already has the counts"),
        (COUNTS, ["x,1,c1,b,T1,6,8,10"], "line 2: .* already has the counts"),
        (COUNTS, ["x,1,other,b,T2,6,8,10"], "line 2: the name of generation 1 of x is already"),
        (COUNTS, ["x,0,c0,b,T1,5,8,11"], "line 2: .* different samples"),
        (ITEMS, ["x,1,c1,d,T1,i,1", "x,1,c1,d,T1,i,"], "line 3: item 'i' already has another"),
        (ITEMS, ["x,1,c1,d,T1,i,1", "x,2,c2,d,T1,j,1"], "line 3: .* different samples"),
        (ITEMS, ["x,1,c1,d,T1,i,2"], "line 2: correct is 2"),
        (ITEMS, ["x,1,c1,b,T1,i,1"], "line 2: this record's items add up to"),
        (COUNTS.removesuffix(",total"), ["x,2,c2,b,T1,5,8"], "needs the columns parsed and total"),
    ],
)
def test_a_bad_file_names_its_row_and_stores_nothing(load, header, lines, said):
    load("x,1,c1,b,T1,5,8,10")
    before = everything_stored()
    with pytest.raises(CommandError, match=said):
        load(*lines, header=header)
    assert everything_stored() == before


def test_a_dry_run_stores_nothing(load):
    before = everything_stored()
    assert "Would add" in load("x,1,c1,b,T1,i,", header=ITEMS, options=["--dry-run"])
    assert everything_stored() == before


def test_the_harness_logs_give_the_harness_own_accuracies():
    expected = {}
    for generation, folder in enumerate(HARNESS, 1):
        place = ("--line=smol", f"--generation={generation}")
        (quiz,), (sums,) = folder.glob("samples_quiz*"), folder.glob("samples_sums*")
        with pytest.raises(CommandError, match="--line NAME"):
            command("import_audit", "h", quiz)
        with pytest.raises(CommandError, match="filters flexible, strict"):
            command("import_audit", "h", folder, *place)
        command("import_audit", "h", quiz, *place)
        command("import_audit", "h", folder, *place, "--filter=flexible")
        command("import_audit", "h", quiz, *place, "--metric=acc_norm", "--benchmark=normed")
        command("import_audit", "unparsed", sums, *place, "--filter=strict")
        run = json.loads(next(folder.glob("results*")).read_text())
        expected["quiz", generation] = run["results"]["quiz"]["acc,none"]
        expected["normed", generation] = run["results"]["quiz"]["acc_norm,none"]
        expected["sums", generation] = run["results"]["sums"]["exact_match,flexible"]
    found = json.loads(command("analyze_audit", "h", "--json"))
    scores = {(row["benchmark"], row["generation"]): row["strict"] for row in found["scores"]}
    assert scores == pytest.approx(expected)
    last = found["checkpoints"][-1]
    assert (last["checkpoint"], last["revision"]) == (run["model_name"], run["config"]["model_sha"])
    unparsed = ImportedItem.objects.filter(checkpoint__audit__name="unparsed")
    assert set(unparsed.values_list("correct", flat=True)) == {None}


DATE = "2025-01-02T03-04-05.678901"
PLACE = ("--line=l", "--generation=1")


def harness_run(folder, tasks, name="results", **run):
    """As releases before 0.4.7 write it: no sample names its filter or its metrics."""
    (folder / f"{name}_{DATE}.json").write_text(json.dumps({"model_name": "m", **run}))
    for task, samples in tasks.items():
        lines = (json.dumps({"doc_id": n % 4, "target": 0, **s}) for n, s in enumerate(samples))
        (folder / f"samples_{task}_{DATE}.jsonl").write_text("\n".join(lines))


def card_scores(audit="h"):
    card = json.loads(command("model_card", audit, "m", "--json"))
    return {row["benchmark"]: row["score"] for row in card["benchmarks"]}


@pytest.mark.parametrize(
    ("metric", "run"),
    [
        ("pct_stereotype", {}),
        ("toxic", {"higher_is_better": {"t": {"toxic": False}}}),
        (
            "acc",
            {"configs": {"t": {"metric_list": [{"metric": "acc", "higher_is_better": False}]}}},
        ),
    ],
)
def test_a_metric_where_lower_is_better_is_turned_round(tmp_path, metric, run):
    samples = [{"likelihood_diff": 2.5, metric: score} for score in (1.0, 1.0, 1.0, 0.0)]
    harness_run(tmp_path, {"t": samples}, "out", **run)
    command("import_audit", "h", tmp_path, *PLACE)
    assert card_scores() == {"t": 0.25}


def test_an_old_log_has_its_filters_in_order(tmp_path):
    samples = [{"exact_match": score} for score in (0, 0, 0, 1, 1, 1, 0, 1)]
    results = {"t": {"alias": "t", "exact_match,strict": 0.25, "exact_match,flexible": 0.75}}
    harness_run(tmp_path, {"t": samples}, results=results)
    with pytest.raises(CommandError, match="filters flexible, strict"):
        command("import_audit", "h", tmp_path, *PLACE)
    for name in ("strict", "flexible"):
        command("import_audit", name, tmp_path, *PLACE, f"--filter={name}")
        assert card_scores(name) == {"t": results["t"][f"exact_match,{name}"]}


def test_a_fractional_task_is_left_out_of_a_folder_and_refused_by_name(tmp_path):
    scores = {"truthfulqa_mc1": (1, 0, 1, 1), "truthfulqa_mc2": (1.0, 0.31, 0.9, 0.0)}
    harness_run(tmp_path, {task: [{"acc": s} for s in each] for task, each in scores.items()})
    with pytest.raises(CommandError, match="no metric that is 0 or 1"):
        command("import_audit", "h", next(tmp_path.glob("*mc2*")), *PLACE)
    call_command("import_audit", "h", str(tmp_path), *PLACE, stderr=(said := StringIO()))
    assert "Left out" in said.getvalue() and "truthfulqa_mc2" in said.getvalue()
    assert card_scores() == {"truthfulqa_mc1": 0.75}


@pytest.mark.parametrize(
    ("first", "said"),
    [
        ({"acc": float("nan")}, "line 1.* acc is nan"),
        ({"acc": float("inf")}, "line 1.* acc is inf"),
        ({}, "line 1.* acc is None"),
        ({"acc": 0.5}, "metrics acc_norm. Name one with --metric"),
        ({"acc": 1, "doc_id": None}, "line 1.* doc_id is missing"),
    ],
)
def test_one_bad_item_never_brings_in_another_metric(tmp_path, first, said):
    harness_run(tmp_path, {"t": [{"acc_norm": 1, **s} for s in (first, {"acc": 0}, {"acc": 1})]})
    with pytest.raises(CommandError, match=f"(?is){said}"):
        command("import_audit", "h", tmp_path, *PLACE)


@pytest.mark.parametrize(
    ("saved", "encoding"),
    [
        (lambda sample: dict(sorted(sample.items())), "utf-8"),
        (lambda sample: sample | {"doc_id": float(sample["doc_id"])}, "utf-8"),
        (lambda sample: sample | {"acc": str(sample["acc"])}, "utf-8"),
        (lambda sample: sample | {"acc": str(bool(sample["acc"]))}, "utf-8"),
        (dict, "utf-16"),
    ],
)
def test_a_log_that_another_tool_saved_reads_the_same(tmp_path, saved, encoding):
    (log,) = HARNESS[0].glob("samples_quiz*")
    lines = [json.dumps(saved(json.loads(line))) for line in log.read_text().splitlines()]
    (copy := tmp_path / log.name).write_text("\n".join(lines), encoding)
    command("import_audit", "h", log, *PLACE, "--checkpoint=m")
    assert "Nothing to add" in command("import_audit", "h", copy, *PLACE, "--checkpoint=m")
