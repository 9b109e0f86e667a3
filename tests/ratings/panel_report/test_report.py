import krippendorff
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags

from ratings.access import invite_lead, invite_rater
from ratings.models import Rating
from ratings.panel_report.report import panel_report
from tests.support.factories import make_rating, make_study, make_wave

pytestmark = pytest.mark.django_db
PAGE = "/studies/weekly/panel/"
# The true quality runs from 0 to 4, and a response has 500 characters: six seconds to skim.
HABITS = {"fair": lambda q: q, "generous": lambda q: q + 1, "stuck": lambda q: 2}
SECONDS = {"fair": 20, "generous": 12, "stuck": 1.5}


def planted_wave(study, week=1):
    wave = make_wave(study, week, text="word " * 100)
    for number, response in enumerate(wave.responses.order_by("pk")):
        for name, habit in HABITS.items():
            make_rating(response, name, habit(number % 5))
    for name, seconds in SECONDS.items():
        Rating.objects.filter(task__rater__name=name).update(seconds=seconds)
    return wave


@pytest.fixture
def wave():
    return planted_wave(make_study(prompts=10))


@pytest.fixture
def lead(client):
    client.post(invite_lead("lead-1"))
    return client


def text(client, path=PAGE):
    reply = client.get(path)
    assert reply.status_code == 200
    return " ".join(strip_tags(reply.text).split())


def test_planted_habits_are_found(wave):
    fair, generous, stuck = raters = panel_report(wave).raters
    assert [r.leniency.value for r in raters] == pytest.approx([-0.5, 1, -0.5])
    # Fair never equals generous, and equals stuck on one quality in five.
    assert (fair.same_score.value, fair.within_one.value) == pytest.approx((0.1, 0.8))
    assert [r.seconds.value for r in raters] == [20, 12, 1.5]
    assert [r.rushing.raised for r in raters] == [False, False, True]
    assert [r.one_score.raised for r in raters] == [False, False, True]
    assert stuck.one_score.reason == "20 of 20 scores are 2, against 20% of the others’"
    assert generous.bridge_repeats.value is None


def test_a_revision_changes_the_score_and_keeps_the_first_time(wave):
    for response in wave.responses.all():
        make_rating(response, "stuck", 4)
    stuck = panel_report(wave).raters[2]
    assert (stuck.leniency.value, stuck.seconds.value) == pytest.approx((1.5, 1.5))


def test_alpha_forms_in_the_order_of_rating(wave):
    steps = panel_report(wave).alpha_so_far
    assert [step.ratings for step in steps] == [15, 30, 45, 60]
    for step in steps:
        table = [[habit(n % 5) for n in range(step.ratings // 3)] for habit in HABITS.values()]
        expected = krippendorff.alpha(table, level_of_measurement="ordinal")
        assert step.alpha == pytest.approx(expected)


def test_bridge_items_meet_the_raters_own_first_scores_and_nothing_else(wave):
    second, third = make_wave(wave.study, 2), make_wave(wave.study, 3)
    for number, response in enumerate(wave.responses.order_by("pk")):
        make_rating(response, "fair", 5, second)
        make_rating(response, "fair", number % 5, third)
        make_rating(response, "generous", number % 5 + (number < 5), third)
        make_rating(response, "newcomer", 3, third)
    report = panel_report(third)
    assert [r.bridge_repeats.value for r in report.raters] == [1, 0.25, None]
    assert [r.bridge_shift.value for r in report.raters] == [0, -0.75, None]
    assert [r.leniency.value for r in report.raters] == [None] * 3
    assert report.alpha_so_far[-1].alpha is None


def test_the_page_names_the_rater_and_no_model(wave, lead):
    page = text(lead)
    assert "Week 1 is fully rated. stuck may be rushing and gives one score throughout." in page
    assert "+1.00 points" in page
    assert "needs 10 items rated before, has 0" in page
    assert "model-" not in lead.get(PAGE).text
    assert f'href="{PAGE}"' in lead.get("/studies/weekly/").text


def test_empty_pages_and_unknown_weeks(lead):
    study = make_study()
    assert "No wave has been run yet." in text(lead)
    make_wave(study)
    assert "Nothing has been rated in week 1 yet." in text(lead)
    assert "No rater is flagged" not in text(lead)
    for path in (f"{PAGE}?week=2", f"{PAGE}?week=x", "/studies/other/panel/"):
        assert lead.get(path).status_code == 404


def test_only_a_lead_gets_in(wave, client):
    assert client.get(PAGE).status_code == 302
    client.post(invite_rater(wave.study, "fair"))
    assert client.get(PAGE).status_code == 403


@pytest.mark.slow
def test_the_queries_do_not_grow_with_the_study(wave, lead):
    def queries():
        with CaptureQueriesContext(connection) as made:
            text(lead, f"{PAGE}?week=1")
        return len(made)

    queries()  # the day's first visit renews the session
    before = queries()
    planted_wave(wave.study, 2)
    for number, response in enumerate(wave.responses.all()):
        make_rating(response, f"rater-{number}", 3)
    assert queries() == before


def test_a_lead_of_another_study_finds_neither_page(wave, client):
    client.post(invite_lead("lead-2", studies=[make_study("other")]))
    assert client.get("/studies/other/panel/").status_code == 200
    for path in (PAGE, "/studies/weekly/review/"):
        assert client.get(path).status_code == 404


def test_the_page_says_who_waits_for_calibration(lead):
    invite_rater(make_study(rating={"calibration_items": 6}), "rater-1")
    assert "No calibration round has been run." in text(lead)


def test_the_page_names_a_harsh_rater_and_not_the_two_who_look_lenient(lead):
    for number, response in enumerate(make_wave(make_study(prompts=10)).responses.all()):
        for name, offset in {"ann": 2, "bo": 2, "cy": 0}.items():
            make_rating(response, name, number % 4 + offset)
    page = text(lead)
    assert "Week 1 is fully rated. cy is harsh (\N{MINUS SIGN}2.00 points)." in page
    assert page.count("Harsh or lenient: no. Scores level with the raters who are not") == 2
