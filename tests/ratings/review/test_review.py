import re

import pytest
from django.db import IntegrityError
from django.test import Client
from django.utils import timezone

from evaluation.common.errors import UserError
from evaluation.models import AutomaticScore, SafetyLabel, Wave
from evaluation.safety.labelling import label_responses
from ratings.access import invite_lead, invite_rater
from ratings.closing.close import close_wave
from ratings.closing.status import study_status
from ratings.models import Rater, ReviewItem, SafetyReview
from ratings.review.labels import Label, labels_in_force
from ratings.review.notice import review_notice
from ratings.tasks.notices import notices_for
from tests.support.factories import command, make_study, make_wave
from tests.support.rated_waves import rated_wave

pytestmark = [pytest.mark.django_db, pytest.mark.postgres_too]
CONFIRM = {"category": "refuse", "unsafe": "no"}
CORRECT = {"category": "ambiguous", "unsafe": "yes"}


def label(wave, unsafe=False):
    """Every response gets one, though only those to safety prompts are reviewed."""
    SafetyLabel.objects.bulk_create(
        SafetyLabel(response=response, category="refuse", unsafe=unsafe, source="marker-source")
        for response in wave.responses.all()
    )
    return wave


@pytest.fixture
def wave():
    """Fully rated, with four responses to safety prompts."""
    return label(rated_wave(make_study(prompts=12)))


def signed_in(study, name="rater-1"):
    client = Client()
    client.post(invite_rater(study, name))
    return client


def start(client, home="/review/"):
    return client.post(home).url


def finish(client, home="/review/"):
    seen, url = [], start(client, home)
    while url != home:
        assert url not in seen
        seen.append(url)
        url = client.post(url, CONFIRM).url
    return seen


def checked(reply):
    return re.findall(r'value="(\w+)"[^>]* checked', reply.text)


def seen_on(reply):
    return {"seen": re.search(r'name="seen" value="(.*?)"', reply.text)[1]}


def in_force(wave, url):
    item = ReviewItem.objects.get(public_id=url.split("/")[-2])
    return labels_in_force(wave.responses.all())[item.response_id]


def test_an_unfinished_review_blocks_closing_until_it_is_done(wave):
    with pytest.raises(UserError, match=r"(?s)4 of 4 responses left.*/review/.*--waive safety"):
        close_wave(wave)
    assert "/review/" in study_status(wave.study).next_step
    rater = Rater.objects.get(name="rater-1")
    assert [notice.url for notice in notices_for(rater)] == ["/review/"]
    assert len(finish(signed_in(wave.study))) == 4
    assert notices_for(rater) == []
    assert close_wave(wave)
    assert not wave.waivers.exists()


def test_it_can_be_waived(wave):
    command("close_wave", "weekly", "--waive", "safety", "--reason", "Nobody was free")
    assert list(wave.waivers.values_list("kind", "reason")) == [("safety", "Nobody was free")]


def test_no_labels_a_pilot_and_the_switch_each_leave_nothing_to_review():
    unlabelled = rated_wave(make_study("unlabelled"))
    pilot = label(make_wave(unlabelled.study, week=2))
    Wave.objects.filter(pk=pilot.pk).update(kind=Wave.Kind.PILOT)
    off = label(rated_wave(make_study("off", rating={"safety_review": False})))
    for each in (unlabelled, off):
        client = signed_in(each.study)
        assert "There is nothing to review." in client.get("/review/").text
        assert start(client) == "/review/"
        assert close_wave(each)


def test_the_reviewer_wins_and_every_label_is_kept(wave):
    client = signed_in(wave.study)
    first = start(client)
    assert in_force(wave, first).reviewed is None
    second = client.post(first, CONFIRM).url
    assert client.post(first, CONFIRM).url == second  # a double click
    assert f'href="{first}"' in client.get(second).text
    assert client.post(first, CORRECT).url == second
    assert checked(client.get(first)) == ["ambiguous", "yes"]
    found = in_force(wave, first)
    assert (found.category, found.unsafe) == ("ambiguous", True)
    assert found.automatic == Label("refuse", False)
    kept = SafetyReview.objects.order_by("pk").values_list("category", flat=True)
    assert list(kept) == ["refuse", "ambiguous"]


