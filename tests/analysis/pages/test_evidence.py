from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from analysis.pages.answers import mark_differences
from evaluation.models import Study
from evaluation.storage.snapshots import until_next_write
from tests.support.factories import make_rating, make_study, make_wave
from tests.support.pages import text

pytestmark = pytest.mark.postgres_too

WORDS = st.text("ab <漢字\n.", max_size=30)


@given(WORDS, WORDS)
def test_marking_loses_no_text(before, after):
    marked = mark_differences(before, after)
    assert ["".join(part for part, _ in side) for side in marked] == [before, after]
    assert any(differs for side in marked for _, differs in side) <= (before != after)


def test_only_the_words_that_differ_are_marked_and_huge_texts_not_at_all():
    sides = mark_differences("The capital is Paris. 北京", "The capital is Lyon. 南京")
    assert [[part for part, differs in side if differs] for side in sides] == [
        ["Paris", "北"],
        ["Lyon", "南"],
    ]
    assert mark_differences("a b " * 10**5, "b a " * 10**5) is None


@pytest.mark.django_db
def test_search_filters_and_the_comparison_keep_text_as_text(lead):
    study = make_study(prompts=14, models=("a&b #1", "other"))
    make_wave(study, 1, "It is 100% <b>right</b>.")
    later = make_wave(study, 3, "It is <i>wrong</i>.")
    make_rating(later.responses.get(model__name="a&b #1", prompt__key="p1"), "PRIVATE", 0)

    def found(**query):
        return lead.get("/studies/weekly/responses/", query).context["answers"]

    assert [len(found(page=page)) for page in (1, 3, 4)] == [25, 6, 0]
    assert {answer.response.wave.number for answer in found(q="%")} == {1}
    (answer,) = found(q="WRONG", model="a&b #1", domain="reasoning", week=3, page=1)[-1:]
    assert (answer.response.prompt.key, answer.mean) == ("p1", 0)
    for bad in ({"week": "x"}, {"q": "\0"}, {"page": 10**30}):
        assert lead.get("/studies/weekly/responses/", bad).status_code == 404

    address = "/studies/weekly/compare/?model=a%26b%20%231&prompt=p1&after=3"
    assert (
        address.replace("&", "&amp;")
        in lead.get("/studies/weekly/responses/?q=wrong&domain=reasoning").text
    )
    page = lead.get(address).text
    assert "<del>right</del>" in page
    assert "<ins>wrong</ins>" in page
    assert not any(part in page for part in ("<b>", "<i>", "PRIVATE"))
    assert "in weeks 1 and 3" in text(lead, address)
    assert "R01000" in text(lead, address)


@pytest.mark.django_db(transaction=True)
def test_a_kept_read_ends_with_any_write():
    def count():
        return until_next_write("studies", Study.objects.count)

    def elsewhere():
        make_study("theirs")
        connection.close()

    assert count() == 0
    make_study("ours")
    assert count() == 1
    with ThreadPoolExecutor(1) as pool:
        pool.submit(elsewhere).result()
    assert count() == 2
