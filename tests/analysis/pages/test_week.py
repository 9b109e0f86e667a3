import io
import re
import zipfile
from html import unescape
from urllib.parse import urljoin

import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from analysis.models import Unblinding
from analysis.results import latest, refresh
from evaluation.models import Response, Wave
from ratings.access import invite_rater
from ratings.assignment.assigning import open_for_rating
from ratings.models import Meeting, Task, Waiver
from ratings.tasks.actions import decline
from tests.support.calibration import contrary, pilot_study, score_set
from tests.support.factories import command, make_rating, make_study, make_wave
from tests.support.fake_service import FakeService
from tests.support.pages import text

pytestmark = pytest.mark.django_db
WEEK = "/studies/weekly/week/"


@pytest.fixture
def study():
    """Week 1 is closed. Week 2 is open, and has SECRET in every answer."""
    study = make_study(
        rating={"bridge_items": 0, "raters_per_response": 2, "bootstrap_resamples": 100}
    )
    for number in (1, 2):
        invite_rater(study, f"rater-{number}")
    open_for_rating(make_wave(study, 1))
    rate(study, lambda task: task.response_id % 3)
    command("close_wave", "weekly")
    open_for_rating(make_wave(study, 2, "SECRET"))
    return study


def rate(study, score, **only):
    for task in Task.objects.filter(wave__study=study, state="open", **only):
        Task.objects.filter(pk=task.pk).update(shown_at=timezone.now())
        make_rating(task.response, task.rater.name, score(task))


def act(lead, action, **form):
    """The page that a form leads to. Refused or not, it comes by a redirect."""
    reply = lead.post(WEEK, {"action": action, "week": 2, **form}, follow=True)
    assert reply.status_code == 200
    assert [status for _, status in reply.redirect_chain][:1] == [302]
    return reply


def hidden_fields(reply):
    return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', reply.text))


def follow(lead, reply, label):
    """Click the first link with this label."""
    url = re.search(rf'<a [^>]*href="([^"]*)"[^>]*>{label}</a>', reply.text)[1]
    return lead.get(urljoin(WEEK, unescape(url)), follow=True)


def submit(lead, reply, **typed):
    return lead.post(WEEK, hidden_fields(reply) | typed, follow=True)


def behind(lead):
    return re.findall(r"(\S+) R\d+ Behind", text(lead, WEEK))


def test_an_open_waves_scores_are_nowhere_until_it_is_unblinded(lead, study, tmp_path):
    refresh(study)
    rate(study, lambda task: 5)
    assert not latest(study).stale
    assert '"week": 2' in command("analyze", "weekly", "--json")

    def shown():
        pages = ("", "responses/?q=SECRET&week=2", "compare/?model=model-a&prompt=p0&after=2")
        seen = [text(lead, f"/studies/weekly/{page}") for page in pages]
        table = lead.get("/studies/weekly/charts/means.csv").text
        download = lead.post("/studies/weekly/supplement/")
        return [
            "5.00" in seen[0],
            *("SECRET" in page for page in seen[1:]),
            ",2," in table,
            download.status_code == 200,
        ]

    assert not any(shown())
    assert "week 2 stay hidden" in text(lead)
    act(lead, "unblind")
    assert Unblinding.objects.get().lead.name == "lead-1"
    refresh(study)
    assert all(shown())
    archive = zipfile.ZipFile(io.BytesIO(lead.post("/studies/weekly/supplement/").getvalue()))
    assert (
        "before closing them: week 2 on"
        in archive.read("supplement/S6_reproduction_notes.md").decode()
    )


def test_a_week_stays_hidden_during_its_meeting(lead, study):
    rate(study, lambda task: 5 * (task.rater.number - 1))
    assert "Hold a meeting on the 12 divergent responses. Or" in text(lead, WEEK)
    assert act(lead, "meeting").request["PATH_INFO"] == Meeting.objects.get().path
    assert {row["week"] for row in refresh(study).document["observed_means"]} == {1}
    assert "Finish the meeting" in text(lead, WEEK)


