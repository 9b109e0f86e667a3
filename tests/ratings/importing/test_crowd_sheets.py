"""A sheet with a row for each worker gives their scores by criterion, or names the flag."""

import pytest
from django.core.management import CommandError

from ratings.models import Rating
from tests.support.factories import command

pytestmark = pytest.mark.django_db
SHEET = "week,model,prompt_id,Worker ID,Relevance,Coherence\n1,m,p,71,4,5\n1,m,p,82,3,\n"
ONE_ROUND = SHEET.replace("week,", "").replace("1,m", "m")
TRUTH = [(1, "71", {"Relevance": 4, "Coherence": 5}), (1, "82", {"Relevance": 3})]


@pytest.fixture
def read(tmp_path):
    def run(content, *options):
        (path := tmp_path / "crowd.csv").write_text(content)
        command("import_ratings", "s", path, *options)
        ratings = Rating.objects.order_by("task__wave__number", "task__rater__name")
        return list(ratings.values_list("task__wave__number", "task__rater__name", "scores"))

    return run


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (SHEET, ()),
        (ONE_ROUND + ",,,,\n", ()),
        (SHEET.replace("Worker ID", "rater"), ()),
        (SHEET.replace("Worker ID", "PROLIFIC_PID"), ()),
        (SHEET.replace("Worker ID", "who"), ("--map", "rater=who")),
        (
            SHEET.replace("ence\n", "ence,Age\n").replace("5\n", "5,41\n"),
            ("--criteria", "relevance,coherence"),
        ),
    ],
)
def test_a_column_for_each_criterion(read, content, options):
    assert read(content, *options) == TRUTH


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SHEET.replace("Worker ID", "who"), "--map rater=YOURS"),
        (SHEET.replace("Worker ID", "annotator"), "--map rater=YOURS"),
        (SHEET.replace("week", "Round"), "--map week=YOURS"),
        ("model,prompt_id,criterion,worker,a,b\nm,p,tone,x,1,2\n", "--map rater=YOURS"),
    ],
)
def test_a_doubtful_sheet_names_the_flag(read, content, message):
    with pytest.raises(CommandError, match=message):
        read(content)
    assert not Rating.objects.exists()


def test_a_second_round_is_not_pooled_with_the_first(read):
    assert read(ONE_ROUND) == read(ONE_ROUND) == TRUTH
    later = ONE_ROUND.replace("71", "93").replace("82", "94")
    with pytest.raises(CommandError, match="--week N"):
        read(later)
    assert [week for week, *_ in read(later, "--week", "2")] == [1, 1, 2, 2]
