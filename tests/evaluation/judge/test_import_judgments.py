import pytest
from django.core.management import CommandError

from analysis.frames.judgments import read_judgments
from evaluation.models import Study
from tests.support.importing import everything_stored, importer

pytestmark = pytest.mark.django_db
HEADER = "week,judge,prompt_id,model_a,model_b,verdict,human"


@pytest.fixture
def run(tmp_path):
    return importer("import_judgments", tmp_path, HEADER)


def stored(*columns):
    return read_judgments(Study.objects.get())[list(columns)].fillna("").values.tolist()


def test_verdicts_are_read_in_any_case_and_a_blank_one_is_missing(run):
    rows = ["1,j,007,x,y,a,TIE", "1,j,007,y,x, tie ,", "1,j,p2,x,y,,B"]
    assert "3 judgments" in run(*rows)
    assert stored("prompt", "model_a", "verdict", "human", "anchor") == [
        ["007", "x", "A", "Tie", True],
        ["007", "y", "Tie", "", True],
        ["p2", "x", "", "B", True],
    ]
    before = everything_stored()
    assert "Nothing to add" in run(*rows)
    assert everything_stored() == before


def test_the_anchor_column_marks_anchors(run):
    run("1,j,p1,x,y,A,,yes", "1,j,p2,x,y,A,,", header=f"{HEADER},anchor")
    assert stored("anchor") == [[True], [False]]


def test_a_later_file_fills_in_what_was_blank(run):
    run("1,j,p1,x,y,A,")
    run("1,j,p1,x,y,A,B")
    assert stored("verdict", "human") == [["A", "B"]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,j,p2,x,y,x,", "line 3.*write A, B or Tie"),
        ("1,j,p2,x,x,A,", "line 3.*model_a and model_b are both"),
        ("1,j,p1,x,y,B,", "line 3.*verdict is B.*already has A"),
        ("1,J,p2,x,y,B,", "line 3.*only in letter case"),
    ],
)
def test_a_bad_row_stores_nothing(run, row, message):
    run("1,j,p1,x,y,A,")
    before = everything_stored()
    with pytest.raises(CommandError, match=message):
        run("2,j,p9,x,z,A,", row)
    assert everything_stored() == before
