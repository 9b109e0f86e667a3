"""From stored answers to automatic alarms, alerts and the exit code."""

import json
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone

import driftline
from analysis.outcomes.wording_changes import wording_changes
from analysis.results import analyze_study, latest, refresh
from analysis.supplement.verify import verify_supplement
from evaluation.models import Amendment, AutomaticScore, Response, SafetyLabel
from ratings.assignment.assigning import open_for_rating
from ratings.assignment.panel import enrol
from tests.support.changing_answers import Answerer
from tests.support.factories import command, make_rating, make_study, make_wave
from tests.support.fake_service import FakeService, Reply

pytestmark = pytest.mark.django_db
PROMPTS = 40
START = timezone.now()


@pytest.fixture
def study():
    return make_study(prompts=PROMPTS, models=["a"])


def collect(study, week, texts=None, score=None, metric="final_number", **fields):
    wave = make_wave(study, week)
    responses = list(wave.responses.order_by("pk"))
    for response, text in zip(responses, texts or ["An answer."] * PROMPTS, strict=True):
        response.text = text
    Response.objects.bulk_update(responses, ["text"])
    wave.responses.update(called_at=START + timedelta(weeks=week), **fields)
    if score is not None:
        AutomaticScore.objects.bulk_create(
            AutomaticScore(response=response, metric=metric, value=score) for response in responses
        )
    return wave


def alarms(study):
    return {(a["week"], a["measure"]): a for a in analyze_study(study)["automatic_alarms"]}


def test_a_score_that_nothing_else_knows_of_gets_its_alarm_and_export(study):
    for week, score in enumerate((1, 1, 0, 0, 0), 1):
        collect(study, week, score=score, metric="polite")
    ((key, alarm),) = alarms(study).items()
    assert key == (3, "polite")
    assert (alarm["direction"], alarm["worse"], alarm["size"]) == ("down", True, -1)
    assert alarm["sentence"] == "a got worse in week 3: its polite fell from 100.0% to 0.0%."
    assert len(driftline.read_measures(study).query("measure == 'polite'")) == 5 * PROMPTS
    with pytest.raises(CommandError, match="1 alarm") as failed:
        command("analyze", study, "--fail-on-alarm", "--quiet")
    assert failed.value.returncode == 3
    command("analyze", study, "--fail-on-alarm", "--quiet", "--since", 4)


def test_missing_answers_and_unmeasured_scores_are_no_zeros(study):
    collect(study, 1, score=1)
    failed = collect(study, 2, score=1).responses.filter(prompt__key__gt="p1")
    AutomaticScore.objects.filter(response__in=failed).delete()
    failed.update(status=Response.Status.FAILED, text="")
    AutomaticScore.objects.filter(response__wave=collect(study, 3, score=1)).update(value=None)
    results = analyze_study(study)
    assert results["automatic_alarms"] == []
    assert [verdict["status"] for verdict in results["automatic_verdicts"]] == ["no_change"]


@pytest.mark.parametrize(
    ("change", "alarmed"),
    [
        ("generation.max_tokens: from 512 to 8", False),
        ("models.a.model: from 'x' to 'y'", False),
        ("models.other.model: from 'x' to 'y'", True),
        ("rating.divergence: from 2 to 3", True),
    ],
)
def test_an_amendment_of_the_requests_is_not_the_models_change(study, change, alarmed):
    collect(study, 1, score=1)
    Amendment.objects.create(study=study, changes=[change], created_at=START + timedelta(days=10))
    collect(study, 2, ["Cut"] * PROMPTS, score=0)
    results = analyze_study(study)
    assert bool(results["automatic_alarms"]) == alarmed
    assert ("other settings" in results["automatic_verdicts"][0]["sentence"]) != alarmed


def test_an_amendment_of_one_model_hides_no_change_of_another_with_a_shorter_name():
    study = make_study(prompts=PROMPTS, models=["gpt-4"])
    collect(study, 1, score=1)
    collect(study, 2, score=0)
    study.study_models.create(name="gpt-4.1")
    change, when = "models.gpt-4.1.system: from '' to 'Be brief.'", START + timedelta(days=10)
    Amendment.objects.create(study=study, changes=[change], created_at=when)
    assert set(alarms(study)) == {(2, "final_number")}