def test_the_page_says_who_is_behind_and_a_lead_finishes_the_week_from_it(lead, study):
    rate(study, lambda task: task.response_id % 3, rater__name="rater-1")
    page = text(lead, WEEK)
    assert "rater-2 R02 Behind 0 of 12" in page
    assert "Rated12 of 24" in page
    assert "Still to rate" in act(lead, "close").text

    invited = act(lead, "invite", name="<b>rater-3")
    assert "/join/" in invited.text
    assert "<b>" not in invited.text
    assert "<b>" not in act(lead, "invite", name="<b>rater-3").text
    assert "Took" in act(lead, "reassign", name="rater-2", to="<b>rater-3").text
    assert not Task.objects.filter(rater__name="rater-2", state="open").exists()
    act(lead, "revoke", name="rater-2")
    assert study.raters.get(name="rater-2").revoked_at

    assert "none was given" in act(lead, "close", waive="unrated").text
    assert "no rater named" in act(lead, "revoke", name="nobody").text
    assert "NUL" in act(lead, "invite", name="a\0b").text
    assert "names no wave" in act(lead, "close", week="x").text
    assert lead.post(WEEK, {"action": "other"}).status_code == 404
    assert lead.get(WEEK, {"week": 9}).status_code == 404
    act(lead, "close", waive=["unrated", "alpha"], reason="Out of time")
    assert set(Waiver.objects.values_list("reason", flat=True)) == {"Out of time"}
    assert "Week 2 is closed." in text(lead, WEEK)


def test_a_rater_can_take_no_action(client, study):
    client.post(invite_rater(study, "rater-1"))
    assert client.post(WEEK, {"action": "unblind", "week": 2}).status_code == 403
    assert client.post("/studies/weekly/supplement/").status_code == 403
    assert client.post("/studies/weekly/report/").status_code == 403


@pytest.mark.slow
def test_the_report_downloads_unless_it_would_unblind(lead, study):
    assert "Close or unblind" in lead.post("/studies/weekly/report/", follow=True).text
    rate(study, lambda task: task.response_id % 3)
    command("close_wave", "weekly")
    reply = lead.post("/studies/weekly/report/")
    assert "weekly-report.zip" in reply["Content-Disposition"]
    assert "report/report.pdf" in zipfile.ZipFile(io.BytesIO(reply.getvalue())).namelist()


@pytest.mark.parametrize(("action", "mark"), [("close", "closed_at"), ("meeting", "frozen_at")])
def test_a_refused_form_comes_back_with_its_own_week(lead, study, action, mark):
    later = make_wave(study, 3)
    open_for_rating(later)
    for rater, score in (("rater-1", 0), ("rater-2", 5)):
        make_rating(later.responses.first(), rater, score)
    form = lead.get(WEEK, {"week": 3, "action": action})
    refused = submit(lead, form, reason="TEXT", waive="unrated")
    assert "with your own reason." in refused.text
    assert 'value="TEXT"' in refused.text
    assert "week 3" in re.search("<button.*</button>", refused.text)[0]

    submit(lead, refused, reason="Out of time", waive=["unrated", "alpha"])
    assert [wave.number for wave in study.waves.weekly() if getattr(wave, mark)] == [1, 3]
    assert set(Waiver.objects.values_list("wave__number", "reason")) == {(3, "Out of time")}


def test_a_link_is_shown_once_outlives_a_reload_and_is_not_stored(lead, study):
    posted = lead.post(WEEK, {"action": "invite", "name": "rater-3", "week": 2})
    stored = str([session.get_decoded() for session in Session.objects.all()])
    link = re.search(r"/join/\S+?/\S+?/", lead.get(posted.url).text)[0]
    assert not any(part in stored for part in link.strip("/").split("/"))
    assert "/join/" not in lead.get(posted.url).text

    refused = act(lead, "invite", name="Rater-3")
    assert "rater-3 is already rater R03" in refused.text
    assert "/join/" not in refused.text
    assert Client().get(link).status_code == 200

    assert "/join/" in submit(lead, follow(lead, refused, "Give rater-3 a new link")).text
    assert Client().get(link).status_code == 410


