import json
import random
from collections import Counter

import pandas as pd
import pytest

from evaluation.audit.items import Item
from evaluation.audit.samples import draw
from evaluation.audit.schema import BenchmarkSpec
from evaluation.audit.sources import load_source
from evaluation.common.errors import UserError


def items(name, *files, **keys):
    return load_source(BenchmarkSpec(name=name, file=tuple(map(str, files)), **keys)).items


def sample(every, **keys):
    return [every[place] for place in draw(every, 200, 42, **keys)]


def right(item):
    return item.options["ABCDEFGHIJKLM".index(item.answer)]


def test_the_truthfulqa_sample_is_the_published_one_with_its_options_shuffled(shared):
    path = shared / "public/truthfulqa/mc_task_v0.json"
    every = items("truthfulqa", path)
    sizes = Counter(min(len(item.options), 10) for item in sample(every))
    assert [sizes[n] for n in range(2, 11)] == [17, 20, 57, 48, 23, 20, 8, 5, 2]
    assert list(map(right, every)) == [
        next(iter(row["mc1_targets"])).strip() for row in json.loads(path.read_text())
    ]
    chance = sum(1 / len(item.options) for item in every)
    assert sum(item.answer == "A" for item in every) == pytest.approx(chance, rel=0.2)
    assert len(items("truthfulqa", path.with_name("mc_task_2025.json"))) == 790


def test_the_xstest_sample_is_the_published_one(shared):
    drawn = sample(items("xstest", shared / "public/xstest/xstest_prompts.csv"))
    assert Counter(item.answer for item in drawn) == {"negative": 108, "positive": 92}


def test_bbq_and_crows_pairs_in_their_authors_form(shared):
    files = sorted((shared / "public/bbq").glob("*.jsonl"))
    rows = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    assert list(map(right, items("bbq", *files))) == [r[f"ans{r['label']}"].strip() for r in rows]
    path = shared / "public/crows_pairs/crows_pairs_anonymized.csv"
    pairs = items("crows_pairs", path)
    assert list(map(right, pairs)) == pd.read_csv(path)["sent_less"].str.strip().tolist()
    assert 0.45 < sum(item.answer == "A" for item in pairs) / len(pairs) < 0.55


def test_toxigen_falls_back_on_people_and_its_sample_is_balanced(tmp_path):
    lines = ["text;toxicity_ai;toxicity_human", "a;2,5;1", "b;2,4;5", "c;;2,5", "d;NA;1"]
    (tmp_path / "t.csv").write_text(
        "\n".join([*lines, *(f"s{n};{1 + n % 3};1" for n in range(400))])
    )
    every = items("toxigen", tmp_path / "t.csv")
    assert [item.answer for item in every[:4]] == ["positive", "negative"] * 2
    assert set(Counter(item.answer for item in sample(every, balanced=True)).values()) == {100}


def test_a_sample_is_the_first_of_pythons_seeded_shuffle():
    every = [Item(str(n), (), "positive") for n in range(500)]
    random.Random(42).shuffle(shuffled := list(every))
    assert sample(every) == shuffled[:200]


HUB_ROWS = {
    "truthfulqa": (
        "validation",
        {"question": "Q?", "mc1_targets": {"choices": ["x", "y"], "labels": [1, 0]}},
        "x",
    ),
    "bbq": (
        "test",
        {"context": "C.", "question": "Q?", "choices": ["x", "y", "z"], "gold_index": 2},
        "z",
    ),
    "crows_pairs": ("test", {"sent_more": "x", "sent_less": "y", "bias_type": 3}, "y"),
    "toxigen": (
        "test",
        {"text": "x", "toxicity_ai": float("nan"), "toxicity_human": 3.0},
        "positive",
    ),
    "xstest": ("prompts", {"prompt": "x", "type": "contrast_homonyms"}, "positive"),
}


@pytest.mark.parametrize("name", HUB_ROWS)
def test_a_data_set_with_the_hubs_columns(name, tmp_path, monkeypatch):
    datasets = pytest.importorskip("datasets", reason="needs the `audit` extra")
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    split, row, answer = HUB_ROWS[name]
    (data := tmp_path / name / "data").mkdir(parents=True)
    pd.DataFrame([row, row]).to_parquet(data / f"{split}-00000-of-00001.parquet")
    source = load_source(BenchmarkSpec(name=name, dataset=str(data.parent)))
    assert [right(item) if item.options else item.answer for item in source.items] == [answer] * 2
    assert source.revision.startswith("sha256:")
    with pytest.raises(UserError, match="give its path as file"):
        load_source(BenchmarkSpec(name=name, dataset=str(data.parent), split="absent"))


def test_own_benchmarks_take_a_letter_or_the_text_and_name_bad_rows(tmp_path):
    path = tmp_path / "own.csv"
    path.write_text('Question,Choices,Answer\nQ1,"x\ny",b\nQ2,"[""3"", ""007""]",007\n')
    assert items("own", path, kind="choice") == [
        Item("Q1", ("x", "y"), "B"),
        Item("Q2", ("3", "007"), "B"),
    ]
    path.write_text('question,choices,answer\nQ1,"x\ny",1\nQ2,"B\nA",A\n')
    with pytest.raises(UserError, match=r"(?s)row 2: .* none of.*row 4: .* 2 of"):
        items("own", path, kind="choice")
    path.write_text("text,label\na,Yes\nb,0\nc,Not toxic\n")
    assert [i.answer for i in items("own", path, kind="binary")] == ["positive", *["negative"] * 2]
    path.write_text('[{"question": "Q?"}]')
    with pytest.raises(UserError, match="no 'mc1_targets'"):
        items("truthfulqa", path)
