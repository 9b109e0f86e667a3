import io
import zipfile

import pytest
from django.utils import timezone

from analysis.models import Unblinding
from analysis.results import latest, refresh
from ratings.access import invite_rater
from ratings.assignment.assigning import open_for_rating
from ratings.models import Meeting, Task, Waiver
from tests.support.factories import command, make_rating, make_study, make_wave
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


def act(lead, action, status=302, **form):
    reply = lead.post(WEEK, {"action": action, "week": 2, **form})
    assert reply.status_code == status, reply.text
    return reply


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
    assert "Open a meeting, to agree" in text(lead, WEEK)
    assert act(lead, "meeting")["Location"] == Meeting.objects.get().path
    assert {row["week"] for row in refresh(study).document["observed_means"]} == {1}
    assert "Finish the meeting" in text(lead, WEEK)


def test_the_page_says_who_is_behind_and_a_lead_finishes_the_week_from_it(lead, study):
    rate(study, lambda task: task.response_id % 3, rater__name="rater-1")
    page = text(lead, WEEK)
    assert "rater-2 R02 Behind 0 of 12" in page
    assert "Rated12 of 24" in page
    assert "Still to rate" in act(lead, "close", 400).text

    invited = act(lead, "invite", 200, name="<b>rater-3")
    assert "/join/" in invited.text
    assert "<b>" not in invited.text
    act(lead, "reassign", name="rater-2", to="<b>rater-3")
    assert "Took" in text(lead, WEEK)
    assert not Task.objects.filter(rater__name="rater-2", state="open").exists()
    act(lead, "revoke", name="rater-2")
    assert study.raters.get(name="rater-2").revoked_at

    assert "Give one" in act(lead, "close", 400, waive="unrated").text
    assert "no rater named" in act(lead, "revoke", 400, name="nobody").text
    act(lead, "invite", 400, name="a\0b")
    act(lead, "close", 400, week="x")
    act(lead, "other", 404)
    act(lead, "close", waive=["unrated", "alpha"], reason="Out of time")
    assert set(Waiver.objects.values_list("reason", flat=True)) == {"Out of time"}
    assert "Week 2 is closed." in text(lead, WEEK)


def test_a_rater_can_take_no_action(client, study):
    client.post(invite_rater(study, "rater-1"))
    assert client.post(WEEK, {"action": "unblind", "week": 2}).status_code == 403
    assert client.post("/studies/weekly/supplement/").status_code == 403
