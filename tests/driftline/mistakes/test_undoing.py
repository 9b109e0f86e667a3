from itertools import permutations

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from analysis.stored.data_version import data_version
from evaluation.models import ImportedScore, Prompt, Response, Study, Wave
from ratings.access import invite_rater
from ratings.models import Consensus, Rating, Task
from tests.support.factories import command, make_rating, make_study, make_wave, study_of
from tests.support.importing import everything_stored
from tests.support.seats import admit, opened

pytestmark = pytest.mark.django_db
FILES = {
    "responses": ["1,a,p0,Two and two?,4,4,0.1", "1,b,p0,Two and two?,5,4,0.2"],
    "ratings": ["1,a,p0,ann,4", "1,b,p0,bob,2", "2,a,p1,ann,3"],
    "judgments": ["1,j,p0,a,b,A", "1,j,p0,a,c,"],
    "scores": ["1,a,latency,p0,2.5", "3,d,latency,p0,3"],
}


@pytest.fixture
def undo(django_capture_on_commit_callbacks):
    def undo(*options):
        with django_capture_on_commit_callbacks(execute=True):
            return command("undo_import", "weekly", "--yes", *options)

    return undo


def assert_refused(undo, reason):
    before = everything_stored()
    with pytest.raises(CommandError, match=reason):
        undo()
    assert everything_stored() == before


@pytest.mark.parametrize(("first", "second"), list(permutations(FILES, 2)))
def test_each_import_is_taken_back_to_the_last_cell(bring, undo, first, second):
    empty = everything_stored()
    bring(first, *FILES[first])
    between = everything_stored()
    bring(second, *FILES[second], options=["--simulated"])
    assert f"import_{second}.csv" in undo()
    assert everything_stored() == between
    assert "deletes the study weekly" in undo()
    assert everything_stored() == empty


@pytest.mark.parametrize(
    ("kind", "first", "second", "more"),
    [
        ("judgments", "1,j,p0,a,b,", "1,j,p0,a,b,B", {}),
        ("responses", "1,a,p0,Sum?,4,,", "2,a,p0,Sum?,4,4,", {}),
        ("scores", "1,a,s,p0,1", "2,a,s,p0,1", {"options": ["--lower-is-better", "s"]}),
    ],
)
def test_what_was_filled_in_is_emptied(bring, undo, kind, first, second, more):
    bring(kind, first)
    before = everything_stored()
    bring(kind, second, **more)
    assert "what it filled in" in undo()
    assert everything_stored() == before


def test_it_shows_what_it_will_take_and_needs_a_yes(bring, capsys):
    bring("ratings", *FILES["ratings"])
    before = everything_stored()
    with pytest.raises(CommandError, match="--yes"):
        call_command("undo_import", "weekly")
    assert {"  3 ratings", "  2 raters", "  2 waves"} <= set(capsys.readouterr().out.split("\n"))
    assert everything_stored() == before


def test_a_wrong_score_can_be_corrected(bring, undo):
    study = make_study()
    bring("ratings", "1,model-a,p0,ann,1")
    wrong = data_version(study)
    bring("ratings", "1,model-a,p0,ann,1")  # adds nothing, so it is not the last import
    undo()
    assert_refused(undo, "no recorded import")
    bring("ratings", "1,model-a,p0,ann,4")
    assert Rating.objects.get().scores == {"correctness": 4}
    assert data_version(study) != wrong


def test_a_seat_that_the_import_rated_is_open_again(bring, undo):
    study = make_study(prompts=1)
    for name in ("ann", "bob", "cy"):
        invite_rater(study, name)
    opened(study)
    before = everything_stored()
    bring("ratings", "1,model-a,p0,ann,1")
    undo()
    assert everything_stored() == before


def test_unrated_tasks_go_but_a_persons_rating_forbids_it(bring, undo):
    admit(make_study(), 1, 2, 3)
    row = "1,model-a,p0,Question 0?,Yes,,"
    bring("responses", row)
    assert "3 tasks" in undo()
    assert not Task.objects.exists()
    bring("responses", row)
    make_rating(Response.objects.get(), "ann", 3)
    assert_refused(undo, r"Later work .* 1 rating\. .*void_wave")


@pytest.mark.parametrize("work", ["revision", "consensus", "bridge"])
def test_work_that_follows_imported_ratings_forbids_it(bring, undo, work):
    study = make_study()
    response = make_wave(study).responses.get(model__name="model-a", prompt__key="p0")
    bring("ratings", "1,model-a,p0,ann,1")
    if work == "consensus":
        Consensus.objects.create(response=response, criterion="correctness", score=2)
    else:
        make_rating(response, "ann", 5, wave=opened(study, 2) if work == "bridge" else None)
    assert_refused(undo, "Later work")


def test_a_closed_wave_keeps_its_ratings_and_loses_scores_only_by_amendment(bring, undo):
    bring("ratings", *FILES["ratings"])
    Wave.objects.update(frozen_at=timezone.now(), closed_at=timezone.now())
    bring("scores", "1,a,latency,p0,2.5")
    assert_refused(undo, "closed: week 1. Add --amend")
    undo("--amend", "Seconds, not ms")
    assert not ImportedScore.objects.exists()
    assert Study.objects.get().amendments.latest("pk").reason == "Seconds, not ms"
    assert_refused(lambda: undo("--amend", "Why not"), "closed to ratings .* week 1, week 2")


def test_a_void_wave_keeps_its_import_and_is_not_sent_to_be_voided_again(bring, undo):
    bring("ratings", *FILES["ratings"])
    command("void_wave", "weekly", "--week", 2, "--reason", "Wrong file", "--yes")
    assert_refused(undo, "stay on record in void wave 2, where they count for nothing")


def test_what_run_wave_collected_since_stays(bring, undo, service):
    study_of(service.spec("a"), prompts=2)
    bring("scores", "1,a,latency,p0,2.5")
    command("run_wave", "weekly", "--week", 1)
    undo()
    assert (ImportedScore.objects.count(), Response.objects.rateable().count()) == (0, 2)


def test_a_bank_that_was_loaded_since_stays(bring, undo):
    bring("ratings", "1,a,p0,ann,4")
    Prompt.objects.update(text="From the study file")
    assert "prompts and settings stay" in undo()
    assert (Prompt.objects.get().text, Wave.objects.count()) == ("From the study file", 0)
