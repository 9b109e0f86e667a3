import re

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from analysis.pages.search import passage, pattern_for
from evaluation.models import Wave
from tests.support.factories import make_rating, make_study, make_wave
from tests.support.pages import text

pytestmark = [pytest.mark.django_db, pytest.mark.postgres_too]
PAGE = "/studies/weekly/responses/"
# A response, and the searches that find it and no other.
FOUND_BY = {
    "Это Москва.": ["москва", "МОСКВА"],
    "ΟΔΥΣΣΕΥΣ": ["οδυσσευς"],
    "Die Straße": ["STRASSE", "straße"],
    "FUSSBALL": ["fußball"],
    "İSTANBUL, DİYARBAKIR": ["istanbul", "diyarbak\N{LATIN SMALL LETTER DOTLESS I}r"],
    "ÉCOLE\n  normale": ["école normale"],
    "I can’t, at 5\u202fkm": ["can't", "CAN’T", "5 km", "5\u202fkm"],
    "北京 😀": ["北京", "😀"],
    r"50% a_b [x-z]+ ^\d{3}$ (?i) #&~'": ["%", "_", "[X-Z]+", r"^\d{3}$", "(?i)", "#&~'"],
}


def found(lead, **query):
    return lead.get(PAGE, query).context["answers"]


def test_any_letter_case_in_any_script_and_signs_as_themselves(lead):
    study = make_study(prompts=len(FOUND_BY), models=["m"])
    for response, words in zip(make_wave(study).responses.all(), FOUND_BY, strict=True):
        response.text = words
        response.save()
    for words, searches in FOUND_BY.items():
        for search in searches:
            assert [answer.response.text for answer in found(lead, q=search)] == [words], search
    assert found(lead, q="ecole") == found(lead, q=".*") == []


@given(st.text(), st.text(min_size=1).filter(str.strip), st.text())
def test_a_passage_is_part_of_the_text_and_holds_a_match(before, words, after):
    whole = f"{before} {words} {after}"
    parts = passage(whole, pattern_for(words), 12)
    assert "".join(part for part, _ in parts).strip("…") in whole
    assert any(matches for _, matches in parts)


def test_the_page_counts_and_marks_a_passage_deep_in_the_text(lead):
    study = make_study(prompts=14)
    study.prompts.filter(key="p3").update(key="qa-13")
    make_wave(study, text="word " * 500 + "<i>the <B>END</B></i>")
    assert "28 responses match." in text(lead, f"{PAGE}?q=<b>end")
    page = lead.get(PAGE, {"q": "<b>end", "page": 2}).text
    assert page.count("&lt;i&gt;the <mark>&lt;B&gt;END</mark>&lt;/B&gt;") == 3
    assert "2 responses match." in text(lead, f"{PAGE}?q=QA-13")
    assert "<mark>qa-13</mark>" in lead.get(PAGE, {"q": "QA-13"}).text
    assert "<mark>Question 12</mark>?" in lead.get(PAGE, {"q": "question 12"}).text


def test_sorting_is_by_the_current_scores_of_a_responses_own_week(lead):
    study = make_study(prompts=4, models=["m"])
    first, _, third, fourth = make_wave(study).responses.order_by("pk")
    for response, rater, score in (
        (first, "a", 0), (first, "a", 5), (first, "b", 4), (third, "a", 0), (fourth, "a", 4),
    ):  # fmt: skip
        make_rating(response, rater, score)
    make_rating(first, "a", 0, Wave.objects.create(study=study, number=2))
    assert [answer.mean for answer in found(lead, sort="lowest")] == [0, 4, 4.5, None]
    assert [answer.mean for answer in found(lead, sort="highest", q="answer")] == [4.5, 4, 0, None]


def test_a_hidden_week_is_neither_found_nor_counted(lead):
    study = make_study()
    make_wave(study, 1, "An old answer.")
    make_wave(study, 2, "A secret answer.")
    study.waves.filter(number=2).update(frozen_at=timezone.now())
    for query in ("q=secret", "week=2", "q=p1&week=2&sort=lowest"):
        assert "No response matches." in text(lead, f"{PAGE}?{query}")
    page = text(lead, f"{PAGE}?q=answer&sort=highest")
    assert "12 responses match." in page
    assert not re.search("secret|week 2", page)
