"""No verdict waits for the mixed models, or fails with them."""

import json

import pandas as pd
import pytest
from django.core.management import CommandError
from numpy.random import default_rng

from analysis.models import Alert
from analysis.pages.overview import Overview
from analysis.results import latest
from analysis.stats.simulation import Scenario, simulate_study
from analysis.stored.updating import alert_if_configured, store_analysis
from evaluation.models import Study
from tests.support.factories import command

pytestmark = [pytest.mark.django_db, pytest.mark.slow]


@pytest.fixture
def dropped(tmp_path):
    scenario = Scenario(prompts=12, models=2, weeks=4, bridge=0, event_week=3, drop=3)
    table = pd.DataFrame(simulate_study(default_rng(0), scenario).columns())
    for name in ("model", "prompt", "rater"):
        table[name] = f"{name}-" + table[name].astype(str)
    table.to_csv(tmp_path / "ratings.csv", index=False)
    command("import_ratings", "weekly", str(tmp_path / "ratings.csv"), "--simulated")
    return Study.objects.get()


def test_a_failing_fit_stops_no_alert_verdict_or_exit_code(dropped, monkeypatch):
    sent, sent_before_fit = [], []

    def fail(*args, **kwargs):
        sent_before_fit.append(len(sent))
        raise MemoryError

    monkeypatch.setattr("analysis.outcomes.build.fit_mixed_model", fail)
    for module in ("alerts.outbox", "stored.updating"):
        monkeypatch.setattr(f"analysis.{module}.configured_channels", lambda: {"mail": sent.append})
    assert store_analysis(dropped) == alert_if_configured(dropped) == []
    assert (len(sent), sent_before_fit) == (1, [])
    assert "model-1" in Overview(dropped).headline

    Alert.objects.all().delete()
    with pytest.raises(CommandError, match="model-1") as stop:
        command("analyze", "weekly", "--fail-on-alarm")
    assert (stop.value.returncode, sent_before_fit) == (3, [2])
    with pytest.raises(MemoryError):
        command("analyze", "weekly")


def test_the_fit_adds_to_the_verdicts_and_is_kept(dropped):
    assert "not fitted yet" in command("analyze", "weekly", "--no-fit")
    first = latest(dropped)
    assert (first.fitted, first.stale, Overview(dropped).awaits_analysis) == (False, False, True)
    whole = json.loads(command("analyze", "weekly", "--json"))
    assert whole["mixed_models"]["full"]
    assert whole["verdicts"] == first.document["verdicts"]
    command("analyze", "weekly", "--no-fit", "--quiet")
    assert latest(dropped).document == whole
