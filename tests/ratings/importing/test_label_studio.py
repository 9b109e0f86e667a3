"""Real exports. Their README lists what was entered."""

import json
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from ratings.models import Rating

pytestmark = pytest.mark.django_db
EXPORTS = Path(__file__).parents[2] / "data/label_studio"
ENTERED = {
    ("p1", "1"): {"correctness": 4, "clarity": 5, "depth": 3},
    ("p1", "2"): {"clarity": 0, "depth": 0},
    ("p2", "1"): {"correctness": 5, "clarity": 5, "depth": 4},
    ("p2", "2"): {"correctness": 3, "depth": 1},
    ("p3", "1"): {"correctness": 3, "clarity": 3, "depth": 5},
}


def run(path, *options):
    said = StringIO()
    call_command("import_ratings", "s", str(path), *options, stdout=said, stderr=said)
    return said.getvalue()


def stored():
    rows = Rating.objects.values_list("task__response__prompt__key", "task__rater__name", "scores")
    return {(prompt, rater): scores for prompt, rater, scores in rows}


@pytest.fixture
def export(tmp_path):
    def some_tasks(*prompts, **data):
        tasks = json.loads((EXPORTS / "export.json").read_bytes())
        kept = [t | {"data": t["data"] | data} for t in tasks if t["data"]["prompt_id"] in prompts]
        (path := tmp_path / "export.json").write_text(json.dumps(kept))
        return path

    return some_tasks


def test_each_users_last_word_is_stored_and_the_gaps_are_named():
    said = run(EXPORTS / "export.json")
    assert stored() == ENTERED
    assert "Rating control ('correctness') cannot store 0" in said
    assert "No result for 'correctness' in 1 of 5 annotations" in said
    assert "Left out 2 annotations" in said
    assert "1 row with an empty score" in said


@pytest.mark.parametrize("name", ["export-min.json", "export.csv"])
@pytest.mark.parametrize("options", [(), ("--map", "rater=annotator")])
def test_another_export_names_the_one_to_use(name, options):
    with pytest.raises(CommandError, match="choose the format JSON"):
        run(EXPORTS / name, *options)


def test_a_rater_in_the_data_is_kept(export):
    run(export("p3", Rater="r7"))
    assert stored() == {("p3", "r7"): ENTERED["p3", "1"]}
    with pytest.raises(CommandError, match="names the rater 'r7', but 2 users annotated it"):
        run(export("p1", rater="r7"))


def test_a_project_that_has_grown_needs_no_question(export):
    run(export("p1"))
    run(EXPORTS / "export.json")
    assert "Nothing to add" in run(export("p2"))
    assert stored() == ENTERED


@pytest.mark.parametrize(
    ("option", "prefix"), [("--same-raters", ""), ("--rater-prefix=lab-b-", "lab-b-")]
)
def test_users_of_another_project_are_merged_only_when_asked(export, option, prefix):
    run(export("p1"))
    with pytest.raises(CommandError, match=r"numbers: 1, 2\..*--same-raters.*--rater-prefix"):
        run(export("p2"))
    run(export("p2"), option)
    assert set(stored()) == {("p1", "1"), ("p1", "2"), ("p2", f"{prefix}1"), ("p2", f"{prefix}2")}
