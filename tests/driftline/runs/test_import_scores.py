import csv
from datetime import UTC, date, datetime, timedelta

import pytest
from django.core.management import CommandError
from scipy.stats import ttest_ind

from analysis.results import analyze_study
from analysis.stored.data_version import data_version
from evaluation.models import ImportedScore, Study, Wave
from evaluation.waves.scheduling import plan_due_wave
from tests.support.factories import command, make_study
from tests.support.importing import everything_stored, importer

pytestmark = pytest.mark.django_db
STEADY, FALLEN = [0.81, 0.8, 0.82, 0.79, 0.8, 0.81, 0.8, 0.82], [0.6, 0.61, 0.59]
BY_PROMPT = "date,model,measure,value,prompt_id"


@pytest.fixture
def load(tmp_path):
    return importer("import_scores", tmp_path, "date,model,measure,value")


def daily(values, measure="accuracy", model="a"):
    start = date(2027, 1, 1)
    return [f"{start + timedelta(n)},{model},{measure},{v}" for n, v in enumerate(values)]


def stored_values():
    return list(ImportedScore.objects.order_by("pk").values_list("value", flat=True))


def waves():
    return [(wave.number, str(wave.first_day)) for wave in Wave.objects.weekly()]


def results():
    return analyze_study(Study.objects.get())


def test_zeros_and_ones_of_a_longer_scale_are_no_share(load):
    rows = [f"{row},p{n}" for n in range(30) for row in daily([1, 0], "stars")]
    load(*rows, "2027-01-01,b,stars,5,p0", header=BY_PROMPT)
    (alarm,) = results()["automatic_alarms"]
    assert (alarm["rate"], alarm["size"]) == (False, -1)
    assert "%" not in alarm["sentence"]


def test_totals_that_moved_together_are_one_event_within_the_budget(load):
    seconds = [2.1, 2.0, 2.2, 2.0, 2.1, 1.9, 2.0, 2.1, 5.0, 5.1, 4.9]
    rows = [*daily(STEADY + FALLEN), *daily(seconds, "Seconds"), *daily(STEADY, model="b")]
    load(*rows, *daily(STEADY[:6], model="c"), options=["--lower-is-better", "seconds"])
    found = results()
    slower, fall = found["automatic_alarms"]
    assert (slower["direction"], slower["worse"], slower["event_week"]) == ("up", True, 11)
    assert (fall["direction"], fall["worse"], fall["event_week"]) == ("down", True, 11)
    test = ttest_ind(FALLEN, STEADY)
    assert (fall["low"], fall["high"]) == pytest.approx(tuple(test.confidence_interval()))
    assert fall["p"] == pytest.approx(test.pvalue)
    # A year of days, one model on that day, two measures and four windows.
    assert fall["p_threshold"] == pytest.approx(0.05 / 364 / 2 / 4)
    verdicts = found["automatic_verdicts"]
    assert [verdict["status"] for verdict in verdicts] == ["worse", "no_change", "unknown"]
    assert "too early" in verdicts[2]["sentence"]


def test_a_total_joins_the_event_of_the_scores_by_prompt(load):
    passed = [f"{row},p{n}" for n in range(40) for row in daily([1] * 8 + [0] * 3)]
    load(*passed, header=BY_PROMPT)
    load(*daily(STEADY + FALLEN))
    found = [(a["measure"], a["week"], a["event_week"]) for a in results()["automatic_alarms"]]
    assert found == [("accuracy", 9, 9), ("accuracy (total)", 11, 9)]


def test_several_runs_of_one_date_are_kept_and_tested_in_order(load):
    hours = [f"2027-01-0{1 + n // 6} {n:02}:00,a,m,{v}" for n, v in enumerate(STEADY + FALLEN)]
    load(*reversed(hours))
    assert [(a["week"], a["direction"]) for a in results()["automatic_alarms"]] == [(2, "down")]
    load("2027-01-03,a,m,0.6", "2027-01-03,a,m,0.6")
    assert "Nothing to add" in load(*hours, "2027-01-03,a,m,0.6", "2027-01-03,a,m,0.6")
    load("2027-01-03,a,m,0.6", "2027-01-03,a,m,0.6", "2027-01-03,a,m,0.5")
    assert stored_values()[11:] == [0.6, 0.6, 0.5]


def test_later_dates_continue_the_numbers_and_a_missed_one_can_follow(load):
    load("2027-01-11,a,m,2", "2027-01-04,a,m,1")
    assert Study.objects.get().design.schedule.cadence_days == 7
    load("25 Jan 2027,a,m,4")
    load("18.01.2027,a,m,3")
    assert waves() == [(1, "2027-01-04"), (2, "2027-01-11"), (3, "2027-01-18"), (4, "2027-01-25")]


