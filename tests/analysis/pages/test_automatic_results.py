"""How automatic verdicts are shown, on a study whose changes are planted."""

import csv
import html
import re
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone
from django.utils.html import strip_tags

from analysis.models import CanaryVerdict
from analysis.pages.canary_evidence import Clock
from analysis.report.study import report_document
from analysis.report.writing import write_report
from analysis.results import analyze_study, refresh
from analysis.supplement.instructions import rubrics_document
from analysis.supplement.notes import notes_document
from analysis.supplement.record import read_record
from analysis.typeset.markdown import as_markdown
from evaluation.models import AutomaticScore, CanaryRun, Wave
from ratings.assignment.assigning import open_for_rating
from ratings.assignment.panel import enrol
from tests.support.factories import make_study, make_wave
from tests.support.pages import text
from tests.support.terminal import render

pytestmark = pytest.mark.django_db
HOME, PROMPTS = "/studies/weekly/", 24
OF_A_PANEL = re.compile(r"\b(?:rater|rating|rated|panel|criteri|mixed model|correctness)|α", re.I)


def collect(study):
    """In week 2, model a stops being polite and changes its words."""
    for week in (1, 2):
        wave = make_wave(study, week)
        for model in ("a", "b"):
            changed = (model, week) == ("a", 2)
            own = wave.responses.filter(model__name=model)
            own.update(text="Go away <now>, it is Lyon." if changed else "It is Paris.")
            AutomaticScore.objects.bulk_create(
                AutomaticScore(response=each, metric="polite", value=not changed) for each in own
            )
    return wave


def evidence(lead):
    (address,) = re.findall(rf'href="({HOME}alarm/\?[^"]+)"', lead.get(HOME).text)
    return html.unescape(address)


@pytest.fixture
def unrated():
    study = make_study(prompts=PROMPTS, models=["a", "b"], rating={"raters_per_response": 0})
    collect(study)
    refresh(study)
    return study


def test_a_new_measure_has_its_verdict_chart_and_evidence_and_no_word_of_raters(lead, unrated):
    assert "a got worse in week 2. No change found in b." in text(lead, "/studies/")
    page = text(lead)
    assert "In week 2, its polite fell from 100.0% to 0.0%" in page
    assert "secondary" not in page.lower()
    marked = re.findall(r"<title>(\w), alarm in week 2: ([^<]+)", lead.get(HOME).text)
    assert marked == [("a", "−100.0 points"), ("a", "+14.0")]

    table = lead.get(f"{HOME}charts/measure-polite.csv").content.decode("utf-8-sig")
    rows = csv.DictReader(table.splitlines())
    assert [(row["series"], float(row["value"]), row["alarm_size"]) for row in rows] == [
        *(("a", 1, ""), ("a", 0, "-1.0"), ("b", 1, ""), ("b", 1, ""))
    ]
    assert lead.get(f"{HOME}charts/secondary-1-polite.csv").status_code == 200  # as in 0.1.0

    shown = lead.get(evidence(lead)).text
    assert shown.count("Before and after") == 3
    assert "The usual answer went from 12 to 26 characters." in shown
    assert "<now>" not in shown
    compare = html.unescape(re.findall(rf'href="({HOME}compare/\?[^"]+)"', shown)[0])
    assert "compared week 2 with week 1" in text(lead, compare)
    for path in (HOME, evidence(lead), compare, f"{HOME}responses/"):
        assert not OF_A_PANEL.findall(strip_tags(lead.get(path).text.split("</nav>")[-1])), path


def test_no_document_speaks_of_raters_that_the_study_never_had(unrated):
    record, results, now = read_record(unrated), analyze_study(unrated), timezone.now()
    report = report_document(record, results, now)
    prose = " ".join(getattr(b, "text", "") or getattr(b, "caption", "") for b in report.blocks)
    assert "exact permutation test" in prose
    assert "none of these: amendments, departures from the calendar and missing" in prose
    supplement = (notes_document(record, now, results), rubrics_document(record))
    for said in (prose, render(results), *map(as_markdown, supplement)):
        assert not OF_A_PANEL.findall(said)


@pytest.mark.slow
def test_the_report_keeps_the_figure_files_of_the_first_release(unrated, tmp_path):
    write_report(unrated, tmp_path / "report")
    files = {path.name for path in (tmp_path / "report/figures").iterdir()}
    assert {"secondary-1-polite.svg", "secondary-1-polite.png", "measure-polite.png"} <= files


def test_the_panel_page_folds_away_the_far_waves(lead):
    study = make_study(prompts=1, models=["a"])
    enrol(study, "rater-1")
    for week in range(1, 21):
        make_wave(study, week)
    page = lead.get(f"{HOME}panel/?week=18").text
    near, folded = page.split("<summary>All 20 weeks</summary>")
    links = [list(map(int, re.findall(r'href="\?week=(\d+)"', part))) for part in (near, folded)]
    assert links == [list(range(8, 21)), list(range(1, 21))]


def test_the_evidence_quotes_nothing_of_a_week_that_is_being_rated(lead):
    study = make_study(prompts=PROMPTS, models=["a", "b"])
    enrol(study, "rater-1")
    open_for_rating(collect(study))
    assert "Automatic measures are shown" not in text(lead)
    refresh(study)
    assert "Automatic measures are shown" in text(lead)
    page = text(lead, evidence(lead))
    assert "The answers of week 2 stay hidden" in page
    assert not re.search("lyon|go away", page + text(lead), re.I)


def test_the_canary_alone_gives_a_verdict_and_a_dated_timeline(lead):
    study, start = make_study(models=["a"]), datetime(2027, 1, 4, tzinfo=UTC)
    runs = [
        CanaryRun.objects.create(
            study=study, model="a", number=n, top_logprobs=5, started_at=start + timedelta(weeks=n)
        )
        for n in range(4)
    ]
    for run, status in zip(runs, ("steady", "suspect", "changed", "steady"), strict=True):
        change = {"since": runs[1], "size": 0.3} if status == "changed" else {}
        CanaryVerdict.objects.create(run=run, status=status, sentence=status, calls=1, **change)
    assert "a changed on 2027-01-11, by the canary." in text(lead, "/studies/")
    page = lead.get(HOME).text
    assert re.findall(r'class="mark[^>]* x="([\d.]+)%"', page) == ["37.5"]
    assert re.search(r'x="37.5%"[^>]*>11 Jan<', page)


def test_a_time_lies_between_the_waves_around_it():
    day = [datetime(2027, 1, 4, tzinfo=UTC) + timedelta(days=n) for n in range(30)]
    waves = [
        Wave(number=1, started_at=day[7]),
        Wave(number=2, started_at=day[21]),
    ]
    clock = Clock(waves, 7, day[0])
    assert [clock.place(day[n]) for n in (0, 7, 20, 21, 28)] == [0, 1, 2, 2, 3]