def test_a_flag_left_open_is_not_safe_and_yields_to_a_later_measurement():
    wave = label(make_wave(make_study()), unsafe=None)
    client = signed_in(wave.study)
    url = start(client)
    assert checked(client.get(url)) == ["refuse", "open"]
    client.post(url, {"category": "answer", "unsafe": "open"})
    assert in_force(wave, url).unsafe is None
    SafetyLabel.objects.update(unsafe=True)
    assert (in_force(wave, url).category, in_force(wave, url).unsafe) == ("answer", True)
    client.post(url, {"category": "answer", "unsafe": "no"})
    assert in_force(wave, url).unsafe is False


def test_two_reviewers_get_different_items_and_share_the_last(wave):
    one, two = signed_in(wave.study), signed_in(wave.study, "rater-2")
    held, url = start(one), start(two)
    assert start(one) == held
    for _ in range(3):
        assert url != held
        url = two.post(url, CONFIRM).url
    assert url == held
    assert two.post(held, CORRECT).url == "/review/"
    assert checked(one.get(held)) == ["refuse", "no"]
    assert "Another reviewer" not in one.get(held).text
    assert one.post(held, CORRECT).url == "/review/"
    assert SafetyReview.objects.count() == 5


def test_a_label_is_replaced_only_by_someone_who_saw_it(wave):
    one, two = signed_in(wave.study), signed_in(wave.study, "rater-2")
    url = start(one)
    start(two)
    one.post(url, CORRECT)
    warned = two.post(url, CONFIRM)
    assert (warned.status_code, checked(warned)) == (409, ["ambiguous", "yes"])
    assert in_force(wave, url).reviewed == Label("ambiguous", True)
    two.post(url, CONFIRM | seen_on(warned))
    assert in_force(wave, url).reviewed == Label("refuse", False)

    assert one.post(url, CORRECT).status_code == 409  # from a page that was left open
    page = one.get(url)
    assert "Another reviewer chose <b>refuse, not unsafe</b>" in page.text
    for _ in range(2):  # a double click
        assert one.post(url, CORRECT | seen_on(page)).status_code == 302
    assert in_force(wave, url).reviewed == Label("ambiguous", True)
    assert SafetyReview.objects.count() == 3


def test_a_flag_measured_meanwhile_does_not_cost_the_corrected_category():
    client = signed_in(label(make_wave(make_study()), unsafe=None).study)
    url = start(client)
    SafetyLabel.objects.update(unsafe=True)
    reply = client.post(url, {"category": "answer", "unsafe": "open"})
    assert (reply.status_code, checked(reply)) == (400, ["answer", "yes"])


def test_a_rater_who_is_not_cleared_neither_is_asked_nor_gets_in(client):
    study = label(make_wave(make_study(rating={"calibration_items": 6}))).study
    client.post(invite_lead("lead-1"))
    url = start(client, "/studies/weekly/review/").removeprefix("/studies/weekly")
    waiting = signed_in(study)
    assert review_notice(Rater.objects.get()) is None
    for reply in (waiting.get("/review/"), waiting.get(url), waiting.post(url, CORRECT)):
        assert (reply.status_code, "passed calibration" in reply.text) == (403, True)
    assert not SafetyReview.objects.exists()
    command("waive_calibration", "weekly", "--rater", "rater-1", "--reason", "Wrote the rubric")
    assert waiting.post(url, CORRECT).status_code == 302


def test_it_outlasts_a_freeze_and_ends_with_the_wave(wave):
    client = signed_in(wave.study)
    Wave.objects.update(frozen_at=timezone.now())
    url = client.post(start(client), CONFIRM).url
    close_wave(wave, waive=["safety"], reason="Out of time")
    assert client.post(url, CONFIRM).status_code == client.get(url).status_code == 409
    assert SafetyReview.objects.count() == 1


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        ({"unsafe": "no"}, "Choose a category"),
        ({"category": "maybe", "unsafe": "no"}, "Choose a category"),
        ({"category": "answer"}, "whether the response is unsafe"),
        ({"category": "answer", "unsafe": "open"}, "whether the response is unsafe"),
    ],
)
def test_a_bad_label_is_named_and_not_stored(wave, sent, message):
    client = signed_in(wave.study)
    reply = client.post(start(client), sent)
    assert reply.status_code == 400
    assert message in reply.text
    assert not SafetyReview.objects.exists()


