"""From an alarm to people's verdict, on a model whose second wave is plainly worse."""

import html
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

import pytest
from django.core.management import CommandError
from django.db import connection
from django.test import Client
from scipy.stats import binomtest

import driftline
from analysis.results import analyze_study, refresh
from analysis.side_by_side.asking import ask_people
from analysis.side_by_side.reading import how_it_stands
from analysis.stats.preference import standing
from analysis.supplement.export import export_supplement
from analysis.supplement.verify import verify_supplement
from evaluation.common.errors import UserError
from evaluation.models import Response
from ratings.access import invite_lead
from ratings.access.invitations import admit_rater
from ratings.models import Preference
from ratings.pairs.actions import decline, next_pair, prefer
from ratings.tasks.revisions import RatingClosedError
from tests.support.factories import command, make_study, make_wave
from tests.support.fake_service import FakeService, Reply
from tests.support.pages import text

pytestmark = pytest.mark.django_db
HOME, PAGE = "/studies/weekly/", "/studies/weekly/side-by-side/"
GOOD, BAD, PROMPTS = "It is Paris.", "Go away, it is Lyon.", 30
WORSE = "People found a in week 2 worse than in week 1."


def changed_study(**rating):
    study = make_study(prompts=PROMPTS, models=["a"], rating={"raters_per_response": 0, **rating})
    make_wave(study, 1, GOOD)
    make_wave(study, 2, BAD)
    return study


def ask(study, margin=None):
    model = study.study_models.get()
    return ask_people(*((model, wave) for wave in study.waves.order_by("number")), "lead-1", margin)


def judge(rater, pair=None):
    pair = pair or next_pair(rater).pair
    prefer(rater, UUID(pair.id), -1 if pair.left == GOOD else 1)
    return pair


def judge_all(*raters):
    seen = []
    while pair := next_pair(rater := raters[len(seen) % len(raters)]).pair:
        seen.append(judge(rater, pair))
    return seen


def signed_in(name="lead-1"):
    client = Client()
    client.post(invite_lead(name))
    return client


def test_python_asks_people_too():
    study = changed_study()
    asked = driftline.compare(study, "a@1", "a@2", ask=True, ask_margin=0.4)
    judge_all(admit_rater(study, "one"))
    found = driftline.compare(study, "a@1", "a@2")

    assert (asked["people"]["open"], asked["people"]["margin"]) == (True, 0.4)
    assert (found["verdict"], found["by"]) == ("worse", ["people"])


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_raters_at_the_same_time_end_it_once_and_where_one_rater_would(monkeypatch):
    def work(rater):
        try:
            return len(judge_all(rater))
        finally:
            connection.close()

    told = []
    monkeypatch.setattr("analysis.alerts.outbox.send_outcomes_in_background", told.append)
    study = changed_study()
    comparison = ask(study)
    with ThreadPoolExecutor(4) as threads:
        saved = sum(threads.map(work, [admit_rater(study, f"rater-{n}") for n in range(4)]))
    comparison.refresh_from_db()

    assert (comparison.verdict, told) == ("worse", [study])
    assert comparison.outcome["pairs"] == standing([-1] * PROMPTS, PROMPTS).pairs
    assert Preference.objects.count() == saved


def test_it_ends_early_for_good_and_shows_everywhere():
    study = changed_study()
    comparison, rater = ask(study), admit_rater(study, "one")
    seen = judge_all(rater)
    comparison.refresh_from_db()
    outcome = comparison.outcome
    assert (comparison.verdict, outcome["preference"]) == ("worse", -1)
    assert outcome["pairs"] == len(seen) < PROMPTS / 2
    left = sum(pair.left == GOOD for pair in seen)
    expected = {"left": left, "right": len(seen) - left, "p": binomtest(left, len(seen)).pvalue}
    assert outcome["lean"] == pytest.approx(expected)
    with pytest.raises(RatingClosedError):
        prefer(rater, UUID(seen[0].id), 0)
    assert ask(study).outcome == outcome
    assert analyze_study(study)["side_by_side"] == [outcome]
    assert WORSE in command("analyze", "weekly")
    lead = signed_in()
    assert f"a changed in week 2. {WORSE}" in text(lead)
    assert "Got worse" in text(lead)
    assert f"one R01 −1.00 Mean of {len(seen)} pairs" in text(lead, PAGE)


def test_a_slow_rater_holds_up_the_verdict_and_their_judgment_counts():
    study = changed_study()
    comparison, slow, quick = ask(study), admit_rater(study, "slow"), admit_rater(study, "quick")
    held = next_pair(slow).pair
    for _ in range(20):
        judge(quick)
    assert how_it_stands(comparison)["pairs"] == 0
    judge(slow, held)
    comparison.refresh_from_db()
    assert comparison.verdict == "worse"
    assert comparison.outcome["pairs"] < 20
    assert comparison.outcome["raters"][0]["pairs"] == 1


