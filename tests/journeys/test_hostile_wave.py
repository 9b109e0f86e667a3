"""A full wave from a service that fails a fifth of its calls, in a process that keeps dying."""

import random
import subprocess
import time
from collections import Counter
from threading import Lock

import pytest

from tests.support.fake_service import (
    CUT_OFF_JSON,
    HANG_UP,
    HTML_PAGE,
    FakeService,
    Reply,
    completion,
    error,
)
from tests.support.site import load_study, query

pytestmark = pytest.mark.slow

MODELS, PROMPTS, CONCURRENCY, KILLS = ("a", "b", "c"), 240, 24, 4
FAULTS = [
    error(429, "Slow down.", headers={"Retry-After": "1"}),
    error(429, "Slow down."),
    error(500),
    error(503),
    Reply({"choices": None, "error": {"message": "Upstream failed.", "code": 502}}),
    Reply({"choices": [{"message": {"content": None, "refusal": None}, "finish_reason": None}]}),
    HTML_PAGE,
    CUT_OFF_JSON,
    HANG_UP,
]


class Hostile:
    """Every answer is unique, so a stored text says which call it came from."""

    def __init__(self):
        self.random, self.lock = random.Random(4), Lock()
        self.answered, self.faults, self.failing = {}, Counter(), True

    def __call__(self, call):
        with self.lock:
            if self.failing and self.random.random() < 0.2:
                self.faults[kind := self.random.randrange(len(FAULTS))] += 1
                return FAULTS[kind]
            text = f"Answer {len(self.answered)}"
            self.answered[text] = (call.model, call.prompt)
            odd = [completion(None, refusal=text), completion(text, finish_reason="eos")]
            return self.random.choice([*odd, *[text] * 18])


def stored(site, week):
    rows = query(
        site,
        "SELECT r.text, requested_model, p.text FROM evaluation_response r "
        "JOIN evaluation_prompt p ON p.id = prompt_id JOIN evaluation_wave w ON w.id = wave_id "
        f"WHERE status = 'done' AND number = {week}",
    )
    return {text: (model, prompt) for text, model, prompt in rows}


def test_each_response_is_stored_once_and_only_calls_in_flight_are_repeated(site):
    hostile, moments = Hostile(), random.Random(9)
    with FakeService(hostile, latency=0.02) as service:
        keys = {"concurrency": CONCURRENCY, "max_attempts": 20}
        load_study(site, "".join(service.toml(name, **keys) for name in MODELS), PROMPTS)
        in_flight, checkpoints = Counter(), []
        for _ in range(KILLS):
            moment = len(service.calls) + moments.randint(20, 150)
            run = site.start("run_wave", "weekly", stderr=subprocess.DEVNULL)
            while len(service.calls) < moment:
                assert run.poll() is None
                time.sleep(0.002)
            run.kill()
            run.wait()
            claimed = query(
                site,
                "SELECT m.name || '-id', p.text FROM evaluation_response "
                "JOIN evaluation_prompt p ON p.id = prompt_id "
                "JOIN evaluation_studymodel m ON m.id = model_id "
                "WHERE claimed_by != ''",
            )
            assert len(claimed) <= CONCURRENCY * (len(checkpoints) + 1)
            in_flight.update(claimed)
            checkpoints.append((stored(site, 1), len(service.calls)))

        # An empty quota stops the run; once it is refilled, the wave ends.
        service.answer = lambda call: error(429, "No quota.", type="insufficient_quota")
        assert "no credit" in site.run("run_wave", "weekly", succeeds=False).stderr
        service.answer = hostile
        assert "720 of 720 responses" in site.run("run_wave", "weekly").stdout

        first = stored(site, 1)
        assert len(hostile.faults) == len(FAULTS)
        assert len(first) == len(set(first.values())) == 720
        assert first.items() <= hostile.answered.items()
        repeats = Counter(hostile.answered.values()) - Counter(first.values())
        assert repeats <= in_flight
        assert repeats.total() <= KILLS * CONCURRENCY
        for kept, calls in checkpoints:
            assert kept.items() <= first.items()
            later = {(call.model, call.prompt) for call in service.calls[calls:]}
            assert later.isdisjoint(kept.values())

        hostile.failing, calls = False, len(service.calls)
        site.run("run_wave", "weekly", "--week", 2)
        second = stored(site, 2)
    assert len(service.calls) - calls == len(second) == 720
    assert set(second.values()) == set(first.values())
    assert second.keys().isdisjoint(first)
