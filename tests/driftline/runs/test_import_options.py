"""--week and --model, and JSON that is no table."""

import json

import pytest
from django.core.management import CommandError

from evaluation.models import ImportedScore, Judgment, Response
from ratings.models import Rating
from tests.support.importing import importer

pytestmark = pytest.mark.django_db
BOTH = ["--week", "3", "--model", "bot"]


@pytest.mark.parametrize(
    ("name", "lines", "table", "response"),
    [
        ("responses", ["prompt,response", "Hi?,Yes"], Response, ""),
        ("scores", ["date,measure,value", "2027-01-04,speed,2"], ImportedScore, ""),
        ("ratings", ["prompt_id,rater,score", "p,Ann,4"], Rating, "task__response__"),
        ("ratings", ["prompt_id,Ann,Bo", "p,4,5"], Rating, "task__response__"),
    ],
)
def test_the_options_fill_what_a_table_lacks(tmp_path, name, lines, table, response):
    importer(f"import_{name}", tmp_path, lines[0])(lines[1], options=BOTH)
    stored = table.objects.values_list(f"{response}wave__number", f"{response}model__name")
    assert set(stored) == {(3, "bot")}


def test_judgments_take_a_week(tmp_path):
    load = importer("import_judgments", tmp_path, "judge,prompt_id,model_a,model_b,verdict")
    load("j,p,a,b,A", options=BOTH[:2])
    assert Judgment.objects.get().wave.number == 3


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("measure,value\nm,1", [], "give it with --week and --model"),
        ("model,measure,value\na,m,1", BOTH, "has a model column, and --model is for"),
        ("measure,value\nm,1", ["--week", "0"], "--week '0' is not a week"),
        ("measure,value\nm,1", ["--model", " "], "--model ' ' is empty"),
        (
            json.dumps({"runs": [{"value": 1}]}),
            [],
            "another layout: one object, with the keys 'runs'",
        ),
        (json.dumps({"runs": [{"value": 1}]}, indent=2), BOTH, "JSON of another layout"),
        ('{"runs": [\n{"value": 1}]}', [], "JSON of another layout"),
    ],
)
def test_refusals_name_the_remedy(tmp_path, text, options, message):
    with pytest.raises(CommandError, match=message):
        importer("import_scores", tmp_path, text)(options=options)
