import json
import re
from pathlib import Path

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from analysis.results import refresh
from ratings.access import invite_rater
from tests.support.factories import command, make_rating, make_study, make_wave
from tests.support.pages import text

pytestmark = pytest.mark.django_db
REFERENCE = Path(__file__).parents[2] / "data" / "reference"
PAGES = ("/studies/", "/studies/weekly/")
FURTHER = ("week/", "responses/", "alarm/", "compare/", "charts/means.csv")


def rate(wave):
    for number, response in enumerate(wave.responses.order_by("pk")):
        for rater in range(2):
            make_rating(response, f"rater-{rater}", (number + rater * (number % 3 == 0)) % 5)


@pytest.mark.slow
def test_the_reference_study_tells_its_story_with_the_means_from_r(lead):
    command("import_ratings", "weekly", REFERENCE / "balanced.csv", "--simulated")
    command("analyze", "weekly")
    for path in PAGES:
        assert re.search(
            r"C dropped in week 6. B rose [^.]*. No change found in A.", text(lead, path)
        )
        assert "Simulated data" in text(lead, path)
    page, expected = text(lead), json.loads((REFERENCE / "balanced.json").read_text())
    for mean in expected["mixed_models"]["full"]["means"]:
        assert f"{mean['mean']:.2f} (" in page
    assert "3.63 (3.30 to 3.95)" in page
    assert "α reached the threshold of 0.67 in all 10 weeks." in page


@pytest.mark.parametrize("path", [*PAGES, *(PAGES[1] + page for page in FURTHER)])
def test_only_a_lead_gets_in(client, path):
    study = make_study()
    assert client.get(path).status_code == 302
    client.post(invite_rater(study, "rater-1"))
    assert client.get(path).status_code == 403


def test_each_stage_says_what_is_known_and_what_to_do(lead):
    assert "init_study" in text(lead, "/studies/")
    assert lead.get("/studies/weekly/").status_code == 404
    study = make_study()
    refresh(study)
    assert "No wave has been run yet." in text(lead)
    wave = make_wave(study)
    assert "The waves have not been analysed yet." in text(lead)
    refresh(study)
    assert "Nothing has been rated yet." in text(lead)
    rate(wave)
    assert "ratings have not been analysed yet" in text(lead)
    assert "Analyse now" in text(lead)
    refresh(study)
    assert "one round, so it is too early to tell whether a model changed" in text(lead)
    assert "Rater-adjusted" in text(lead)
    assert lead.get("/studies/weekly/charts/means.svg?narrow").status_code == 200
    assert "out of date" not in text(lead)
    make_rating(wave.responses.first(), "rater-0", 5)
    assert "out of date" in text(lead)


def test_a_single_rating_shows_without_intervals(lead):
    study = make_study()
    make_rating(make_wave(study).responses.first(), "rater-1", 0)
    refresh(study)
    assert "0.00 in week 1" in text(lead)
    assert "α could not be estimated" in text(lead)


@pytest.mark.parametrize("name", ['"><b>x', '"><b>x, long enough for a panel of its own'])
def test_model_names_are_never_markup(lead, name):
    study = make_study(models=(name, "other"))
    rate(make_wave(study))
    refresh(study)
    page = lead.get("/studies/weekly/").text
    assert "&quot;&gt;&lt;b&gt;x" in page
    assert "<b>" not in page
    assert "style=" not in page


def test_a_page_fits_nothing_and_needs_no_more_queries_for_more_weeks(lead, monkeypatch):
    study = make_study()
    counts = []
    for weeks in ([1], [2, 3, 4]):
        for week in weeks:
            rate(make_wave(study, week))
        refresh(study)
        text(lead)
        with monkeypatch.context() as patch, CaptureQueriesContext(connection) as queries:
            patch.delattr("analysis.outcomes.build.build_stages")
            text(lead)
        counts.append(len(queries))
    assert counts[0] == counts[1]
