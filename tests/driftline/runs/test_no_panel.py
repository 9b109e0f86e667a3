"""A study with no panel, from `init_study` to `verify_supplement`."""

import json
import re
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from analysis.results import latest
from driftline.runs.weekly import run_wave
from evaluation.models import Response, Study, Wave
from ratings.access import invite_lead, invite_rater
from ratings.assignment.panel import has_panel
from ratings.models import Task
from tests.support.factories import make_rating, study_of
from tests.support.fake_service import error
from tests.support.pages import text

pytestmark = pytest.mark.django_db

NO_PANEL = {"raters_per_response": 0}
OF_RATERS = re.compile(
    r".{0,60}(\b(raters?|ratings?|(un)?rated|rubrics?|panel|calibrat\w+|krippendorff)\b|α).{0,60}",
    re.IGNORECASE,
)


def said(*arguments):
    output = StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=output)
    return output.getvalue()


def of_raters(*texts):
    return [found[0] for each in texts for found in OF_RATERS.finditer(each)]


@pytest.fixture
def lead(client):
    client.post(invite_lead("lead-1"))
    return client


@pytest.fixture
def study_file(service, tmp_path):
    """The quick start, with 40 sums for a bank. The service gets them all right."""
    said("init_study", tmp_path / "new", "--no-panel")
    file, bank = tmp_path / "new/study.toml", tmp_path / "new/prompts.csv"
    assert set(file.parent.iterdir()) == {file, bank}
    file.write_text(file.read_text().replace("http://127.0.0.1:8080/v1", service.base_url))
    rows = (f"p{n},What is {n} plus 1?,reasoning,{n + 1}\n" for n in range(40))
    bank.write_text("prompt_id,prompt,domain,reference\n" + "".join(rows))
    service.answer = lambda call: f"Answer: {int(call.prompt.split()[2]) + 1}"
    return file


@pytest.mark.slow
def test_a_change_is_told_all_the_way_with_no_word_of_raters(
    study_file, service, lead, tmp_path, monkeypatch
):
    alerts = []
    for module in ("alerts.outbox", "stored.updating"):
        monkeypatch.setattr(
            f"analysis.{module}.configured_channels", lambda: {"webhook": alerts.append}
        )
    read = [
        said("load_study", study_file),
        said("preregister", "weekly", "--out", tmp_path / "plan"),
        (tmp_path / "plan/plan.md").read_text(),
        said("invite_lead", "lead-2").partition("\n")[2],
        said("wave_status", "weekly"),
        text(lead, "/studies/weekly/week/"),
        said("run_wave", "weekly", "--dry-run"),
        said("run_wave", "weekly"),
    ]
    assert "too early to tell whether service-a changed" in read[-1]
    read.append(said("analyze", "weekly", "--fail-on-alarm"))

    service.answer = lambda call: "Answer: 0"
    read.append(said("run_wave", "weekly", "--week", 2))
    verdict = "service-a got worse in week 2"
    assert verdict in read[-1]
    assert "from 100.0% to 0.0%" in read[-1]
    assert not Wave.objects.filter(closed_at=None).exists()
    assert not latest(Study.objects.get()).stale
    for page in ("", "week/", "responses/"):
        read.append(text(lead, f"/studies/weekly/{page}"))
    assert verdict in read[-3]
    read += [text(lead, "/studies/"), said("run_wave", "weekly"), said("wave_status", "weekly")]

    with pytest.raises(CommandError, match=verdict) as alarm:
        said("analyze", "weekly", "--fail-on-alarm")
    assert alarm.value.returncode == 3
    assert [verdict in alert for alert in alerts] == [True]

    read += [said("analyze", "weekly"), said("report", "weekly", "--out", tmp_path / "report")]
    report = (tmp_path / "report/report.html").read_text()
    read.append(re.sub(r"<style.*?</style>|<[^>]*>", " ", report, flags=re.DOTALL))
    assert verdict in read[-1]
    read.append(said("export_supplement", "weekly", "--out", tmp_path / "supplement"))
    read.append(said("verify_supplement", tmp_path / "supplement"))
    assert of_raters(*(each.replace(str(tmp_path), "") for each in (*read, *alerts))) == []


def reject_first_prompt(call):
    return error(400, "No.") if call.prompt == "Question 0?" else "Yes."


