import csv
import re

import pytest
from django.core.management import CommandError
from PIL import Image
from pypdf import PdfReader
from pytest import approx

from analysis.typeset import publishing
from tests.support.factories import command, make_rating, make_study, make_wave
from tests.support.rating_frames import REFERENCE, reference_answers

pytestmark = pytest.mark.django_db


@pytest.mark.slow
def test_the_report_of_the_reference_study_has_rs_figures(tmp_path):
    command("import_ratings", "weekly", REFERENCE / "balanced.csv", "--simulated")
    command("report", "weekly", "--out", tmp_path)
    expected = reference_answers("balanced")
    for name, key, rows in (
        ("alpha", "alpha", expected["reliability"]),
        ("contrasts", "estimate", expected["mixed_models"]["full"]["contrasts"]),
        ("icc", "icc", expected["stability"]),
    ):
        table = csv.DictReader((tmp_path / f"tables/{name}.csv").open(encoding="utf-8"))
        found = [float(row[key]) for row in table if row.get("prompts_of") != "safety"]
        assert sorted(found) == approx(sorted(row[key] for row in rows), abs=1e-4)
        assert "SIMULATED" in (tmp_path / f"tables/{name}.tex").read_text()
    page = (tmp_path / "report.html").read_text()
    assert not re.search(r'(src|href)="(?!data:)|<script|@import', page)
    pdf = " ".join(
        " ".join(page.extract_text() for page in PdfReader(tmp_path / "report.pdf").pages).split()
    )
    for said in ("C dropped in week 6", "3 raters scored 7,200 responses", "not preregistered"):
        assert said in page
        assert said in pdf
    for name in ("means", "change-points"):
        assert Image.open(tmp_path / f"figures/{name}.png").info["dpi"] == approx(
            (300, 300), abs=0.1
        )


def test_one_rating_gives_a_report_and_a_failure_leaves_nothing(tmp_path, monkeypatch):
    name = "$\\input{x}$ <b>&_"
    make_rating(make_wave(make_study(models=[name])).responses.first(), "rater", 3)
    command("report", "weekly", "--out", tmp_path / "a")
    assert (
        r"\$\textbackslash{}input\{x\}\$ \textless{}b"
        in (tmp_path / "a/tables/icc.tex").read_text()
    )
    assert "<b>" not in (tmp_path / "a/report.html").read_text()
    with pytest.raises(CommandError, match="already holds"):
        command("report", "weekly", "--out", tmp_path / "a")

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(publishing, "as_pdf", full_disk)
    with pytest.raises(CommandError, match="No space left"):
        command("report", "weekly", "--out", tmp_path / "b")
    assert [path.name for path in tmp_path.iterdir()] == ["a"]
