from datetime import UTC, date, datetime, timedelta
from importlib import import_module
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest
from django.apps import apps
from django.db import connection

from evaluation.design.schema import Design
from evaluation.models import Study
from evaluation.studies.loading import load_study
from evaluation.studies.study_file import StudyPlan
from evaluation.waves.scheduling import plan_due_wave
from tests.support.factories import study_of

pytestmark = pytest.mark.django_db
MODEL = {"name": "a", "provider": "openai", "model": "a", "base_url": "http://127.0.0.1:9/v1"}
MONDAY = datetime(2027, 1, 4, 12, tzinfo=UTC)


def collect(study, now):
    """The number of the wave that a run at that time collects, if any."""
    due = plan_due_wave(study, now.astimezone(UTC))
    if due.deadline is None:
        return None
    assert due.deadline - now >= timedelta(hours=1) and not due.wave.week_forced
    due.wave.responses.update(status="done", text="Yes.")
    return due.wave.number


def reloaded(study, reason="", **schedule):
    design = Design.model_validate(study.settings | {"schedule": schedule, "analysis": {}})
    prompts = list(study.prompts.all())
    for prompt in prompts:
        prompt.pk = None
    return load_study(StudyPlan(study.name, design, prompts, study.rubrics, [], True), reason)


@pytest.mark.parametrize("cadence", [1, 7])
@pytest.mark.parametrize("change", [date(2027, 3, 28), date(2027, 10, 31)])
def test_summer_time_neither_skips_nor_repeats_a_wave(cadence, change):
    study = study_of(MODEL, prompts=1, schedule={"cadence_days": cadence})
    first = datetime(change.year, change.month, change.day, 0, 30, tzinfo=ZoneInfo("Europe/London"))
    runs = [first + timedelta(days=cadence * step) for step in range(-1, 4)]
    assert [collect(study, now) for now in runs] == [1, 2, 3, 4, 5]
    assert collect(study, runs[-1] + timedelta(days=2 * cadence)) == 7


def test_hourly_runs_collect_one_wave_a_day():
    study = study_of(MODEL, prompts=1, schedule={"cadence_days": 1})
    found = [collect(study, MONDAY + timedelta(hours=hours)) for hours in range(54)]
    assert [week for week in found if week] == [1, 2, 3]


@pytest.mark.parametrize("start", [{}, {"start_date": "2027-01-04"}])
def test_an_amended_cadence_goes_on_from_the_last_wave(start):
    study = study_of(MODEL, prompts=1, schedule=start)

    def on(*days):
        return [collect(study, MONDAY + timedelta(days=day)) for day in days]

    assert on(0, 7) == [1, 2]
    study = reloaded(study, "Faster", cadence_days=1, **start)
    assert on(7, 10, 11, 13) == [None, 3, 4, 6]
    study = reloaded(study, "Slower", **start)
    assert on(13, 14, 20, 21) == [None, 7, None, 8]
    days = {week: (p.first_day.day, p.last_day.day) for week, p in study.wave_names.periods.items()}
    assert days == {
        1: (4, 10),
        2: (11, 13),
        3: (14, 14),
        4: (15, 15),
        6: (17, 17),
        7: (18, 24),
        8: (25, 31),
    }
    study = reloaded(study, "A pause", start_date="2027-03-01")
    assert on(28, 56, 63) == [None, 9, 10]


@pytest.mark.parametrize(("cadence", "waves"), [(1, 365), (7, 52), (30, 12), (366, 2)])
def test_the_default_budget_lasts_a_year(cadence, waves):
    settings = {"schedule": {"cadence_days": cadence}}
    assert Design.model_validate(settings).analysis.planned_waves == waves
    settings["analysis"] = {"planned_waves": 9}
    assert Design.model_validate(settings).analysis.planned_waves == 9


def test_a_daily_study_of_0_1_keeps_its_budget_and_gets_its_dates():
    study = study_of(MODEL, prompts=1, schedule={"cadence_days": 1}, analysis={"planned_waves": 52})
    assert [collect(study, MONDAY + timedelta(days=day)) for day in (0, 2)] == [1, 3]
    study.waves.update(first_day=None, last_day=None)
    study.waves.create(number=2, imported=True)
    migration = import_module("evaluation.migrations.0005_date_earlier_waves")
    migration.date_waves(apps, SimpleNamespace(connection=connection))
    assert Study.objects.get().wave_names.periods == {
        1: (date(2027, 1, 4), date(2027, 1, 4)),
        3: (date(2027, 1, 6), date(2027, 1, 6)),
    }
    assert reloaded(study, cadence_days=1).design.analysis.planned_waves == 52
