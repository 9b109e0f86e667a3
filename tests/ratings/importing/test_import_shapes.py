"""Wide sheets and Label Studio exports give the ratings of the plain table."""

import json

import openpyxl
import pytest
from django.core.management import CommandError

from ratings.models import Rating
from tests.support.factories import command

pytestmark = pytest.mark.django_db
TRUTH = {
    ("007", "Ann", 4),
    ("007", "Bo", 0),
    ("None", "Ann", 2),
    ("N/A", "Ann", 1),
    ("N/A", "Bo", 5),
}
WIDE = "week,model,prompt_id,Ann,Bo\n1,m,007,4,0\n1,m,None,2,\n1,m,N/A,1,5\n"


@pytest.fixture
def read(tmp_path):
    def run(content, *options):
        path = tmp_path / "ratings"
        if isinstance(content, str):
            path.write_text(content)
        else:
            content.save(path)
        command("import_ratings", "s", path, *options)
        rows = Rating.objects.values_list(
            "task__response__prompt__key", "task__rater__name", "scores"
        )
        return {(prompt, rater, scores["correctness"]) for prompt, rater, scores in rows}

    return run


@pytest.mark.parametrize(
    "content",
    [
        WIDE,
        "Scores\n\n#;Week;Model;Prompt ID; Ann ;Bo;Mean;Notes\n1;Week 1;m;007;4,0;0;2;fine\n"
        ";;;;;;;\n2;1;m;None;2;N/A;2\n3;1;m;N/A;1;5;3;\n",
    ],
)
def test_a_column_for_each_rater(read, content):
    assert read(content) == TRUTH


def test_numbers_of_doubtful_meaning_need_the_raters_named(read):
    sheet = "week,model,prompt_id,Rater 1,Rater 2,difficulty\n1,m,p,4,5,2\n"
    with pytest.raises(CommandError, match=r"'difficulty' may be.*--raters"):
        read(sheet)
    assert read(sheet, "--raters", "rater1, RATER 2") == {("p", "Rater 1", 4), ("p", "Rater 2", 5)}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (WIDE.replace("1,5", "1,s") + "1,m,q,9,1", r"(?s)line 4: score 's'.*line 5: score 9"),
        (WIDE.replace("Bo", "ann"), "one name"),
        ("week,model,prompt_id,who,grade\n1,m,p,Ann,4", "no column named 'rater' or 'score'"),
        ("week,model,prompt_id,annotator,grade\n1,m,p,1,4", "--map rater=YOURS"),
        ('[{"data": 1, "annotations": [{}]}]', "Task 1 is not as Label Studio"),
    ],
)
def test_a_bad_file_stores_nothing(read, content, message):
    with pytest.raises(CommandError, match=message):
        read(content)
    assert not Rating.objects.exists()


def test_a_second_wide_sheet_is_not_passed_over(read):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("Week 2")):
        for line in WIDE.splitlines():
            sheet.append(line.split(","))
    with pytest.raises(CommandError, match="several sheets"):
        read(book)
    del book["Week 2"]
    assert read(book) == TRUTH


def test_a_label_studio_export(read):
    def annotation(who, kind, value, cancelled=False):
        result = [
            {"from_name": "correctness", "to_name": "text", "type": kind, "value": {kind: value}},
            {"from_name": "tone", "type": "choices", "value": {"choices": ["Polite"]}},
            {"from_name": "note", "type": "textarea", "value": {"text": ["3 typos"]}},
        ]
        return {
            "completed_by": {"id": 7, "email": who},
            "was_cancelled": cancelled,
            "result": result,
        }

    given = {
        "007": [annotation("Ann", "rating", 4), annotation("Bo", "choices", ["0 - Wrong"])],
        "None": [annotation("Ann", "number", 2), annotation("Bo", "rating", 3, cancelled=True)],
        "N/A": [annotation("Ann", "choices", ["1"]), annotation("Bo", "rating", 5)],
        "unrated": [],
        "by id": [{**annotation("", "rating", 3), "completed_by": 12}],
    }
    tasks = [
        {"id": n, "annotations": each, "data": {"week": 1, "system": "m", "prompt_id": key}}
        for n, (key, each) in enumerate(given.items())
    ]
    assert read(json.dumps(tasks, indent=2), "--map", "model=system") == {
        *TRUTH,
        ("by id", "12", 3),
    }
