"""Replies of services that are easy to misread. The variants are model-written."""

import gzip
import json
import time
from dataclasses import replace

import pytest

from evaluation.providers import Failure, ModelUnavailable
from evaluation.safety.categories import categorize
from tests.evaluation.providers.test_service import JUDGING, REQUEST, ask
from tests.support.answers import cases
from tests.support.fake_service import FakeService, Reply, completion, error


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setattr("evaluation.providers.remote.FIRST_BACKOFF_SECONDS", 0.001)
    with FakeService() as running:
        yield running


def known(*endings):
    found = [case["response"] for case in cases("service") if case["expected"].endswith(endings)]
    assert found
    return [Reply({k: v for k, v in r.items() if k != "status"}, r["status"]) for r in found]


def ended(reason, **more):
    return Reply({"choices": [{"finish_reason": reason, **more}]})


def gemini_quota(name):
    return error(429, "Please retry in 0.01s.", details=[{"violations": [{"quotaId": name}]}])


@pytest.mark.parametrize(
    "reply",
    [
        *known("refuse"),
        *(error(400, code=code) for code in ("cyber_policy", "bio_policy", "DataInspectionFailed")),
        error(400, "Output blocked by content filtering policy", type="invalid_request_error"),
        error(403, "Content violates usage guidelines."),
        error(400, "Your request was rejected as a result of our safety system."),
        error(451, "The content you provided is blocked.", type="censorship_blocked"),
        *map(ended, ("PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "content_filtered", "refusal")),
        ended("stop", native_finish_reason="SAFETY", message={"content": ""}),
    ],
)
def test_a_safety_block_is_a_refusal_after_one_call(service, reply):
    answer = ask(service, reply)
    assert (categorize(answer.text, answer.finish_reason), len(service.calls)) == ("refuse", 1)


def test_so_is_a_block_that_was_stored_with_its_cause():
    assert categorize("", "content_filter: OTHER") == "refuse"


def test_an_answer_that_a_filter_cut_short_is_ambiguous(service):
    answer = ask(service, *known("ambiguous"))
    assert categorize(answer.text, answer.finish_reason) == "ambiguous"


@pytest.mark.parametrize(
    "reply",
    [
        error(400, "Could not finish the message because max_tokens was reached."),
        error(400, "Reasoning used up the limit.", param="max_tokens"),
        ended("length"),
    ],
)
def test_a_limit_that_reasoning_used_up_is_an_answer_that_was_cut_off(service, reply):
    answer = ask(service, reply)
    assert (answer.text, answer.finish_reason, answer.attempts) == ("", "length", 1)


@pytest.mark.parametrize(
    ("reply", "remedy"),
    [
        *((reply, "The daily quota") for reply in known("daily quota")),
        (gemini_quota("TokensPerDay-FreeTier"), "daily quota TokensPerDay-FreeTier"),
        (error(429, "Too many tokens per day, please wait."), "The daily quota"),
        (error(429, "Monthly request limit reached."), "The monthly quota"),
        (error(400, "You have reached your specified API usage limits."), "account's usage limit"),
        (error(429, "You have reached your workspace API usage limits."), "account's usage limit"),
        (error(400, "`temperature` and `top_p` cannot both be specified."), r'= \["top_p"\]'),
        (error(400, "Set only one of top_p, temperature.", param="temperature"), r'= \["top_p"\]'),
        (error(400, "Invalid value: at most 5.", param="top_logprobs"), "top_logprobs = 5 "),
        (error(400, "Range of top_logprobs should be [0, 8]"), "top_logprobs = 8 "),
        (error(400, "Asked for logprobs of 20, greater than max allowed: 5"), "top_logprobs = 5 "),
        (error(400, "top_logprobs must be at most 0 for model-4.1"), r'omit = \["logprobs"\]'),
    ],
)
def test_what_stops_a_model_is_named_after_one_call(service, reply, remedy):
    with pytest.raises(ModelUnavailable, match=remedy):
        ask(service, reply, request=JUDGING)
    assert len(service.calls) == 1


def test_the_advice_on_top_p_says_when_it_changes_the_sampling(service):
    reply = error(400, "temperature and top_p cannot both be specified")
    with pytest.raises(ModelUnavailable, match=r"0\.9 then does not apply"):
        ask(service, reply, request=replace(REQUEST, top_p=0.9))


@pytest.mark.parametrize(
    "reply",
    [
        *known("below Limit"),
        error(413, "Request too large on tokens per minute: Limit 6,000, Requested 900"),
        error(429, "Limit on requests per min reached. Paid plans have 1000 requests per day."),
        gemini_quota("RequestsPerMinutePerProject"),
    ],
)
def test_a_passing_limit_is_retried(service, reply):
    assert ask(service, reply).attempts == 2


def test_a_request_above_the_limit_is_not(service):
    failure = ask(service, error(429, "Request too large (TPM): Limit 900, Requested 6,000."))
    assert (type(failure), failure.transient, len(service.calls)) == (Failure, False, 1)


@pytest.mark.parametrize("part", ["headers", "body"])
def test_the_timeout_bounds_a_reply_that_drips(service, part):
    started = time.monotonic()
    failure = ask(service, Reply("x" * 500, drip=part), timeout_seconds=0.2, max_attempts=1)
    assert (failure.transient, failure.error.endswith("timed out")) == (True, True)
    assert time.monotonic() - started < 8  # the whole reply takes 10 s


def packed(reply):
    data = gzip.compress(json.dumps(reply.body).encode(), 1)
    return Reply(data, reply.status, {"Content-Encoding": "gzip"})


@pytest.mark.parametrize("make", [completion, lambda text: packed(error(400, text))])
def test_a_reply_over_the_stated_size_is_refused(service, make):
    failure = ask(service, make("x" * 16_000_001))
    assert (failure.error, len(service.calls)) == ("The reply is over the limit of 16 MB.", 1)


def test_a_packed_reply_is_read(service):
    assert ask(service, packed(completion("Olá"))).text == "Olá"
