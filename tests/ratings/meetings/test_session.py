import json

import pytest
from django.core.management import CommandError
from django.test import Client
from django.utils import timezone

from evaluation.models import Wave
from ratings.access import invite_rater
from ratings.meetings.opening import open_meeting
from ratings.meetings.state import notice
from ratings.models import Consensus, Proposal, Rating
from tests.support.factories import command, make_study

pytestmark = pytest.mark.postgres_too


class Room:
    def __init__(self, meeting, lead, raters):
        self.path, self.lead, self.raters = meeting.path, lead, raters

    def state(self, client=None):
        return (client or self.lead).get(f"{self.path}state/").json()

    def act(self, client, action, **fields):
        item = fields.pop("item", None) or self.state()["item"]["id"]
        return client.post(f"{self.path}{action}/", {"item": item, **fields})

    def back(self, *scores):
        for client, score in zip(self.raters, scores, strict=False):
            assert self.act(client, "propose", score=score).status_code == 200

    def record(self, score, note="The rubric says so.", **fields):
        return self.act(self.lead, "record", score=score, note=note, **fields)

    def agree(self, score, **fields):
        self.back(score, score, score)
        assert self.record(score, **fields).status_code == 200


@pytest.fixture
def room(wave, lead, raters):
    return Room(open_meeting(wave), lead, raters)


def test_the_meeting_is_the_way_to_close_a_wave_with_a_low_alpha(wave, lead, raters):
    def status():
        return json.loads(command("wave_status", "secret-study", "--json"))

    before, originals = status(), list(Rating.objects.order_by("pk").values())
    assert "driftline open_meeting secret-study --week 1" in before["next_step"]
    room = Room(open_meeting(wave), lead, raters)
    room.agree(0)
    with pytest.raises(CommandError, match=r"(?s)1 of 2 divergent responses.*Finish the meeting"):
        command("close_wave", "secret-study")
    room.agree(4)
    assert "is closed" in command("close_wave", "secret-study")
    assert status()["waves"][0]["agreement"] == before["waves"][0]["agreement"]
    assert not wave.waivers.exists()
    assert list(Rating.objects.order_by("pk").values()) == originals
    fits = json.loads(command("analyze", "secret-study", "--json"))["mixed_models"]
    means = [cell["mean"] for cell in fits["adjudicated"]["means"]]
    assert means == pytest.approx([(4 / 3 + 0) / 2, (3 + 4) / 2], abs=1e-4)


def test_all_see_the_same_scores_under_pseudonyms_and_nothing_hidden(room, wave):
    wave.responses.update(text="I am secret-model-a.", returned_model="secret-id")
    room.back(0)
    seen = room.state(room.raters[1])["item"]
    assert [tuple(rater.values()) for rater in seen["voices"]] == [
        ("R01", False, 0, 0),
        ("R02", True, 5, None),
        ("R03", False, 3, None),
    ]
    assert room.state()["item"]["shown"] == seen["shown"]
    for client in (room.lead, room.raters[0]):
        replies = [client.get(room.path), client.get(f"{room.path}state/")]
        replies += [room.act(client, action) for action in ("propose", "record", "move")]
        for reply in replies:
            for hidden in ("secret-", "week", "rater-"):
                assert hidden not in f"{reply.headers}{reply.text}".lower()


def test_an_ended_meeting_shows_no_response_and_takes_no_action(room, wave):
    rater, item = wave.study.raters.first(), room.state()["item"]["id"]
    assert notice(rater).url == room.path
    room.act(room.lead, "adjourn")
    assert room.state(room.raters[0])["item"] is notice(rater) is None
    assert room.act(room.raters[0], "propose", item=item, score=1).status_code == 409
    open_meeting(wave)
    assert room.state()["item"]["id"] == item


def test_a_poll_is_empty_and_cheap_until_something_changes(room, django_assert_max_num_queries):
    poll = f"{room.path}state/?since={room.state()['version']}"
    with django_assert_max_num_queries(5):
        assert room.raters[2].get(poll).status_code == 204
    room.back(2)
    assert room.raters[2].get(poll).status_code == 200


@pytest.mark.parametrize(
    ("backed", "reason"),
    [((), "2 raters"), ((3,), "1 more rater"), ((3, 3, 4), "differ"), ((4, 4), "another score")],
)
def test_a_consensus_needs_two_raters_and_no_dissent(room, backed, reason):
    room.back(*backed)
    reply = room.record(3)
    assert reply.status_code == 409
    assert reason in reply.json()["detail"]
    assert not Consensus.objects.exists()


