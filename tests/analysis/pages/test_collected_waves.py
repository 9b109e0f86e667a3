"""The result pages on waves that `run_wave` collected, with a drop planted in the last one."""

import csv
import html
import re

import numpy as np
import pytest

from analysis.results import latest, refresh
from ratings.access.invitations import admit_rater
from ratings.models import Task
from tests.support.factories import command, rate_task, study_of
from tests.support.fake_service import FakeService
from tests.support.pages import text

pytestmark = [pytest.mark.django_db, pytest.mark.slow]
HOME, LAST = "/studies/weekly/", 4


def wrong_from_heron(call):
    return "It is Lyon." if call.model == "heron-id" else "It is Paris."


def collect_and_rate(service):
    rules = {"bootstrap_resamples": 100, "criteria": ["correctness"]}
    study = study_of(service.spec("heron"), service.spec("plover"), prompts=10, rating=rules)
    study.prompts.update(domain="reasoning")
    rng = np.random.default_rng(1)
    for number in range(3):
        admit_rater(study, f"rater-{number}")
    for week in range(1, LAST + 1):
        service.answer = wrong_from_heron if week == LAST else lambda call: "It is Paris."
        command("run_wave", "weekly", "--week", week)
        for task in Task.objects.filter(state="open").order_by("response", "rater"):
            quality = int(task.response.prompt.key[1:]) % 3 + 2 * ("Paris" in task.response.text)
            rate_task(task, quality + int(rng.random() < 0.2), study)
        command("close_wave", "weekly", "--week", week)
    refresh(study)
    return study


def links(page, to):
    return [html.unescape(url) for url in re.findall(rf'href="({HOME}{to}/\?[^"]+)"', page)]


def test_the_verdict_its_chart_and_its_evidence_name_the_same_weeks(lead, monkeypatch):
    with FakeService() as service:
        study = collect_and_rate(service)
    assert "heron dropped in week 4. No change found in plover." in text(lead)
    page = lead.get(HOME).text
    # On the chart of people's scores, and on that of the length.
    assert re.findall(r"<title>(\w+), alarm in week (\d+)", page) == [("heron", "4")] * 2

    table = lead.get(f"{HOME}charts/means.csv")
    assert table["Content-Disposition"] == 'attachment; filename="weekly-means.csv"'
    rows = csv.DictReader(table.content.decode("utf-8-sig").splitlines())
    (marked,) = (row for row in rows if row["alarm_size"])
    assert (marked["series"], marked["week"]) == ("heron", "4")
    assert rows.fieldnames[:6] == ["series", "week", "value", "low", "high", "change_point"]
    assert marked["change_point"] == marked["alarm"]
    assert float(marked["alarm_size"]) == pytest.approx(-2, abs=0.3)
    assert "weekly-means.svg" in lead.get(f"{HOME}charts/means.svg")["Content-Disposition"]

    address, automatic = links(page, "alarm")
    assert "measure=" in automatic
    evidence = lead.get(address).text
    assert evidence.count("<del>Paris</del>") == evidence.count("<ins>Lyon</ins>") == 3
    assert "scored" in text(lead, links(evidence, "compare")[0])
    assert "10 responses match." in text(lead, f"{HOME}responses/?q=LYON")

    # Every alarm has its link, and opens weeks that it compared, however far apart they are.
    snapshot = latest(study)
    (alarm,) = snapshot.document["alarms"]
    apart = alarm | {"weeks_before": [1], "weeks_after": [4]}
    snapshot.document["alarms"] = [alarm | {"week": week} for week in (1, 2, 3)] + [apart]
    for module in ("overview", "evidence_views"):
        monkeypatch.setattr(f"analysis.pages.{module}.latest", lambda study: snapshot)
    assert len(links(lead.get(HOME).text, "alarm")) == 4 + 1
    opened = links(lead.get(address).text, "compare")
    assert {url.partition("&before=")[2] for url in opened} == {"1&after=4"}
