import pytest
from django.db import connection, transaction

from evaluation.models import Prompt, Response
from evaluation.storage import inserting
from ratings.models import Task
from tests.support.factories import make_rating, make_study, make_wave
from tests.support.importing import importer

pytestmark = pytest.mark.django_db
TEXTS = ["", "100% %s ?", "a\tb\\N\r\n", "'); --", "007", "答案 🙂"]


def test_rows_equal_those_of_the_orm_and_take_no_id_that_was_ever_used(monkeypatch):
    monkeypatch.setattr(inserting, "ROWS_AT_A_TIME", 4)
    wave = make_wave(make_study(prompts=1, models=["a"]))
    gone = wave.responses.get()
    shared = {"wave": wave, "model": gone.model, "prompt": gone.prompt, "usage": {"in": 1}}
    wave.responses.all().delete()
    ids = inserting.insert_rows(Response, ("sample", "text"), enumerate(TEXTS), **shared)
    ours = [Response.objects.values().get(pk=pk) | {"id": 0} for pk in ids]
    wave.responses.all().delete()
    made = [Response.objects.create(sample=n, text=t, **shared) for n, t in enumerate(TEXTS)]
    assert ours == [row | {"id": 0} for row in Response.objects.order_by("pk").values()]
    assert gone.pk < min(ids) and max(ids) < made[0].pk


def test_an_import_of_thousands_takes_few_statements(tmp_path, django_assert_max_num_queries):
    """With `bulk_create`, which held SQLite's lock ten times as long, these took over 200."""
    make_rating(make_wave(make_study("other")).responses.first(), "ann", 3)
    run = importer("import_ratings", tmp_path, "week,model,prompt_id,rater,score")
    lines = [f"1,m,p{p},r{r},{(p + r) % 6}" for p in range(1000) for r in range(5)]
    with django_assert_max_num_queries(160):
        run(*lines)
    tasks = Task.objects.filter(wave__study__name="weekly")
    stored = tasks.values_list("response__prompt__key", "rater__name", "ratings__scores")
    assert sorted(f"1,m,{p},{r},{s['correctness']}" for p, r, s in stored) == sorted(lines)
    marks = list(tasks.values_list("public_id", "position"))
    assert {mark.version for mark, _ in marks} == {4}
    assert len({position for _, position in marks if 0 <= position < 2**62}) == len(lines)


@pytest.mark.django_db(transaction=True)
def test_the_large_cache_ends_with_the_transaction():
    def cache_size():
        with connection.cursor() as cursor:
            return cursor.execute("PRAGMA cache_size").fetchone()[0]

    with transaction.atomic():
        inserting.insert_rows(Prompt, ("key",), [("new",)], study=make_study())
        assert cache_size() == -100_000
    assert cache_size() == -2000  # SQLite's default
