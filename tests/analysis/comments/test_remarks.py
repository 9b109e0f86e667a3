import csv

import pytest
from django.core.management import CommandError
from django.test import Client
from django.utils import timezone

from ratings.access import invite_lead
from ratings.assignment.assigning import open_for_rating
from ratings.models import Task
from ratings.tasks.actions import add_comment
from tests.support.api import GOOD, Api
from tests.support.factories import command, make_study, make_wave
from tests.support.pages import text
from tests.support.rated_waves import rated_wave

PAGE = "/studies/weekly/comments/"
pytestmark = pytest.mark.postgres_too


@pytest.fixture
def study(db):
    return make_study(prompts=3, models=["heron-9b"])


@pytest.fixture
def lead(db):
    client = Client()
    client.post(invite_lead("lead-1"))
    return client


def close(study):
    study.waves.update(frozen_at=timezone.now(), closed_at=timezone.now())


def exported(path):
    command("export_comments", "weekly", "--out", path)
    with path.open(encoding="utf-8") as file:
        columns = ("week", "rater", "model", "kind", "text")
        return [tuple(map(row.get, columns)) for row in csv.DictReader(file)]


def test_the_lead_reads_both_kinds_and_learns_the_model_at_closing(study, lead, tmp_path):
    assert "No rater has left a comment" in text(lead, PAGE)
    assert exported(tmp_path / "out.csv") == []
    open_for_rating(make_wave(study))
    api = Api(study)
    api.send(api.task(), "rating", scores=GOOD, comment="=1+1 <b>like</b> heron-9b")
    api.decline(declined := api.task(), "Not my language.")

    assert PAGE in lead.get("/studies/weekly/panel/").text
    assert "1 comment and 1 reason" in text(lead, PAGE)
    page = lead.get(PAGE).text
    assert "&lt;b&gt;like" in page and "Not my language." in page and "heron" not in page
    assert exported(tmp_path / "out.csv") == [
        ("1", "R01", "", "comment", "'=1+1 <b>like</b> [name hidden]"),
        ("1", "R01", "", "cannot_rate", "Not my language."),
    ]
    download = lead.get("/studies/weekly/comments.csv")
    assert download.content == (tmp_path / "out.csv").read_bytes()

    api.put(declined)
    close(study)
    assert "Cannot rate, then rated" in text(lead, PAGE)
    assert "The answer of heron-9b" in text(lead, PAGE)
    assert exported(tmp_path / "out.csv")[0][2:] == (
        "heron-9b",
        "comment",
        "'=1+1 <b>like</b> heron-9b",
    )


def test_a_bridge_item_is_blind_though_its_own_week_has_closed(study, lead):
    rated_wave(study)
    close(study)
    open_for_rating(make_wave(study, 2))
    task = Task.objects.filter(wave__number=2, response__wave__number=1).first()
    add_comment(task.rater, task.public_id, "Seen before.")
    page = text(lead, PAGE)
    assert "Seen before." in page and "heron" not in page and "week 1" not in page


def test_the_supplement_holds_no_comment_or_reason(study, tmp_path):
    wave = rated_wave(study)
    api, (first, second) = Api(study), wave.tasks.filter(rater__name="rater-1")[:2]
    assert api.send({"id": first.public_id}, "comment", comment="zzprivate").status_code == 200
    assert api.decline({"id": second.public_id}, "zzprivate").status_code == 200
    close(study)
    command("export_supplement", "weekly", "--out", tmp_path / "out")
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert files and not [path for path in files if b"zzprivate" in path.read_bytes()]


def test_the_export_wants_a_csv_name(study, tmp_path):
    with pytest.raises(CommandError, match=r"ends in \.csv"):
        command("export_comments", "weekly", "--out", tmp_path / "out.xlsx")
