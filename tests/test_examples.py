"""The support bot in examples/, run as its README says."""

import runpy
import shutil
from pathlib import Path

import pytest
from django.core.management import CommandError

from analysis.supplement.verify import verify_supplement
from evaluation.models import AutomaticScore
from ratings.access.invitations import invite_lead
from tests.support.applications import FUNCTION, endpoint
from tests.support.factories import command
from tests.support.fake_service import FakeService, completion
from tests.support.pages import text

pytestmark = [pytest.mark.django_db, pytest.mark.slow]
EXAMPLE = Path(__file__).resolve().parents[1] / "examples/support-bot"
# 14 of the 20 conversations that need a tool ask where an order is.
FELL = "share of answers that call the right tool fell from 100.0% to 30.0%"


def edit(file, old, new):
    held = file.read_text("utf-8")
    assert old in held
    file.write_text(held.replace(old, new), "utf-8")


def serving(file):
    answer = runpy.run_path(file)["answer"]

    def reply(call):
        said = answer(call.body["messages"])
        return completion(said) if isinstance(said, str) else completion(**said)

    return reply


@pytest.mark.parametrize("provider", ["openai", "http", "python"])
def test_the_wrong_tool_in_wave_3_gets_one_alert(provider, tmp_path, monkeypatch, client):
    alerts = []
    for module in ("alerts.outbox", "stored.updating"):
        monkeypatch.setattr(
            f"analysis.{module}.configured_channels", lambda: {"webhook": alerts.append}
        )
    folder = shutil.copytree(EXAMPLE, tmp_path / "bot")
    with FakeService(serving(folder / "bot.py")) as service:
        entries = {
            "openai": f'provider = "openai"\nmodel = "bot"\nbase_url = "{service.base_url}"\n',
            "http": endpoint(service, '{ messages = "{messages}" }', "choices[0].message"),
            "python": FUNCTION,
        }
        edit(folder / "study.toml", FUNCTION, entries[provider])
        command("load_study", folder / "study.toml")
        command("run_wave", "support-bot")
        assert "0 of 30 answers at" in command("run_wave", "support-bot", "--week", 2)
        assert set(AutomaticScore.objects.values_list("value", flat=True)) == {1, None}
        assert alerts == []

        edit(folder / "bot.py", "RELEASE = 1", "RELEASE = 2")
        service.answer = serving(folder / "bot.py")
        assert "14 of 30 answers at" in command("run_wave", "support-bot", "--week", 3)
    assert len(service.calls) == (0 if provider == "python" else 90)
    with pytest.raises(CommandError, match=f"1 alarm.*{FELL}"):
        command("analyze", "support-bot", "--fail-on-alarm")
    (alert,) = alerts
    assert "got worse in week 3" in str(alert)
    assert FELL in str(alert)
    assert "SIMULATED DATA" in str(alert)

    if provider == "python":  # the rest does not depend on the provider
        client.post(invite_lead("lead"))
        page = text(client, "/studies/support-bot/alarm/?model=simulated-bot&week=3")
        assert "14 of 30 answers differ" in page
        command("export_supplement", "support-bot", "--out", out := tmp_path / "supplement")
        assert verify_supplement(out).differences == []
        edit(out / "responses.csv", "[tool call] lookup_order", "[tool call] other")
        found = " ".join(verify_supplement(out).differences)
        assert "right_tool is 1, and the response gives 0" in found
        edit(folder / "study.toml", "simulated = true", "")
        command("load_study", folder / "study.toml")
        assert "(simulated data)" in command("wave_status", "support-bot")