@pytest.mark.parametrize("leaving", ["reassign", "revoke"])
def test_after_a_dropout_only_those_who_trail_are_behind_and_it_can_be_undone(lead, study, leaving):
    for name in ("rater-3", "rater-4"):
        invite_rater(study, name)
    for name, done in (("rater-1", 4), ("rater-2", 4), ("rater-4", 1)):
        for task in Task.objects.filter(rater__name=name, state="open")[:done]:
            make_rating(task.response, name, 3)
    unrated = Task.objects.filter(rater__name="rater-4", state="open")
    form = lead.get(WEEK, {"week": 2, "action": leaving, "name": "rater-4"})
    assert unrated.exists()
    done = submit(lead, form)
    assert not unrated.exists()
    assert behind(lead) == ["rater-3"]

    submit(lead, follow(lead, done, "Undo"))
    assert unrated.exists()
    assert behind(lead) == ["rater-3", "rater-4"]


def test_a_declined_task_does_not_count_as_rated(lead, study):
    task = Task.objects.filter(state="open", rater__name="rater-1").first()
    decline(task.rater, task.public_id, "Not my language")
    rate(study, lambda task: 3)
    page = text(lead, WEEK)
    assert "Rated23 of 23" in page
    assert "11 of 12, cannot rate 1" in page
    assert "no task left, but 1 could not be rated" in text(lead, "/studies/weekly/panel/?week=2")


def test_a_failed_response_needs_no_waiver(lead, study, monkeypatch):
    monkeypatch.setattr("sys.argv", ["manage.py", "serve"])
    rate(study, lambda task: task.response_id % 3)
    command("close_wave", "weekly")
    wave = make_wave(study, 3)
    wave.responses.filter(pk=wave.responses.first().pk).update(status=Response.Status.FAILED)
    open_for_rating(wave)
    rate(study, lambda task: task.response_id % 3)
    page = lead.get(WEEK)
    assert "Week 3 lacks 1 response, and can close as it is." in page.text
    assert "<code>python manage.py run_wave weekly</code>" in page.text
    form = follow(lead, page, "Close week 3")
    assert 'name="waive"' not in form.text
    assert "Week 3 is closed." in submit(lead, form).text
    assert not Waiver.objects.exists()


def test_no_refusal_speaks_of_flags_or_commands(lead, study):
    refusals = [
        ("close", {}),
        ("close", {"waive": "unrated"}),
        ("close", {"waive": "unrated", "reason": "x" * 2001}),
        ("meeting", {}),
        ("meeting", {"reason": "Nothing differs"}),
        ("meeting", {"pilot": 4}),
        ("reassign", {"name": "rater-1", "to": "rater-1"}),
        ("reassign", {"name": "rater-1", "week": 1}),
        ("invite", {"name": " "}),
        ("invite", {"name": "rater-1"}),
        ("waive_calibration", {}),
    ]
    for action, form in refusals:
        said = re.search(r'(?s)role="alert">(.*?)</div>', act(lead, action, **form).text)[1]
        assert not re.search(r"--|`|<code>|NAME|TEXT", said), said
    assert not Wave.objects.get(number=2).frozen_at


def test_a_pilots_meeting_opens_from_the_page_and_links_back(lead):
    with FakeService() as service:
        _, raters = pilot_study(service, raters=2)
        command("run_pilot", "weekly")
    score_set(raters[0])
    score_set(raters[1], contrary)
    meeting = submit(lead, follow(lead, lead.get(WEEK), "Open a meeting on pilot 1"))
    assert meeting.request["PATH_INFO"] == Meeting.objects.get(wave__kind="pilot").path
    minutes = follow(lead, meeting, "Minutes")
    review = follow(lead, minutes, "Safety review")
    assert follow(lead, review, "Meeting").request["PATH_INFO"] == meeting.request["PATH_INFO"]
    assert follow(lead, review, "Minutes").request["PATH_INFO"] == minutes.request["PATH_INFO"]
    for week in (
        follow(lead, meeting, "Back to the study"),
        follow(lead, minutes, "Back to the study"),
        follow(lead, review, "Next step"),
    ):
        assert "Go to the meeting on pilot 1" in week.text
        assert "Minutes of the meeting on pilot 1" in week.text
