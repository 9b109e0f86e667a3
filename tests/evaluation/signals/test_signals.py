import json
from collections import Counter

import pytest

from analysis.frames.service_changes import service_changes
from evaluation.models import Response
from evaluation.signals import study_signals, wave_signals
from evaluation.signals.identity import Identity
from tests.support.factories import command, make_study, make_wave
from tests.support.fake_service import HTML_PAGE, FakeService, Reply, completion, error

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("weeks", "changed_in"),
    [
        ([{"a": 70, "b": 30}, {"a": 30, "b": 70}, {"b": 100}, {"a": 40, "b": 60}], []),
        ([{"a": 100}, {"a": 99, "stray": 1}, {}, {"a": 100}], []),
        ([{"a": 100}, {"a": 80, "b": 20}, {"a": 70, "b": 30}], [2]),
        ([{"a": 100}, {"b": 100}, {"b": 100}, {"a": 100}], [2, 4]),
        ([{"a": 100}, {"a": 96, "b": 4}, {"a": 70, "b": 30}], [3]),
        ([{}, {"a": 100}, {}, {"b": 100}], [4]),
    ],
    ids=["rotation", "stray", "new", "rollback", "slow rollout", "silent weeks"],
)
def test_which_fingerprints_are_a_change(weeks, changed_in):
    identity = Identity()
    changes = [identity.advance(Counter(), Counter(week)) for week in weeks]
    assert [week for week, found in enumerate(changes, 1) if found] == changed_in


def test_measures_leave_out_sampled_missing_and_extra_answers():
    study = make_study(prompts=5, models=["a"])
    make_wave(study, 1, "same").responses.update(parameters={"temperature": 0})
    wave = make_wave(study, 3, "same")
    wave.responses.update(parameters={"temperature": 0}, finish_reason="stop", latency_seconds=1)
    for key, fields in {
        "p0": {"text": "different", "finish_reason": "length", "latency_seconds": 9},
        "p1": {"text": "sampled", "parameters": {"temperature": 0.7}, "latency_seconds": 2},
        "p2": {"text": "same\r\n", "latency_seconds": 3},
        "p3": {"text": "", "status": "failed"},
    }.items():
        wave.responses.filter(prompt__key=key).update(**fields)
    like = wave.responses.first()
    Response.objects.create(
        wave=wave, model=like.model, prompt=like.prompt, sample=1, status="done"
    )

    [signals] = wave_signals(wave)
    zero = signals.temperature_zero
    assert (zero.against_week, zero.different, zero.compared) == (1, 1, 3)
    assert not zero.temperature_assumed
    assert signals.mean_characters == (9 + 7 + 6 + 4) / 4
    assert (signals.responses, signals.truncated, signals.truncated_share) == (4, 1, 0.25)
    assert (signals.median_latency_seconds, signals.p95_latency_seconds) == (2.5, 9)


def test_imported_responses_tell_only_what_they_can():
    study = make_study(prompts=6, models=["a"])  # two of the six domains are sampled
    make_wave(study, 2, "later")
    make_wave(study, 1, "earlier")
    first, second = study_signals(study)
    assert first.temperature_zero is None
    zero = second.temperature_zero
    assert (zero.compared, zero.share, zero.temperature_assumed) == (4, 1, True)
    assert (second.truncated, second.median_latency_seconds, second.changes) == (None, None, [])


def test_all_waves_take_two_queries(django_assert_num_queries):
    study = make_study(prompts=2)
    for week in range(1, 5):
        make_wave(study, week)
    with django_assert_num_queries(2):
        assert len(study_signals(study)) == 8


@pytest.mark.parametrize(
    ("second_look_up", "date"),
    [
        (error(500), "2027-03-01"),
        (HTML_PAGE, "2027-03-01"),
        (Reply({"shutdown_date": "soon"}), "2027-03-01"),
        (Reply({"shutdown_date": None}), None),
    ],
)
def test_a_changed_service_shows_in_the_run_the_status_and_the_notes(second_look_up, date):
    with FakeService(lambda call: completion("One.", model="id-jan")) as service:
        study = make_study(models=[])
        study.settings["models"] = [service.spec("a", model="org/a")]
        study.save()
        service.models["org/a"] = Reply({"shutdown_date": "2027-03-01"})
        assert "announces its end on 2027-03-01" in command("run_wave", study.name)
        service.answer = lambda call: completion("Two.", model="id-feb")
        service.models["org/a"] = second_look_up
        run = command("run_wave", study.name, "--week", 2)

    for output in (run, command("wave_status", study.name)):
        assert "a: the returned id changed from id-jan to id-feb" in output
        assert "a: 4 of 4 answers at temperature 0 differ from week 1" in output
    [signals] = json.loads(command("wave_status", study.name, "--json"))["waves"][1]["signals"]
    assert (signals["shutdown_date"], signals["fingerprints"]) == (date, {"fp_fake": 6})
    assert [tuple(change.values()) for change in service_changes(study)][:2] == [
        ("a", 1, "Announced shutdown", [], ["2027-03-01"]),
        ("a", 2, "Returned id", ["id-jan"], ["id-feb"]),
    ]
