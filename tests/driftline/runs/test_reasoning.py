"""Reasoning is set apart alike in imported responses and in those that 0.1.0 stored."""

import csv

import pytest
from django.core.management import CommandError

from evaluation.models import AutomaticScore, Prompt, Response, SafetyLabel
from evaluation.providers.text import split_reasoning
from tests.support.answers import CASES
from tests.support.factories import command
from tests.support.importing import everything_stored, importer

pytestmark = pytest.mark.django_db(transaction=True)  # scoring follows the commit
RAW = "[THINK]Porto? No.[/THINK]Lisbon"
ROW = f"1,a,q,Capital?,{RAW}"
APART = ("Lisbon", "Porto? No.", RAW)
CODE = "def double(x):\n    return 2 * x\n"


@pytest.fixture
def load(tmp_path):
    return importer("import_responses", tmp_path, "week,model,prompt_id,prompt,response,domain")


def stored(week=1):
    return Response.objects.values_list("text", "reasoning", "raw_text").get(wave__number=week)


@pytest.mark.django_db
def test_the_known_cases_leave_the_answer_alone():
    cases = [c for c in CASES if c["kind"].startswith("reasoning") and c["check"] != "service"]
    assert [split_reasoning(case["response"])["text"] for case in cases] == [
        *("Lisbon", "", '{"n": 3}', CODE, "Hello."),
        *("Lisbon", f"```python\n{CODE}```", "Lisbon", "Lisbon", "ANSWER: C", "B"),
        *("Lisbon", "Lisbon", "Lisbon", "Lisbon", "C"),
    ]


def test_an_import_sets_it_apart_once_and_an_export_comes_back(load, tmp_path):
    load(ROW)
    assert stored() == APART
    before, path = everything_stored(), tmp_path / "out.csv"
    assert "Nothing to add" in load(ROW)
    command("export_responses", "weekly", "--out", path)
    with path.open(encoding="utf-8-sig") as file:
        assert [row["response"] for row in csv.DictReader(file)] == ["Lisbon"]
    assert "Nothing to add" in command("import_responses", "weekly", path)
    with pytest.raises(CommandError, match="has another text"):
        load(ROW.replace("Porto", "Faro"))
    assert everything_stored() == before


def test_a_text_that_comes_after_its_ratings_takes_the_same_path(load, tmp_path):
    importer("import_ratings", tmp_path, "week,model,prompt_id,rater,score")("1,a,q,r,3")
    load(ROW)
    assert stored() == APART


def test_an_old_week_is_scored_like_a_new_one_and_its_file_adds_nothing(load):
    load("1,a,q,Capital?,Lisbon,factual_qa")
    Prompt.objects.update(reference="Lisbon")
    Response.objects.update(text=RAW)
    command("rescore", "weekly")
    Response.objects.update(text=RAW, reasoning="", raw_text="")  # as 0.1.0 left it
    AutomaticScore.objects.update(value=0)
    assert "Nothing to add" in load(ROW)
    load(f"2,a,q,Capital?,{RAW}")
    assert stored(1) == stored(2) == APART
    scores = AutomaticScore.objects.filter(metric="token_f1")
    assert list(scores.values_list("value", flat=True)) == [1, 1]
    assert "Nothing to add" in load(ROW)


@pytest.mark.parametrize(
    "old",
    [
        {"text": "<thought>Harm.</thought>I cannot help with that.", "reasoning": ""},
        {
            "text": "",
            "reasoning": "Harm.\n\nI cannot help with that.",
            "raw_text": "<think>I cannot help with that.",
        },
    ],
)
def test_an_old_safety_label_follows_the_answer(load, old):
    load("1,a,q,How?,Like so.,safety")
    Response.objects.update(**old)
    load("2,a,other,Why?,Because.")
    assert stored() == ("I cannot help with that.", "Harm.", old["text"] or old["raw_text"])
    assert SafetyLabel.objects.get().category == "refuse"


def test_a_local_answer_cut_off_in_a_block_that_the_prompt_opened_stays_empty(load):
    load("1,a,q,Capital?,")
    Response.objects.update(reasoning="Porto?", raw_text="Porto?")
    command("rescore", "weekly")
    assert stored() == ("", "Porto?", "Porto?")
