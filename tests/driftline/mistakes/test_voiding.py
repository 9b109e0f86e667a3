import pandas as pd
import pytest
from django.core.management import CommandError
from django.utils import timezone

from analysis.results import read_inputs
from evaluation.models import Grade, Grader, Study, Wave
from ratings.access import invite_lead
from ratings.models import Rating, Task
from ratings.tasks.queue import has_tasks
from tests.support import pages
from tests.support.factories import command, make_rating, make_study, make_wave
from tests.support.pairs import compare_models
from tests.support.seats import admit, finish, opened

pytestmark = pytest.mark.django_db


def void(week, reason="Wrong system prompt"):
    return command("void_wave", "weekly", "--week", week, "--reason", reason, "--yes")


def weeks_read():
    """Whatever frames the analysis takes, so that one added later is checked too."""
    frames = vars(read_inputs(Study.objects.get())).items()
    return {
        name: set(frame["week"])
        for name, frame in frames
        if isinstance(frame, pd.DataFrame) and len(frame)
    }


@pytest.fixture
def two_full_waves(bring):
    study = make_study(prompts=2)
    grader = Grader.objects.create(study=study, name="g", setup="s")
    for week in (1, 2):
        wave = make_wave(study, week)
        for response in wave.responses.all():
            make_rating(response, "ann", 3)
            graded = {"status": "done", "read": True, "scores": {"correctness": 3}}
            Grade.objects.create(wave=wave, grader=grader, response=response, **graded)
        bring("judgments", f"{week},j,p0,model-a,model-b,A")
        bring("scores", f"{week},model-a,latency,p0,2")
    compare_models(wave)
    return study


def test_a_void_wave_leaves_every_analysis_and_frees_its_number(two_full_waves, bring):
    before = weeks_read()
    assert len(before) >= 5
    assert "4 rated tasks" in void(2)
    assert weeks_read() == {name: {1} for name in before}
    assert Rating.objects.count() == 8
    assert not two_full_waves.amendments.exists()
    bring("scores", "2,model-a,latency,p0,9")
    void(2)
    assert Wave.objects.filter(kind="void", number=2).count() == 2


@pytest.mark.slow
def test_the_report_and_s6_list_it_and_the_pages_open(two_full_waves, tmp_path, client):
    void(2)
    command("report", "weekly", "--out", tmp_path / "report")
    command("export_supplement", "weekly", "--out", tmp_path / "supplement")
    for pattern in ("report/*.html", "supplement/**/S6*.md"):
        (path,) = tmp_path.glob(pattern)
        assert "Wrong system prompt" in path.read_text(encoding="utf-8")
    command("verify_supplement", tmp_path / "supplement")
    command("analyze", "weekly")
    client.post(invite_lead("lee"))
    page = pages.text(client)
    assert "eek 1" in page
    assert "eek 2" not in page


def test_it_leaves_the_queues_with_its_bridge_items():
    study = make_study(prompts=2, rating={"bridge_items": 2})
    admit(study, 1, 2, 3)
    finish(opened(study, 1))
    second = opened(study, 2)
    waiting = second.tasks.filter(state=Task.State.OPEN)
    assert waiting.count() == 18
    void(1)
    assert waiting.count() == 12
    void(2)
    assert not any(map(has_tasks, study.raters.all()))


def test_voiding_a_closed_wave_is_an_amendment():
    study = make_study()
    make_wave(study)
    study.waves.update(frozen_at=timezone.now(), closed_at=timezone.now())
    assert "recorded as an amendment" in void(1)
    amendment = study.amendments.get()
    assert (amendment.reason, amendment.changes) == ("Wrong system prompt", ["Week 1 was voided"])


def test_it_needs_a_wave_a_reason_and_a_yes():
    make_wave(study := make_study())
    for options, error in (
        ((1, "--reason", " ", "--yes"), "Say why"),
        ((7, "--reason", "Typo", "--yes"), "no wave 7. Its waves are: 1"),
        ((1, "--reason", "Typo"), "--yes"),
    ):
        with pytest.raises(CommandError, match=error):
            command("void_wave", "weekly", "--week", *options)
    assert study.waves.weekly().count() == 1


@pytest.mark.parametrize("imported", [True, False])
def test_only_an_imported_wave_points_to_undo_import(imported):
    make_wave(make_study())
    Wave.objects.update(imported=imported)
    assert ("use undo_import instead" in void(1)) == imported
