import pytest
from django.core.management import CommandError
from django.utils import timezone

from evaluation.models import Response, Study, Wave
from ratings.assignment.panel import enrol
from ratings.models import Consensus, Rater, Rating, Task
from tests.support.factories import make_study, make_wave
from tests.support.importing import everything_stored, importer

pytestmark = [pytest.mark.django_db, pytest.mark.postgres_too]
HEADER = "week,model,prompt_id,rater,score,criterion,rated_week,adjudicated_score,simulated"


@pytest.fixture
def load(tmp_path):
    return importer("import_ratings", tmp_path, HEADER)


def scores():
    return list(Rating.objects.current().order_by("pk").values_list("scores", flat=True))


def test_a_new_study_takes_its_settings_from_the_file_and_options(load):
    load(
        "1,a,q,r,6,Fluency", "1,a,q,r,1.0,overall", "1,a,q,s,2,fluency",
        options=["--scale", "1-6", "--primary", "overall"],
    )  # fmt: skip
    rating = Study.objects.get().design.rating
    assert (rating.criteria, rating.scale) == (("Fluency", "overall"), (1, 6))
    assert rating.primary_criterion == "overall"
    assert scores() == [{"Fluency": 6, "overall": 1}, {"Fluency": 2}]
    assert Response.objects.get().status == Response.Status.TEXTLESS


def test_zero_is_a_score_and_an_empty_cell_is_not(load, capsys):
    load("1,a,q,r,0", "1,a,q,s,")
    assert scores() == [{"correctness": 0}]
    assert "1 row with an empty score, first on line 3" in capsys.readouterr().err


def test_importing_twice_adds_nothing_even_to_a_frozen_wave(load):
    rows = ["1,a,q,r,4,,,3", "1,a,q,r,2,,2,3"]
    load(*rows)
    Wave.objects.update(frozen_at=timezone.now(), closed_at=timezone.now())
    before = everything_stored()
    assert "Nothing to add" in load(*rows)
    assert everything_stored() == before
    with pytest.raises(CommandError, match="line 2: week 1 is frozen"):
        load("1,a,q,s,4")


def test_a_bridge_rating_belongs_to_the_later_wave_and_a_consensus_stands_apart(load):
    load("1,a,q,r,4,,1,3", "1,a,q,s,1,,,3", "1,a,q,r,2,,Week 3")
    rated = [
        (rating.task.wave.number, rating.scores["correctness"]) for rating in Rating.objects.all()
    ]
    assert sorted(rated) == [(1, 1), (1, 4), (3, 2)]
    assert Response.objects.get().wave.number == 1
    assert Consensus.objects.get().score == 3


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,a,q,r,5", "score is 5, but .* 4 for correctness in the study"),
        ("2,b,q2,s,2", "score is 2, but .* 1 for correctness on line 2"),
        ("1,a,q,s,6", "score 6 is outside the scale 0-5"),
        ("1,a,q,s,3.5", "score '3.5' is not a whole number"),
        ("1,a,q,s,3,style", "criterion 'style' is not one of"),
        ("2,a,q,s,3,,1", "rated_week 1 is before week 2"),
        ("1,a,q,s,3,,,2", "adjudicated_score is 2, but .* 3"),
        ("1,A,q,s,3", "model 'A' differs from 'a' only in letter case"),
        ("1,ａ.,q,s,3", "model 'ａ.' differs from 'a'"),
        ("1,a,q,R,3", "rater 'R' differs from 'r' only in letter case"),
    ],
)
def test_one_bad_row_stores_nothing(load, row, message):
    load("1,a,q,r,4,,,3")
    before = everything_stored()
    with pytest.raises(CommandError, match=f"line 3: {message}"):
        load("2,b,q2,s,1", row)
    assert everything_stored() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "(?s)line 2: score 9.*line 3: score 'good'"),
        (["--scale", "wide"], "LOW-HIGH"),
        (["--scale", "5-1"], "lowest, highest"),
        (["--primary", "style"], "one of the criteria: correctness"),
        (["--map", "grade=score"], "'grade' is not one of ours"),
        (["--map", "score"], "OURS=THEIRS"),
        (["--map", "domain=topic"], "no column named 'topic'"),
    ],
)
def test_a_refused_import_creates_no_study(load, options, message):
    with pytest.raises(CommandError, match=message):
        load("1,a,q,r,9", "1,a,q,s,good", options=options)
    assert not Study.objects.exists()


def test_a_rated_study_keeps_its_scale(load):
    load("1,a,q,r,4")
    with pytest.raises(CommandError, match="has the scale 0-5"):
        load("2,a,q,r,6", options=["--scale", "1-6"])


def test_a_dry_run_shows_the_mapping_and_stores_nothing(load):
    options = ["--dry-run", "--map", "rater=who"]
    output = load("1,a,q,r,4", header="week,model,prompt,who,score", options=options)
    assert "rater (column 'who'): 'r'" in output
    assert "1 rating." in output
    assert not Study.objects.exists()


def test_scores_fill_an_open_task_and_later_criteria_make_a_revision(load):
    wave = make_wave(study := make_study())
    response = wave.responses.get(model__name="model-a", prompt__key="p0")
    task = Task.objects.create(wave=wave, response=response, rater=enrol(study, "r"), seat=0)
    load("1,model-a,p0,r,4")
    load("1,model-a,p0,r,2,Instruction Following")
    assert list(Task.objects.values_list("pk", "state", "seat")) == [(task.pk, "rated", 0)]
    assert scores() == [{"correctness": 4, "instruction_following": 2}]
    assert Rating.objects.get(revision=1).scores == {"correctness": 4}


def test_ratings_cannot_invent_parts_of_a_study_that_runs_its_own_waves(load):
    study = make_study()
    study.settings["models"] = [{"name": "model-a", "provider": "local", "model": "some/model"}]
    study.save()
    make_wave(study)
    with pytest.raises(CommandError, match=r"(?s)line 2: .*not in the bank.*line 3: .*not among"):
        load("1,model-a,p99,r,4", "1,model-c,p0,r,4")
    load("1,model-a,Question 1?,r,4", header="week,model,prompt,rater,score")
    assert Task.objects.get().response.prompt.key == "p1"


def test_simulated_rows_mark_their_rater_and_the_study(load):
    assert "weekly (simulated)" in load("1,a,q,R10,4,,,,true", "1,a,q,R02,4,,,,false")
    raters = Rater.objects.order_by("number").values_list("name", "simulated")
    assert list(raters) == [("R02", False), ("R10", True)]
    load("2,a,q,script,4", options=["--simulated"])
    assert Rater.objects.get(name="script").simulated


@pytest.mark.parametrize(
    ("lowest", "options", "is_doubted"),
    [(1, [], True), (0, [], False), (1, ["--scale=0-5"], False)],
)
def test_a_scale_that_nobody_gave_is_doubted_if_no_score_is_0(
    load, capsys, lowest, options, is_doubted
):
    load(*(f"1,a,q{n},r,{lowest + n % 5}" for n in range(50)), options=options)
    assert ("give it with --scale" in capsys.readouterr().err) == is_doubted
