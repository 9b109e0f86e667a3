from collections import Counter

import pytest
from django.core.management import call_command
from django.urls import reverse

from evaluation.common.errors import UserError
from evaluation.models import Study, Wave
from ratings.assignment.assigning import open_for_rating, seat_panel
from ratings.calibration.clearance import Purpose
from ratings.calibration.status import calibration_status
from ratings.closing.close import close_wave
from ratings.closing.status import study_status
from ratings.models import CalibrationRound, Participant
from ratings.pairs.comparisons import open_comparison
from ratings.recruiting.links import open_recruitment, warnings_for
from tests.support.api import open_wave
from tests.support.calibration import contrary, score_set, truth
from tests.support.factories import make_study, make_wave
from tests.support.recruiting import Visitor, arrive, let_pass
from tests.support.seats import admit, opened, seats

pytestmark = pytest.mark.django_db


def states():
    return list(Participant.objects.order_by("pk").values_list("state", flat=True))


@pytest.mark.parametrize(
    ("design", "people", "raters"), [("full", 9, {3: 12}), ("lean", 6, {1: 6, 3: 6})]
)
def test_recruited_raters_alone_fill_and_close_a_wave(design, people, raters):
    rating = {"design": design, "lean_overlap": 0.5, "safety_review": False}
    wave = open_wave(prompts=6, rating=rating, recruiting={"batch_size": 4})
    link = open_recruitment(wave.study, 20)
    assert "recruit weekly --places" in study_status(wave.study).next_step
    batches = []
    while "<h1>Instructions" in (visitor := Visitor()).agree(link).text:
        seat_panel(wave.study)  # as when more responses arrive
        batches.append([task.response for task in visitor.work()])
    assert people <= len(batches) <= people + 1
    assert all(len(set(batch)) == len(batch) for batch in batches)
    assert list(Counter(each.model_id for each in batches[0]).values()) == [2, 2]
    assert Counter(seats(wave, "response").values()) == raters
    assert states() == ["finished"] * len(batches)
    assert close_wave(wave)


def test_what_the_lead_and_the_participant_are_told(capsys):
    wave = open_wave(recruiting={"batch_size": 4})
    link = open_recruitment(wave.study, 5)
    arrive(link).work()
    second = arrive(link)
    second.work(limit=1)
    page = second.get(reverse("ratings:rate")).text
    assert "can link it to your id" in page and "your name" not in page
    call_command("wave_status", wave.study.name)
    said = capsys.readouterr().out
    assert "2 recruited raters: 5 of 8" in said and "participant-" not in said
    assert "cannot tell the models" not in " ".join(warnings_for(link))
    make_wave(wave.study, 2)
    assert "cannot tell the models from the raters" in " ".join(warnings_for(link))


def test_an_abandoned_seat_returns_and_its_holder_can_come_back():
    wave = open_wave(rating={"raters_per_response": 1}, recruiting={"batch_size": 4})
    link = open_recruitment(wave.study, 5, completion="DONE42")
    first = arrive(link)
    first.work(limit=1)
    on_screen = wave.tasks.get(state="open", shown_at__isnull=False)
    let_pass(29)
    assert "no work left" in Visitor().agree(link).text
    assert "Recruited raters have 3 tasks" in study_status(wave.study).waves[0].blockers[0]
    let_pass(2)
    second = arrive(link)
    assert first.get(f"/api/v1/tasks/{on_screen.public_id}/").status_code == 409
    assert "passed on" in first.last_page() and "DONE42" not in first.last_page()
    second.work(limit=1)
    second.post("/take-part/", {"action": "withdraw"})
    first.post("/take-part/", {"action": "come_back"})
    assert len(first.work()) == 2
    assert states() == ["finished", "withdrawn"]
    assert list(seats(wave, "response", state="rated").values()) == [1] * 4


def test_a_batch_takes_unseen_seats_from_the_panel_and_gives_them_back():
    wave = open_wave(rating={"raters_per_response": 2}, recruiting={"batch_size": 3})
    admit(wave.study, 1, 2)
    visitor = arrive(open_recruitment(wave.study, 1))
    seat_panel(wave.study)
    assert sorted(seats(wave, "rater").values()) == [2, 3, 3]
    visitor.post("/take-part/", {"action": "withdraw"})
    assert list(seats(wave, "rater").values()) == [4, 4]


def test_calibration_screens_and_both_kinds_get_a_code():
    rating = {"calibration_items": 6, "bootstrap_resamples": 100}
    study = make_study(
        prompts=6, models=["a"], rating=rating, recruiting={"screening": True, "batch_size": 2}
    )
    with pytest.raises(UserError, match="Screening needs a calibration set"):
        open_recruitment(study, 3)
    panel, pilot = admit(study, 1, 2), make_wave(study)
    Wave.objects.update(kind=Wave.Kind.PILOT)
    pilot.refresh_from_db()
    CalibrationRound.objects.create(wave=pilot, source=pilot, purpose=Purpose.PANEL)
    open_for_rating(pilot)
    for rater in panel:
        score_set(rater)
    wave = opened(study)
    link = open_recruitment(study, 3, completion="DONE42", screened_out="https://example.org/out")
    careful, careless = arrive(link), arrive(link)
    careful.work(truth, limit=2)
    assert len(careless.work(contrary)) == 6
    assert 'href="https://example.org/out"' in careless.last_page()
    assert "An answer." not in careless.get("/calibration/").text
    let_pass(31)
    assert calibration_status(study).state == "passed"
    assert study_status(study) and states() == ["abandoned", "screened_out"]
    careful.post("/take-part/", {"action": "come_back"})
    assert [task.wave == wave for task in careful.work(truth)] == [False] * 4 + [True] * 2
    assert "DONE42" in careful.last_page()


def test_a_batch_of_pairs():
    study = make_study(prompts=3, rating={"raters_per_response": 0}, recruiting={"batch_size": 2})
    wave, (base, candidate) = make_wave(study), study.study_models.all()
    wave.responses.filter(model=base).update(text="Another answer.")
    open_comparison((base, wave), (candidate, wave), margin=0.1, opened_by="a test")
    link = open_recruitment(Study.objects.get(), 5, pairs=True, completion="DONE42")
    visitors = arrive(link), arrive(link)
    assert "no work left" in Visitor().agree(link).text
    for visitor, batch in zip(visitors, (2, 1), strict=True):
        assert 'href="/rate/pairs/"' in visitor.last_page()
        reply = visitor.get("/api/v1/pairs/next/").json()
        assert reply["progress"] == {"done": 0, "left": batch}
        for _ in range(batch):
            path = f"/api/v1/pairs/{reply['pair']['id']}/preference/"
            reply = visitor.put(path, {"preference": 1}, "application/json").json()
        assert reply["pair"] is None and "DONE42" in visitor.last_page()
