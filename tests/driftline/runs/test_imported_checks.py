"""`import_responses` takes a bank's expected tools and checks."""

import pytest
from django.core.management import CommandError

from evaluation.models import AutomaticScore, Prompt, Response, Study
from evaluation.scoring import score_responses
from tests.support.applications import FUNCTION, loaded
from tests.support.conversations import LINE, TOOLS, jsonl
from tests.support.factories import command

pytestmark = pytest.mark.django_db
FIND = {"week": 1, "model": "a", "prompt": "Find", "response": LINE, "tools": TOOLS}
GREET = FIND | {"prompt": "Greet", "response": "Hello, Ann."}


def scores():
    stored = AutomaticScore.objects.exclude(value=None)
    rows = stored.values_list("response__wave__number", "response__prompt__key", "metric", "value")
    return {row[:3]: row[3] for row in rows}


def test_they_score_every_wave_and_survive_an_export(tmp_path, django_capture_on_commit_callbacks):
    file = jsonl(
        tmp_path / "log.jsonl",
        FIND,
        FIND
        | {"week": 2, "expected_tool": "lookup_order", "expected_arguments": {"order_id": "B"}},
        GREET | {"must_contain": ["hello", "ann"], "must_not_contain": "Ann.", "pattern": r"\.$"},
    )
    with django_capture_on_commit_callbacks(execute=True):
        command("import_responses", "log", file)
    of_find = {"right_tool": 1, "valid_arguments": 1, "right_arguments": 0}
    of_greet = {"no_tool": 1, "has_required": 1, "avoids_forbidden": 0, "matches_pattern": 1}
    expected = {(week, "Find", name): value for week in (1, 2) for name, value in of_find.items()}
    expected |= {(1, "Greet", name): value for name, value in of_greet.items()}
    assert scores() == expected
    command("export_responses", "log", "--out", out := tmp_path / "out.csv")
    for again in (file, out):
        with django_capture_on_commit_callbacks(execute=True):
            command("import_responses", "log", again)
    assert score_responses(Study.objects.get(), Response.objects.all(), redo=True) == []
    assert scores() == expected


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        ({"must_contain": "Bye"}, "already has the must_contain 'Hi', not 'Bye'"),
        ({"expected_tool": "refund"}, "'refund' is not offered"),
        ({"pattern": "("}, "unclosed group"),
    ],
)
def test_a_bad_one_stops_the_import(tmp_path, columns, said):
    rows = [GREET | {"must_contain": "Hi"}, GREET | {"week": 2} | columns]
    with pytest.raises(CommandError, match=f"line 2: .*{said}"):
        command("import_responses", "log", jsonl(tmp_path / "log.jsonl", *rows))
    assert not Prompt.objects.exists()


def test_a_study_files_bank_keeps_its_own(tmp_path, capsys):
    loaded(tmp_path, FUNCTION, "def answer(messages): ...")
    row = {"week": 1, "model": "bot", "prompt": "One?", "response": "1", "must_contain": "1"}
    command("import_responses", "app", jsonl(tmp_path / "log.jsonl", row))
    assert "the bank decides the scores" in capsys.readouterr().err
    assert not Prompt.objects.exclude(must_contain="").exists()
