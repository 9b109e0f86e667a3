import math
import re
from collections import Counter

import pytest
from django.core.management import CommandError

from analysis.frames.judgments import read_judgments
from analysis.stats.judge_drift import judge_alarms
from evaluation.judge.planning import expected_judge_calls
from evaluation.judge.prompt import SYSTEM
from evaluation.models import Judgment, Study, Wave
from tests.support.factories import command
from tests.support.fake_service import FakeService, error, with_logprobs

pytestmark = pytest.mark.django_db


@pytest.fixture
def models():
    with FakeService(lambda call: f"<think>Secret.</think>{call.model} on {call.prompt}") as fake:
        yield fake


@pytest.fixture
def judge():
    with FakeService(lambda call: "A") as fake:
        yield fake


@pytest.fixture
def load(tmp_path, models, judge):
    """Six prompts in two domains, for three models."""

    def load(*options, names=("alpha", "bravo", "carol"), judged=True, **keys):
        rows = [f"p{n},Question {n}?,{'code' if n < 4 else 'reasoning'}" for n in range(6)]
        (tmp_path / "prompts.csv").write_text("\n".join(["prompt_id,prompt,domain", *rows]))
        text = 'name = "weekly"\nprompts = "prompts.csv"\n' + "".join(map(models.toml, names))
        keys = {"anchors": 4, "fixed_pairs": 5, **keys}
        text += judge.toml("umpire", **keys).replace("[[models]]", "[judge]") if judged else ""
        (tmp_path / "study.toml").write_text(text)
        command("load_study", tmp_path / "study.toml", *options)
        return Study.objects.get()

    return load


def test_every_pair_is_judged_blind_in_both_orders(load, judge):
    study = load()
    assert expected_judge_calls(study) == 6 * 3 * 2
    assert "Judge umpire: 36 of 36 comparisons, 0 unreadable" in command("run_wave", "weekly")
    assert len(judge.calls) == 36
    for call in judge.calls:
        assert call.body["messages"][0] == {"role": "system", "content": SYSTEM}
        assert call.prompt.count("[name hidden] on Question") == 2
        assert not any(word in call.prompt for word in ("alpha", "bravo", "carol", "Secret"))
    frame = read_judgments(study)
    assert not frame.duplicated(["prompt", "model_a", "model_b"]).any()
    drawn = frame[frame["first_order"]]
    assert len(drawn) == 18
    assert 0 < (drawn["model_a"] < drawn["model_b"]).sum() < 18
    anchors = frame[frame["anchor"]].drop_duplicates("prompt")
    assert Counter(anchors["domain"]) == {"code": 2, "reasoning": 2}
    assert "Judge      umpire: 36 of 36 comparisons" in command("wave_status", "weekly")
    assert "nothing was asked" in command("run_wave", "weekly")
    assert len(judge.calls) == 36


def test_the_fixed_pairs_are_the_same_requests_in_every_wave(load, judge, models):
    models.answer = lambda call: f"Answer {len(models.calls)} of {call.model[::-1]}, or delta."
    study = load(both_orders=False)
    command("run_wave", "weekly")
    first = [call.body for call in judge.calls]
    study = load(names=("alpha", "bravo", "carol", "delta"), both_orders=False)
    assert expected_judge_calls(study) == 6 * 6 + 5
    command("run_wave", "weekly", "--week", 2)
    second = [call.body for call in judge.calls[len(first) :]]
    assert (len(first), len(second)) == (18, 41)
    assert sum(body in first for body in second) == 5
    repeats = read_judgments(study).query("week == 2 and source_week == 1")
    assert sorted(repeats["fixed_pair"]) == [1, 2, 3, 4, 5]
    assert not repeats["anchor"].any()


