"""Time and pay, against sums done by hand."""

import csv

import pytest
from django.core.management import CommandError

from ratings.models import Comparison, Pair, PairTask, Rating
from ratings.work.forecast import forecast_text
from tests.support.factories import command, make_rating, make_study, make_wave, study_of

pytestmark = pytest.mark.django_db


def test_each_raters_tasks_minutes_and_pay(tmp_path):
    study, out = make_study(), tmp_path / "work.csv"
    wave = make_wave(study)
    answers = list(wave.responses.all())
    for response, seconds in zip(answers, (30, 90, 7200, None), strict=False):
        rating = make_rating(response, "=Ann", 3)
        Rating.objects.filter(pk=rating.pk).update(seconds=seconds)
    make_rating(answers[0], "=Ann", 4)  # a revision is no second task
    make_rating(answers[0], "Bo", 4)
    sides = {"base_wave": wave, "candidate_wave": wave, "base_model": answers[0].model}
    comparison = Comparison.objects.create(
        study=study, margin=0.2, seed=0, candidate_model=answers[-1].model, **sides
    )
    pair = Pair.objects.create(
        comparison=comparison, place=1, base=answers[0], candidate=answers[-1], candidate_left=True
    )
    task = PairTask.objects.create(pair=pair, rater=rating.task.rater, state="rated", revision=1)
    task.ratings.create(revision=1, preference=1, seconds=60)

    said = command("export_work", study.name, "--out", out, "--hourly-rate", "10")

    columns = ("name", "tasks", "pairs", "untimed_tasks", "minutes", "pay")
    rows = [[row[key] for key in columns] for row in csv.DictReader(out.read_text().splitlines())]
    assert rows == [["'=Ann", "5", "1", "1", "13.0", "2.17"], ["Bo", "1", "0", "1", "0.0", "0.00"]]
    assert "No time is known for 2 tasks" in said
    with pytest.raises(CommandError, match="above 0"):
        command("export_work", study.name, "--out", out, "--hourly-rate", "nan")


def test_a_dry_run_gives_hours_and_cost():
    model = {"name": "a", "provider": "openai", "model": "m"}
    recruiting = {"hourly_rate": 12, "consent": "Yes?", "batch_size": 40}
    study = study_of(model, prompts=30, recruiting=recruiting)
    assert "90 ratings: 1.5 hours, or 18.00 in pay" in command("run_wave", study.name, "--dry-run")
    make_wave(study)
    assert "180 ratings: 3.0 hours" in forecast_text(study, 2)  # with 30 bridge items
    assert "at least 3 participants" in forecast_text(study, 2)