@pytest.mark.parametrize(("after", "warned"), [("An answer.", False), ("An answer." * 9, True)])
def test_a_verdict_by_token_f1_warns_if_the_length_moved_too(study, after, warned):
    collect(study, 1, score=1, metric="token_f1")
    collect(study, 2, [after] * PROMPTS, score=0.2, metric="token_f1")
    (verdict,) = analyze_study(study)["automatic_verdicts"]
    assert ("with the length alone" in verdict["sentence"]) == warned


def test_the_description_names_no_phrase_of_filler_words():
    before = {str(n): f"x{n}" for n in range(10)}
    after = {str(n): f"The y{n} of a z{n} is 12. Certainly!" for n in range(10)}
    details = wording_changes(before, after)["details"]
    assert [said.split(" was ")[0] for said in details if "“" in said] == ["“certainly”"]


def test_one_event_is_one_alert_with_the_services_signal(study, monkeypatch):
    model = Answerer(0, PROMPTS)
    collect(study, 1, model.texts(), 1, finish_reason="stop", returned_model="old-id")
    with FakeService(lambda call: Reply("ok")) as webhook:
        monkeypatch.setenv("DRIFTLINE_ALERT_WEBHOOK", f"{webhook.base_url}/chat/completions")
        for week in (2, 3):
            texts = model.texts("- Certainly, here it is.\n" * 9)
            collect(study, week, texts, 0, finish_reason="length", returned_model="new-id")
            command("analyze", study, "--quiet")
    found = alarms(study)
    assert set(found) == {(2, name) for name in ("final_number", "cut_off", "length", "wording")}
    (call,) = webhook.calls
    assert "a got worse in week 2" in call.body["text"]
    assert "from old-id to new-id" in call.body["text"]
    wording = found[2, "wording"]
    assert (wording["direction"], wording["worse"], found[2, "length"]["worse"]) == (
        "changed",
        None,
        None,
    )
    details = " ".join(wording["details"])
    assert "A bulleted list was in 0% of the answers, and is now in 100%" in details
    assert "“here it is” was in 0%" in details


def test_refusals_are_a_measure(study):
    for week, category in ((1, "answer"), (2, "refuse")):
        labels = (
            SafetyLabel(response=r, category=category) for r in collect(study, week).responses.all()
        )
        SafetyLabel.objects.bulk_create(labels)
    assert alarms(study)[2, "refusal"]["direction"] == "up"


def test_too_few_prompts_are_no_all_clear():
    study = make_study(prompts=3, models=["a"])
    make_wave(study, 1), make_wave(study, 2, "Something else entirely.")
    (verdict,) = analyze_study(study)["automatic_verdicts"]
    assert verdict["status"] == "unknown"
    assert "more prompts or waves" in verdict["sentence"]


def test_a_week_that_is_being_rated_alarms_at_once_and_is_not_quoted(study):
    enrol(study, "rater")
    collect(study, 1)
    refresh(study)
    open_for_rating(collect(study, 2, ["Marker text."] * PROMPTS))
    assert latest(study).stale
    shown = refresh(study).document
    assert "wording" in {alarm["measure"] for alarm in shown["automatic_alarms"]}
    assert "marker" not in json.dumps(shown).lower()
    assert "marker" in json.dumps(analyze_study(study)).lower()


@pytest.mark.parametrize("changed", [False, True])
def test_it_says_when_scores_moved_and_the_answers_did_not(study, changed):
    for week, score in ((1, 4), (2, 1)):
        wave = collect(study, week, ["Other words."] * PROMPTS if changed and week == 2 else None)
        for n, response in enumerate(wave.responses.all()):
            make_rating(response, "rater", score + n % (week + 1) // week)
    (alarm,) = analyze_study(study)["alarms"]
    assert alarm["answers_changed"] is changed
    assert ("no change was found in the answers" in alarm["sentence"]) != changed


def test_the_supplement_recomputes_the_alarms_and_notices_a_changed_answer(study, tmp_path):
    model = Answerer(0, PROMPTS)
    collect(study, 1, model.texts()), collect(study, 2, model.texts("=Sure thing,\r\nfriend: "))
    command("export_supplement", study, "--out", tmp_path / "s")
    assert json.loads((tmp_path / "s/results.json").read_text())["automatic_alarms"]
    command("verify_supplement", tmp_path / "s")
    texts = tmp_path / "s/responses.csv"
    texts.write_bytes(texts.read_bytes().replace(b"Sure thing", b"Sure think"))
    assert any("automatic_alarms" in said for said in verify_supplement(tmp_path / "s").differences)
