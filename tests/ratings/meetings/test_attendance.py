"""Who gets into a meeting, and how a lead finds it again."""

import pytest

from evaluation.models import Study
from ratings.access import invite_lead, invite_rater
from ratings.meetings.agenda import end_meeting
from ratings.meetings.opening import open_meeting
from tests.support.factories import command, make_study

pytestmark = pytest.mark.postgres_too


def test_a_lead_of_another_study_finds_no_meeting(wave, signed_in):
    meeting = open_meeting(wave)
    outsider = signed_in(invite_lead("lead-2", studies=[make_study("other")]))
    insider = signed_in(invite_lead("lead-3", studies=[wave.study]))
    for page in ("", "state/", "minutes/", "minutes.txt", "study/", "review/"):
        assert outsider.get(meeting.path + page).status_code == 404
        assert insider.get(meeting.path + page, follow=True).status_code == 200
    adjourn = (f"{meeting.path}adjourn/", {"item": meeting.items.first().public_id})
    assert outsider.post(*adjourn).status_code == 404

    outsider.post(invite_rater(wave.study, "rater-1"))
    assert not outsider.get(f"{meeting.path}state/").json()["facilitating"]
    assert outsider.post(*adjourn).status_code == 403


def test_a_rater_attends_only_once_calibrated(wave, signed_in):
    meeting = open_meeting(wave)
    settings = wave.study.settings
    settings["rating"]["calibration_items"] = 2
    Study.objects.update(settings=settings)
    newcomer = signed_in(invite_rater(Study.objects.get(), "rater-4"))
    assert newcomer.get(meeting.path).status_code == 404
    command("waive_calibration", "secret-study", "--rater", "rater-4", "--reason", "An expert")
    assert newcomer.get(meeting.path).status_code == 200


def test_revoking_a_dissenter_reaches_the_facilitators_page(wave, lead, raters):
    path = open_meeting(wave).path
    item = lead.get(f"{path}state/").json()["item"]["id"]
    for rater, score in zip(raters, (3, 3, 5), strict=True):
        seen = rater.post(f"{path}propose/", {"item": item, "score": score}).json()
    assert "differ" in seen["item"]["obstacle"]
    command("revoke_rater", "secret-study", "rater-3")
    assert lead.get(f"{path}state/?since={seen['version']}").json()["item"]["obstacle"] == ""


def test_the_panel_page_leads_to_the_meeting_and_later_to_its_minutes(wave, lead):
    path, panel = open_meeting(wave).path, "/studies/secret-study/panel/"
    assert f'href="{path}"' in lead.get(panel).text
    end_meeting(wave)
    page = lead.get(panel).text
    assert f'href="{path}"' not in page
    assert f'href="{path}minutes/"' in page