def test_probabilities_are_kept_and_an_unreadable_reply_is_missing(load, judge):
    study = load()
    judge.script = ["Both have merit."]
    judge.answer = lambda call: with_logprobs({"B": math.log(0.75), "A": math.log(0.25)})
    assert "1 unreadable, 35 with probabilities" in command("run_wave", "weekly")
    frame = read_judgments(study)
    assert Counter(frame["verdict"].fillna("missing")) == {"B": 35, "missing": 1}
    assert frame["p_b"].dropna().tolist() == pytest.approx([0.75] * 35)
    assert judge.calls[0].body["top_logprobs"] == 20


@pytest.mark.slow
def test_a_failing_judge_fails_the_run_but_rating_opens_and_judging_resumes(load, judge, models):
    load(concurrency=1)
    judge.script = ["A"] * 10 + [error(401, "Bad key.")]
    with pytest.raises(CommandError, match=r"lacks 26 verdicts of the judge umpire: .*Bad key"):
        command("run_wave", "weekly")
    assert Wave.objects.get().rating_opened_at
    assert "umpire: 10 of 36 comparisons" in command("wave_status", "weekly")
    output = command("run_wave", "weekly")
    assert "36 of 36 comparisons" in output
    assert "nothing was asked" not in output
    assert (len(judge.calls), len(models.calls)) == (37, 18)


@pytest.mark.slow
def test_responses_that_arrive_later_are_judged_then_under_the_same_anchors(load, judge, models):
    study = load()
    models.answer = lambda call: error(401) if call.model == "carol-id" else "Yes."
    with pytest.raises(CommandError, match="lacks 6 responses"):
        command("run_wave", "weekly")
    anchors = set(read_judgments(study).query("anchor")["prompt"])
    assert len(judge.calls) == 12
    models.answer = lambda call: "No."
    command("run_wave", "weekly")
    assert len(judge.calls) == 36
    assert set(read_judgments(study).query("anchor")["prompt"]) == anchors
    assert study.fixed_pairs.count() == 5


def test_a_judge_under_study_is_a_warning(load, capsys):
    load()
    assert "Warning" not in capsys.readouterr().err
    load(model="some-vendor/Bravo-id")
    assert "the judge umpire is the model bravo" in capsys.readouterr().err
    command("run_wave", "weekly")
    assert "the judge umpire is the model bravo" in capsys.readouterr().err


@pytest.mark.slow
def test_a_first_judge_is_free_and_a_change_of_one_that_answered_is_an_amendment(load, capsys):
    load(judged=False)
    command("run_wave", "weekly")
    load()
    command("run_wave", "weekly")
    assert Judgment.objects.filter(verdict="A").count() == 36
    load(concurrency=2)
    with pytest.raises(CommandError, match=r"judge\.model: from 'umpire-id' to 'newer'"):
        load(model="newer")
    load("--amend", "Retired.", model="newer")
    command("run_wave", "weekly", "--week", 2)
    assert "returned id was umpire-id-2026-01-01 in week 1" in capsys.readouterr().err


@pytest.mark.slow
def test_the_judges_address_and_headers_stay_out_of_the_supplement(load, judge, tmp_path):
    load(extra_headers={"X-Team": "private-team"})
    command("run_wave", "weekly")
    command("export_supplement", "weekly", "--out", tmp_path / "out")
    written = b"".join(path.read_bytes() for path in (tmp_path / "out").glob("*.*"))
    assert b"umpire-id" in written
    assert b"private-team" not in written
    assert judge.base_url.encode() not in written


@pytest.mark.slow
def test_a_judge_that_changes_raises_its_alarm_but_not_with_verdicts_that_came_late(load, judge):
    study = load(fixed_pairs=18, both_orders=False)
    command("run_wave", "weekly")
    judge.answer = lambda call: error(401)
    with pytest.raises(CommandError):
        command("run_wave", "weekly", "--week", 2)
    judge.answer = lambda call: "B"
    command("run_wave", "weekly", "--week", 3)
    command("run_wave", "weekly", "--week", 2)
    [alarm] = judge_alarms(read_judgments(study), 52)
    assert (alarm["week"], alarm["direction"]) == (3, "down")
    assert re.search(r"umpire +3 +1 +18 of 18 +-1.00", command("analyze", "weekly"))