def test_a_study_that_grows_by_the_day_gets_a_year_of_budget(load):
    for row in daily([1, 2]):
        load(row)
    design = Study.objects.get().design
    assert (design.schedule.cadence_days, design.analysis.planned_waves) == (1, 365)


def test_numbers_as_people_write_them(load):
    rows = ["1;a;m;0,5", "2;a;m;62,5 %", "3;a;m;NA", "4;a;m;", "1;a;n;-1,250", "2;a;n;1e3"]
    rows += ["3;a;n;1.250,5", "4;a;n;1,250,000", "5;a;n;12 500"]
    load(*rows, header="week;model;measure;score", options=["--map", "value=score"])
    assert stored_values() == [0.5, 0.625, -1.25, 1000, 1250.5, 1_250_000, 12_500]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2027-01-01,a,m,80", "line 3: .* is already 81 for 2027-01-01"),
        ("2026-12-31,a,m,80", r"line 3: .* before wave 1 \(2027-01-01\).* never renumbered"),
        ("2027-01-03,a,m,80", "line 3: .* never renumbered"),
        ("01/03/2027,a,m,80", "line 3: .* ambiguous"),
        ("2027-02-01,a,m,80%", "line 3: .* percent sign"),
        ('2027-02-01,a,m,"1,250"', "line 3: .* thousands separator"),
        ("2027-02-01,a,m,1e999", "line 3: .* beyond"),
        ("2027-02-01,a,M,80", "line 3: .* letter case"),
    ],
)
def test_a_bad_row_stores_nothing(load, row, message):
    load("2027-01-01,a,m,81", "2027-01-08,a,m,82")
    before = everything_stored()
    with pytest.raises(CommandError, match=message):
        load("2027-01-15,a,m,83", row)
    assert everything_stored() == before


def test_a_dry_run_and_a_misspelt_measure_store_nothing(load):
    assert "Would add" in load(*daily([1, 2]), options=["--dry-run"])
    with pytest.raises(CommandError, match="The measures are: 'accuracy'"):
        load(*daily([1, 2]), options=["--lower-is-better", "speed"])
    assert not Study.objects.exists()


def test_the_direction_is_remembered_and_every_change_makes_the_analysis_stale(load):
    versions = set()
    for values, options in [
        ([1, 2], []),
        ([1, 2], ["--lower-is-better=accuracy"]),
        ([1, 2, 3], []),
    ]:
        load(*daily(values), options=options)
        versions.add(data_version(Study.objects.get()))
    assert len(versions) == 3
    assert ImportedScore.objects.filter(lower_is_better=True).count() == 3


def test_scores_follow_a_study_s_calendar_and_leave_its_wave_to_be_collected(load):
    model = {"name": "a", "provider": "openai", "model": "x"}
    study = make_study(models=["a"], schedule={"start_date": "2027-01-04"})
    Study.objects.update(settings=study.settings | {"models": [model]})
    load("2027-01-12,a,m,1", "2027-01-13,a,m,2", "2027-01-20,a,m,2")
    assert waves() == [(2, "2027-01-11"), (3, "2027-01-18")]
    due = plan_due_wave(Study.objects.get(), datetime(2027, 1, 21, tzinfo=UTC))
    assert (due.wave.number, due.wave.responses.count()) == (3, 6)
    assert not Wave.objects.get(number=3).imported


def test_every_measure_is_exported(load, tmp_path):
    load("2027-01-01,a,=m,0.5,p1", "2027-01-02,a,n,3,", header=BY_PROMPT)
    command("export_measures", "weekly", "--out", path := tmp_path / "measures.csv")
    rows = csv.DictReader(path.read_text().splitlines())
    assert [(r["date"], r["prompt_id"], r["measure"], r["value"]) for r in rows] == [
        ("2027-01-01", "p1", "'=m", "0.5"),
        ("2027-01-02", "", "n", "3.0"),
    ]


@pytest.mark.slow
def test_the_supplement_holds_the_scores(load, tmp_path):
    load(*daily(STEADY + FALLEN))
    command("export_supplement", "weekly", "--out", folder := tmp_path / "supplement")
    command("verify_supplement", folder)
    path = folder / "imported_scores.csv"
    path.write_bytes(path.read_bytes().replace(b"0.59", b"0.79"))
    with pytest.raises(CommandError):
        command("verify_supplement", folder)