def test_a_wave_with_a_missing_answer_waits_for_it(service, lead):
    study_of(service.spec("a"), rating=NO_PANEL | {"calibration_items": 20})
    service.answer = reject_first_prompt
    with pytest.raises(CommandError, match="run run_wave again before") as refusal:
        said("run_wave", "weekly")
    assert Wave.objects.get().frozen_at is None
    status = said("wave_status", "weekly")
    assert "Collect the 1 missing response" in status
    assert of_raters(str(refusal.value), status, text(lead, "/studies/weekly/week/")) == []
    service.answer = lambda call: "Yes."
    assert "6 of 6" in said("run_wave", "weekly")
    assert Wave.objects.get().closed_at
    assert len(service.calls) == 7


def test_it_closes_without_the_answer_once_its_window_has_ended(service):
    study = study_of(service.spec("a"), rating=NO_PANEL)
    service.answer = reject_first_prompt
    run_wave(study)
    Wave.objects.update(window_ends_at=timezone.now() - timedelta(seconds=1))
    said("run_wave", "weekly")
    assert "Missing: 1 response" in Wave.objects.exclude(closed_at=None).get().closing_note
    assert len(service.calls) == 6


def test_a_wave_with_no_answer_keeps_its_turn_until_another_begins(service):
    study = study_of(service.spec("a"), rating=NO_PANEL)
    service.answer = lambda call: error(401)
    run_wave(study)
    Wave.objects.update(window_ends_at=timezone.now() - timedelta(seconds=1))
    assert run_wave(study).wave.closed_at is None
    Wave.objects.update(window_ends_at=timezone.now() - timedelta(seconds=1))
    service.answer = lambda call: "Yes."
    run_wave(study, 2)
    assert Wave.objects.exclude(closed_at=None).count() == 2


def test_a_failed_analysis_fails_the_command_and_keeps_the_wave(service, monkeypatch):
    study_of(service.spec("a"), rating=NO_PANEL)
    monkeypatch.setattr("analysis.stored.updating.refresh_in_stages", lambda study: 1 / 0)
    with pytest.raises(CommandError, match="no verdict"):
        said("run_wave", "weekly")
    assert Wave.objects.get().closed_at


def test_a_rated_wave_waits_for_no_analysis(service):
    study = study_of(service.spec("a"))
    run = run_wave(study)
    assert (run.verdicts, run.wave.closed_at, latest(study)) == (None, None, None)


def test_an_amendment_adds_a_panel_with_its_own_criteria(study_file):
    said("load_study", study_file)
    said("run_wave", "weekly")
    assert "--amend" in said("invite_rater", "weekly", "rater-1", "--simulated")
    assert not has_panel(Study.objects.get())
    panel = 'raters_per_response = 1\ncalibration_items = 0\ncriteria = ["clarity"]'
    study_file.write_text(study_file.read_text().replace("raters_per_response = 0", panel))
    with pytest.raises(CommandError, match="raters_per_response: from 0 to 1"):
        said("load_study", study_file)
    said("load_study", study_file, "--amend", "People join")
    assert "Rating is open" in said("run_wave", "weekly", "--week", 2)
    assert list(Task.objects.values_list("response__wave__number", flat=True)) == [2] * 40
    (verdict,) = json.loads(said("analyze", "weekly", "--json").partition("\n")[2])[
        "automatic_verdicts"
    ]
    assert (verdict["status"], verdict["restarts"]) == ("no_change", [])


def test_ending_the_panel_leaves_a_wave_with_ratings_to_the_lead(service):
    study = study_of(service.spec("a"))
    invite_rater(study, "rater-1", simulated=True)
    run_wave(study)
    make_rating(Response.objects.first(), "rater-1", 4)
    study.settings["rating"] |= NO_PANEL
    study.save()
    run_wave(study := Study.objects.get(), 2)
    assert [bool(wave.closed_at) for wave in study.waves.weekly()] == [False, True]
    assert has_panel(study)


def test_an_imported_study_has_no_panel_until_a_rater_is_invited(tmp_path, lead):
    file = tmp_path / "answers.csv"
    file.write_text("week,model,prompt_id,prompt,response\n1,a,p,Why?,Because.\n2,a,p,Why?,\n")
    read = [said("import_responses", "weekly", file), said("wave_status", "weekly")]
    assert all("analyze weekly" in each for each in read)
    read = [each.replace(str(tmp_path), "") for each in read]
    assert of_raters(*read, text(lead, "/studies/weekly/week/")) == []
    invite_rater(Study.objects.get(), "rater-1", simulated=True)
    assert Task.objects.count() == 2
    assert "is being rated" in said("wave_status", "weekly")
    assert "Panel" in text(lead, "/studies/weekly/week/")
