"""Alerts, against a real webhook and a real mail server on loopback."""

from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from django.core.management import CommandError

from analysis.alerts import outbox
from analysis.models import Alert
from ratings.access import invite_lead
from tests.support.factories import command
from tests.support.fake_service import FakeService, Reply, error
from tests.support.pages import text
from tests.support.rating_frames import simulated_ratings
from tests.support.site import free_port

pytestmark = pytest.mark.django_db
NAME = "<!channel> & 漢"


@pytest.fixture(autouse=True)
def dropped(tmp_path, monkeypatch):
    monkeypatch.setattr(outbox, "PAUSES_SECONDS", (0, 0))
    ratings = simulated_ratings(prompts=60, weeks=3, models=["a", "b", NAME], raters=8)
    ratings["score"] = ratings["score"].round().clip(2, 5).astype(int)
    ratings.loc[ratings.eval("week == 3") & (ratings["model"] == NAME), "score"] = 0
    ratings.to_csv(tmp_path / "r.csv", index=False)
    command("import_ratings", "weekly", tmp_path / "r.csv", "--simulated")


@pytest.fixture
def webhook(monkeypatch):
    with FakeService(lambda call: Reply("ok")) as service:
        monkeypatch.setenv("DRIFTLINE_ALERT_WEBHOOK", f"{service.base_url}/chat/completions?SECRET")
        yield service


def test_an_alarm_goes_once_to_each_channel(webhook, monkeypatch):
    class Inbox(list):
        async def handle_DATA(self, server, session, envelope):
            self.append(envelope)
            return "250 OK"

    server = Controller(inbox := Inbox(), hostname="127.0.0.1", port=free_port())
    monkeypatch.setenv("DRIFTLINE_SMTP_URL", f"smtp://127.0.0.1:{server.port}")
    monkeypatch.setenv("DRIFTLINE_ALERT_EMAIL", "a@example.org, b@example.org")
    command("analyze", "weekly")  # the mail server is down
    server.start()
    try:
        for _ in range(2):
            command("analyze", "weekly", "--quiet")
    finally:
        server.stop()
    (call,), (envelope,) = webhook.calls, inbox
    assert "&lt;!channel&gt; &amp; 漢 dropped" in call.body["text"]
    assert envelope.rcpt_tos == ["a@example.org", "b@example.org"]
    mail = message_from_bytes(envelope.content, policy=policy.default)
    assert mail["Subject"] == "Driftline alarm in weekly, week 3 (SIMULATED DATA)"
    assert f"{NAME} dropped" in mail.get_content()


@pytest.mark.slow
def test_a_failed_delivery_blocks_no_wave_is_shown_and_is_tried_again(webhook, client, capsys):
    webhook.script = [error(500, "SECRET")] * 4
    assert "is closed" in command("close_wave", "weekly", "--week=1", "--waive=alpha", "--reason=r")
    client.post(invite_lead("lead-1"))
    assert "An alert by webhook has not arrived: HTTP 500" in text(client)
    assert "SECRET" not in str(list(Alert.objects.values())) + capsys.readouterr().err
    command("close_wave", "weekly", "--week=1")
    assert len(webhook.calls) == 5
    assert Alert.objects.get().sent_at


def test_a_short_retry_after_is_waited_for_and_a_long_one_left_to_the_next_run(webhook):
    webhook.script = [error(429, headers={"Retry-After": wait}) for wait in (0.3, 3600)]
    command("analyze", "weekly", "--quiet")
    first, second = webhook.calls
    assert second.received_at - first.received_at >= 0.3
    assert Alert.objects.values_list("sent_at", "claimed_at", "error").get() == (
        None, None, "HTTP 429; it asks for a pause of 3,600 s"
    )  # fmt: skip


def test_fail_on_alarm_sets_the_exit_status():
    with pytest.raises(CommandError, match="1 alarm") as failure:
        command("analyze", "weekly", "--fail-on-alarm")
    assert failure.value.returncode == 3
    assert command("analyze", "weekly", "--fail-on-alarm", "--since=4", "--quiet") == ""