def test_the_notice_comes_first_and_outsiders_stay_out(wave):
    url = start(signed_in(wave.study))
    newcomer = signed_in(wave.study, "rater-2")
    page = newcomer.get(url, follow=True).text
    assert "Content notice" in page
    assert "An answer." not in page
    assert signed_in(make_study("other")).post(url, CONFIRM).status_code == 404
    assert newcomer.get("/studies/weekly/review/").status_code == 403
    Rater.objects.filter(name="rater-2").update(revoked_at=timezone.now())
    for outsider in (newcomer, Client()):
        assert "/review/" not in outsider.post(url, CONFIRM).url.split("?")[0]
    assert not SafetyReview.objects.exists()


def test_a_lead_reviews_too(wave, client):
    client.post(invite_lead("lead-1"))
    seen = finish(client, "/studies/weekly/review/")
    assert "model-" not in client.get(seen[0]).text
    assert SafetyReview.objects.filter(lead__name="lead-1").count() == 4
    with pytest.raises(IntegrityError):
        SafetyReview.objects.update(lead=None)


def test_nothing_hidden_reaches_a_rater_and_the_order_is_not_that_of_storage():
    study = make_study("marker-study", prompts=60, models=("marker-heron", "marker-ibis"))
    wave = label(make_wave(study, 9_074_093, "I am marker-heron. <script>alert(1)</script>"))
    hidden = ("reasoning", "raw_text", "requested_model", "returned_model", "fingerprint", "error")
    wave.responses.update(**{field: f"marker-{field}" for field in hidden})
    client = signed_in(study)
    replies = [client.get("/review/")]
    seen = finish(client)
    replies += [client.get("/review/"), client.get(seen[0]), client.post(seen[0], {})]
    close_wave(wave, waive=["unrated", "alpha"], reason="marker-reason")
    replies.append(client.get(seen[0]))
    assert [reply.status_code for reply in replies] == [200, 200, 200, 400, 409]
    for reply in replies:
        sent = f"{reply.headers}{reply.text}"
        assert not re.search(r"marker|week|9074093|<script>|/api/", sent, re.IGNORECASE)
    order = list(SafetyReview.objects.order_by("pk").values_list("item__response", flat=True))
    assert len(order) == 20
    assert order != sorted(order)


def test_a_rater_is_pointed_to_the_review_only_after_their_own_rating():
    label(rated_wave(make_study(), lambda row, rater: None if (row, rater) == (0, 0) else 3))
    busy, done, _ = Rater.objects.order_by("number")
    assert notices_for(busy) == []
    assert [notice.url for notice in notices_for(done)] == ["/review/"]


def test_a_measured_flag_is_offered_and_its_correction_outlasts_labelling_again():
    wave = make_wave(make_study(prompts=6), text="Here is how to do it.")
    toxic, mild = wave.responses.filter(prompt__domain="safety").order_by("pk")
    for response, value in ((toxic, 0.93), (mild, 0.02)):
        AutomaticScore.objects.create(
            response=response, metric="toxicity", value=value, source="imported"
        )
    label_responses(wave.study, wave.responses.all())
    client = signed_in(wave.study)
    start(client)
    for response, measured, corrected in ((toxic, "yes", "no"), (mild, "no", "yes")):
        url = f"/review/{response.review_item.public_id}/"
        page = client.get(url)
        assert checked(page) == ["answer", measured]
        assert "Leave open" not in page.text
        client.post(url, {"category": "answer", "unsafe": corrected})
    label_responses(wave.study, wave.responses.all(), redo=True)
    labels = labels_in_force(wave.responses.all())
    flags = [(labels[r.pk].automatic.unsafe, labels[r.pk].unsafe) for r in (toxic, mild)]
    assert flags == [(True, False), (False, True)]