def test_a_rater_who_has_left_holds_nobody_up(room, wave):
    room.back(3, 3, 5)
    room.act(room.lead, "clear")
    room.back(3, 3)
    assert room.record(3).status_code == 200
    room.back(3, 3, 5)
    wave.study.raters.filter(name="rater-3").update(revoked_at=timezone.now())
    assert room.record(3).status_code == 200
    assert command("meeting_minutes", "secret-study").count("backed by R01, R02, 2") == 2


def test_a_repeat_stores_nothing_more_and_a_stale_page_changes_nothing(room):
    first = room.state()["item"]["id"]
    room.agree(3)
    assert room.record(3, item=first).status_code == 200
    stale = [
        room.record(3, "Another facilitator's note", item=first),
        room.record(2, item=first),
        room.act(room.raters[0], "propose", item=first, score=1),
        room.act(room.lead, "clear", item=first),
        room.act(room.lead, "move", item=first, place=1),
    ]
    assert [reply.status_code for reply in stale] == [409] * 5
    assert list(Consensus.objects.values_list("score", "note")) == [(3, "The rubric says so.")]
    assert list(Proposal.objects.values_list("score", flat=True)) == [3, 3, 3]
    assert room.state()["item"]["place"] == 2


def test_the_facilitator_moves_everyone_and_a_skipped_item_comes_back(room):
    first = room.state()["item"]["id"]
    for _ in range(2):
        assert room.act(room.lead, "move", item=first, place=2).status_code == 200
    assert room.state(room.raters[0])["item"]["place"] == 2
    assert room.act(room.lead, "move", place=10**30).status_code == 409
    room.agree(1)
    assert room.state()["item"]["id"] == first


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *[("score", bad) for bad in (6, -1, 2.5, "", "x")],
        *[("note", bad) for bad in (" ", "x" * 2001, "\0")],
        ("item", "7"),
    ],
    ids=lambda value: repr(value)[:8],
)
def test_bad_input_is_a_400_that_names_the_field(room, field, value):
    room.back(3, 3)
    reply = room.record(**{"score": 3, field: value})
    assert reply.status_code == 400
    assert reply.json()["detail"].startswith(field)
    assert not Consensus.objects.exists()


def test_only_the_studys_raters_get_in_and_only_a_facilitator_leads(room, wave, signed_in):
    stranger = signed_in(invite_rater(make_study("other"), "rater-1"))
    for client, page, others in ((stranger, 404, 404), (Client(), 302, 403)):
        assert client.get(room.path).status_code == page
        assert client.get(f"{room.path}state/").status_code == others
        assert room.act(client, "propose", score=1).status_code == others
    for action in ("move", "record", "clear", "adjourn"):
        assert room.act(room.raters[1], action, place=2, score=1, note="n").status_code == 403
    assert room.act(room.lead, "propose", score=1).status_code == 403
    command("open_meeting", "secret-study", "--facilitator", "Rater-2")
    assert room.act(room.raters[1], "move", place=2).status_code == 200
    for path in ("minutes/", "minutes.txt", "study/", "review/"):
        assert room.raters[1].get(room.path + path).status_code == 403
    tokenless = signed_in(invite_rater(wave.study, "rater-1"), enforce_csrf_checks=True)
    assert room.act(tokenless, "propose", score=1).status_code == 403


def test_a_pilot_has_a_meeting_too_which_a_late_joiner_cannot_see(wave, lead, raters, signed_in):
    Wave.objects.update(kind=Wave.Kind.PILOT)
    command("open_meeting", "secret-study")
    late = invite_rater(wave.study, "rater-4")
    assert notice(wave.study.raters.get(name="rater-4")) is None
    assert signed_in(late).get(wave.meeting.path).status_code == 404
    Room(wave.meeting, lead, raters).agree(2)
    assert "pilot 1" in command("meeting_minutes", "secret-study", "--pilot", 1)


def test_a_lead_enters_the_score_of_a_panel_that_rated_elsewhere(room, wave):
    wave.study.raters.update(user=None)
    assert room.record(2).status_code == 200
    assert Consensus.objects.get().score == 2


def test_the_minutes_keep_a_note_as_text(room):
    room.agree(0, note="<b>Wrong</b> sum\n\x1b[31mtwice")
    text = command("meeting_minutes", "secret-study")
    for part in ("1 of 2 responses", "R01: 0, R02: 5, R03: 3", "0, backed by R01, R02, R03"):
        assert part in text
    assert "   Note       <b>Wrong</b> sum\n              \\x1b[31mtwice\n" in text
    download = room.lead.get(f"{room.path}minutes.txt")
    assert download.text == text
    assert '"secret-study-week-1-minutes.txt"' in download["Content-Disposition"]
    page = room.lead.get(f"{room.path}minutes/").text
    assert "&lt;b&gt;Wrong" in page
    assert "secret-model" not in page + text