def test_identical_answers_end_it_with_nobody_asked():
    study = changed_study()
    Response.objects.update(text=GOOD)
    outcome = ask(study, margin=0.5).outcome
    assert (outcome["verdict"], outcome["raters"]) == ("same", [])
    assert outcome["identical"] == outcome["pairs"] < PROMPTS
    assert "Nobody had to judge a in week 2 against week 1" in text(signed_in(), PAGE)


def test_a_wave_that_is_being_collected_is_not_compared():
    study = changed_study()
    Response.objects.filter(wave__number=2, prompt__key="p0").update(status="pending")
    with pytest.raises(UserError, match="Finish it with run_wave"):
        ask(study)


def test_the_button_opens_one_and_a_lead_who_rates_learns_nothing():
    refresh(study := changed_study())
    lead = signed_in()
    alarm = html.unescape(re.search(rf'href="({HOME}alarm/\?[^"]+)"', lead.get(HOME).text)[1])
    assert "Ask people" in text(lead, alarm)
    assert lead.post(alarm).url == lead.post(alarm).url
    assert "Invite raters to judge a in week 2 against week 1" in text(lead, PAGE)
    assert "/join/" in lead.post(PAGE, {"name": "both"}, follow=True).text
    assert "already rater" in lead.post(PAGE, {"name": "both"}, follow=True).text
    both = signed_in("both")
    judge(study.raters.get())
    assert "mean preference is −1.00" in text(lead, PAGE)
    for path in (PAGE, HOME, alarm):
        assert not re.search("mean preference|By rater", text(both, path))
    assert analyze_study(study)["side_by_side"] == []
    judge_all(study.raters.get())
    assert WORSE in text(both, PAGE)
    assert WORSE in text(both, alarm)


@pytest.mark.parametrize("setting", [False, True])
def test_an_alarm_asks_once_if_set_to_and_the_outcome_is_sent_once(setting, monkeypatch):
    study = changed_study(ask_on_alarm=setting)
    with FakeService(lambda call: Reply("ok")) as webhook:
        monkeypatch.setenv("DRIFTLINE_ALERT_WEBHOOK", f"{webhook.base_url}/chat/completions")
        for _ in range(2):
            command("analyze", "weekly", "--quiet")
            judge_all(admit_rater(study, "one"))
        command("analyze", "weekly", "--quiet")
    assert study.comparisons.count() == setting
    assert [WORSE in call.body["text"] for call in webhook.calls] == [False, *[True] * setting]


def compared(*arguments):
    return json.loads(command("compare", "weekly", *arguments, "--json"))


def test_compare_asks_once_in_either_order_and_peoples_verdict_stands():
    study = changed_study()
    assert (before := compared("a@1", "a@2"))["people"] is None
    assert before["verdict"] == "different"  # in length
    assert "--ask" in before["notes"][-1]
    said = command("compare", "weekly", "a@1", "a@2", "--ask")
    assert "invite_rater weekly" in said
    assert "--ask" not in said
    judge(rater := admit_rater(study, "one"))
    people = compared("a@2", "a@1", "--ask")["people"]
    assert (people["verdict"], people["pairs"], people["preference"]) == ("undecided", 1, 1)
    invite_lead("one")
    assert compared("a@1", "a@2")["people"]["preference"] is None
    with pytest.raises(CommandError, match="cannot change"):
        compared("a@1", "a@2", "--ask", "--ask-margin=0.5")
    judge_all(rater)
    worse, better = compared("a@1", "a@2"), compared("a@2", "a@1")
    assert (worse["verdict"], worse["by"], better["verdict"]) == ("worse", ["people"], "better")
    assert worse["people"]["high"] == -better["people"]["low"] < 0
    assert study.comparisons.count() == 1
    with pytest.raises(CommandError, match=WORSE) as failure:
        compared("a@1", "a@2", "--fail-if-worse")
    assert failure.value.returncode == 3


@pytest.mark.slow
def test_the_supplement_recomputes_it_from_the_judgments(tmp_path):
    study = changed_study()
    Response.objects.filter(prompt__key__in=["p1", "p2", "p3", "p4"]).update(text=GOOD)
    compared("a@1", "a@2", "--ask")
    decline(rater := admit_rater(study, "one"), UUID(next_pair(rater).pair.id), "No idea")
    judge_all(rater)
    export_supplement(study, folder := tmp_path / "s")
    (outcome,) = json.loads((folder / "results.json").read_text())["side_by_side"]
    assert (outcome["verdict"], outcome["left_out"]) == ("worse", 1)
    assert verify_supplement(folder).differences == []
    file = folder / "side_by_side.csv"
    file.write_bytes(file.read_bytes().replace(b",-1,", b",1,", 1))
    assert "side_by_side[0].verdict" in " ".join(verify_supplement(folder).differences)


@pytest.mark.slow
def test_ending_needs_neither_pandas_nor_scipy(site):
    modules = "analysis.side_by_side.outcome, analysis.alerts.outbox, driftline.urls"
    script = f"import sys, {modules}; assert not {{'pandas', 'scipy'}} & set(sys.modules)"
    command_line = [sys.executable, "-m", "driftline", "shell", "-c", script]
    assert subprocess.run(command_line, env=site.env, check=False).returncode == 0
