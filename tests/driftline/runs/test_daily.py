"""A daily study speaks of days and dates wherever a person reads it."""

import re
from datetime import UTC, datetime, timedelta
from html import unescape
from io import StringIO

import pytest
from django.core.management import call_command
from django.utils import timezone

from ratings.access import invite_lead
from tests.support.factories import make_rating, study_of
from tests.support.fake_service import FakeService
from tests.support.pages import text

pytestmark = [pytest.mark.django_db, pytest.mark.slow]
# Not the flag, nor a column of a file, which is set as code.
WEEK = re.compile(r".{0,60}(?<![-_`])\bweek(s|ly)?\b(?!`).{0,40}", re.IGNORECASE)


def said(*arguments):
    output = StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=output)
    return output.getvalue()


def rate(wave, score):
    for number, response in enumerate(wave.responses.order_by("prompt")):
        for rater in range(2):
            make_rating(response, f"rater-{rater}", score + number % 2 + (number % 7 == rater))


def test_nothing_says_week(client, tmp_path, monkeypatch):
    now, alerts, read = datetime(2097, 1, 7, 12, tzinfo=UTC), [], []
    monkeypatch.setattr(timezone, "now", lambda: now)
    monkeypatch.setattr(
        "analysis.alerts.outbox.configured_channels", lambda: {"webhook": alerts.append}
    )
    client.post(invite_lead("lead-1"))
    rating = {"criteria": ["correctness"], "bootstrap_resamples": 100, "safety_review": False}
    with FakeService() as service:
        sections = {"schedule": {"cadence_days": 1}, "rating": rating}
        study = study_of(service.spec("a"), name="daily", prompts=30, **sections)
        for day in range(1, 5):
            answer = "Yes, surely." if day < 3 else "That depends on many things, as ever."
            service.answer = lambda call, answer=answer: answer
            read += [said("run_wave", "daily", *options) for options in (["--dry-run"], [], [])]
            rate(study.waves.get(number=day), 3 if day < 3 else 0)
            study.waves.filter(number__lt=4).update(frozen_at=now, closed_at=now)
            now += timedelta(days=1)
    read += [text(client, f"/studies/daily/week/?week=4&action={a}") for a in ("close", "unblind")]
    read += [text(client, "/studies/daily/week/"), said("wave_status", "daily")]
    study.waves.update(frozen_at=now, closed_at=now)
    read.append(analysis := said("analyze", "daily"))
    pages = ["", "week/", "panel/", "responses/", "compare/?model=a&prompt=p0"]
    links = re.findall(r'"/studies/daily/(alarm/[^"]+)', client.get("/studies/daily/").text)
    assert len(links) >= 2  # of the answers, and of people
    read += [text(client, f"/studies/daily/{page}") for page in [*pages, *map(unescape, links)]]
    read += [text(client, "/studies/"), said("report", "daily", "--out", tmp_path / "report")]
    read.append(said("export_supplement", "daily", "--out", tmp_path / "supplement"))
    read.append(said("verify_supplement", tmp_path / "supplement"))
    prose = [path.read_text() for path in tmp_path.glob("supplement/*.md")]
    assert prose
    read += [*prose, re.sub(r"<[^>]*>", " ", (tmp_path / "report/report.html").read_text())]

    assert "on 2097-01-09" in analysis and "points a day" in analysis
    assert alerts[0].startswith("Driftline alarm in daily, 2097-01-09")
    assert [found[0] for each in (*read, *alerts) for found in WEEK.finditer(each)] == []
