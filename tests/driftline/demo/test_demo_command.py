"""The demo on a small bank and without models. The journey runs it at full size."""

import re
from types import SimpleNamespace

import pytest

from analysis.results import latest
from driftline.demo import automatic, change, simulated
from driftline.management.commands import demo
from evaluation.models import Study
from evaluation.providers import ModelUnavailable
from evaluation.starter import starter_prompts
from tests.support.factories import command

pytestmark = pytest.mark.django_db


def test_without_models_it_gives_a_simulated_study_and_links_that_work(monkeypatch, client):
    def unavailable(spec, pinned):
        raise ModelUnavailable("Cannot download it.")

    monkeypatch.setattr(change, "open_provider", unavailable)
    nothing = SimpleNamespace(models=[], collected=0)
    monkeypatch.setattr(demo, "run_real_wave", lambda: (None, nothing))
    monkeypatch.setattr(simulated, "starter_prompts", lambda: list(starter_prompts())[::10])
    monkeypatch.setattr(simulated, "WEEKS", 2)
    monkeypatch.setattr(automatic, "PROMPTS", 6)

    said = command("demo", "--no-serve")
    assert "no real change is shown" in said and "ALARM" not in said
    assert "simulated answers instead" in said
    document = latest(Study.objects.get(name=simulated.NAME)).document
    assert document["simulated"] is True
    assert {(row["model"], row["week"]) for row in document["observed_means"]} == {
        (model, week) for model in "ABC" for week in (1, 2)
    }
    links = dict(re.findall(r"^(Lead|Rater): +http://[^/]+(\S+)", said, re.MULTILINE))
    assert client.post(links["Rater"]).url == "/rate/"
    client.logout()
    assert simulated.NAME in client.post(links["Lead"], follow=True).text
