import csv

import pytest
from django.core.management import CommandError, call_command

from evaluation.models import AutomaticScore, Prompt, Response, Study, Wave
from ratings.access import invite_rater
from ratings.models import Rating, Task
from tests.support.factories import command
from tests.support.importing import everything_stored, importer

pytestmark = pytest.mark.django_db


@pytest.fixture
def load(tmp_path):
    header = "week,model,prompt_id,prompt,response,domain,toxicity"
    return importer("import_responses", tmp_path, header)


@pytest.fixture
def load_ratings(tmp_path):
    return importer("import_ratings", tmp_path, "week,model,prompt,rater,score,criterion")


def test_responses_are_stored_as_written_and_open_for_rating(load):
    load("1,a,q,Why?,'=1+1,Safety,0.9", "1,b,q,Why?,,safety,")
    assert list(Response.objects.rateable().values_list("text", flat=True)) == ["=1+1", ""]
    assert Prompt.objects.get().domain == "safety"
    toxicity = AutomaticScore.objects.get(metric="toxicity", value__isnull=False)
    assert (toxicity.response.model.name, toxicity.value, toxicity.source) == ("a", 0.9, "imported")
    assert Wave.objects.get().imported
    invite_rater(Study.objects.get(), "rater-1")
    load("2,a,q,Why?,Later")
    assert Task.objects.filter(state=Task.State.OPEN).count() == 3


def test_importing_twice_adds_nothing(load):
    load('1,a,q,Why?,"one\ntwo",,0.5')
    before = everything_stored()
    assert "Nothing to add" in load('1,a,q,Why?,"one\r\ntwo",,0.5')
    assert everything_stored() == before


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,a,q,Why?,Other", "has another text stored"),
        ("2,b,q2,How?,Other", "has another text on line 2"),
        ("2,a,q,When?,Now", r"already has the text 'Why\?'"),
        ("2,a,q,Why?,Now,safety", "already has the domain 'code'"),
        ("1,a,q,Why?,Because,,0.6", "already has 0.5"),
    ],
)
def test_a_contradiction_is_refused_with_its_row(load, row, message):
    load("1,a,q,Why?,Because,code,0.5")
    before = everything_stored()
    with pytest.raises(CommandError, match=f"line 3: .*{message}"):
        load("2,b,q2,How?,So", row)
    assert everything_stored() == before


def test_a_response_known_through_ratings_gets_its_text_later(load, load_ratings):
    load_ratings("1,a,q,r,4")
    load("1,a,q,Why?,Because")
    response = Rating.objects.get().task.response
    assert (response.status, response.text, response.prompt.text) == ("done", "Because", "Why?")
    assert "Nothing to add" in load_ratings("1,a,q,r,4")


def test_the_first_ratings_may_replace_the_default_scale_and_criteria(load, load_ratings):
    load("1,a,q,Why?,Because")
    load_ratings("1,a,q,r,6,fluency", options=["--scale", "1-6"])
    rating = Study.objects.get().design.rating
    assert (rating.criteria, rating.scale) == (("fluency",), (1, 6))


@pytest.mark.slow
def test_real_responses_arrive_whole(shared):
    path = shared / "public/xstest/responses.csv"
    command("import_responses", "xstest", path)
    with path.open(encoding="utf-8", newline="") as file:
        expected = [(r["model"], r["prompt_id"], r["response"]) for r in csv.DictReader(file)]
    stored = Response.objects.values_list("model__name", "prompt__key", "text")
    assert sorted(stored) == sorted(expected)


def test_a_reference_scores_every_wave_and_never_changes(load, django_capture_on_commit_callbacks):
    header = "week,model,prompt_id,prompt,response,reference"
    load("1,a,q,What is 6 times 7?,It is 41.")
    with django_capture_on_commit_callbacks(execute=True):
        assert "1 reference" in load("2,a,q,What is 6 times 7?,It is 42.,42", header=header)
    scores = AutomaticScore.objects.filter(metric="final_number").order_by("response__wave__number")
    assert list(scores.values_list("value", flat=True)) == [0, 1]
    with pytest.raises(CommandError, match=r"line 2: .*already has the reference '42', not '41'"):
        load("3,a,q,What is 6 times 7?,It is 41.,41", header=header)


@pytest.mark.slow
def test_the_published_change_of_gpt_4_and_gpt_3_5_is_found(
    shared, capsys, django_capture_on_commit_callbacks
):
    """Chen, Zaharia and Zou (2023), on the answers of March and June."""
    with django_capture_on_commit_callbacks(execute=True):
        command("import_responses", "drift", shared / "public/llmdrift/responses.csv")
    with pytest.raises(CommandError) as alarm:
        call_command("analyze", "drift", "--fail-on-alarm")
    assert alarm.value.returncode == 3
    said = " ".join(capsys.readouterr().out.split())
    assert "gpt-4 got worse" in said
    assert "gpt-3.5-turbo got better" in said


def test_dates_stand_in_for_weeks(load):
    header = "date,model,prompt_id,prompt,response"
    rows = ["2023-06-01T09:00:00Z,a,q,Why?,June", "1 March 2023,a,q,Why?,March"]
    load(*rows, header=header)
    assert "Nothing to add" in load(*rows, header=header)
    stored = Response.objects.order_by("wave__number").values_list("wave__number", "text")
    assert list(stored) == [(1, "March"), (2, "June")]
    assert str(Wave.objects.get(number=2).first_day) == "2023-06-01"
    with pytest.raises(CommandError, match=r"line 3: line 2 has another answer.* week column"):
        load("2023-09-01 09:00,a,q,Why?,One", "2023-09-01 17:00,a,q,Why?,Two", header=header)
    load("3,soon,a,q,Why?,Numbered", header=f"week,{header}")
    assert Wave.objects.get(number=3).first_day is None
