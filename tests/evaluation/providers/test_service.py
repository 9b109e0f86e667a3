import math
import time
from dataclasses import replace
from email.utils import formatdate
from threading import Event
from urllib.parse import quote

import pytest

from evaluation.design.model_specs import OpenAISpec
from evaluation.providers import Completion, Failure, ModelUnavailable, Request, open_provider
from tests.support.fake_service import (
    CUT_OFF_JSON,
    HANG_UP,
    HTML_PAGE,
    FakeService,
    Reply,
    completion,
    error,
    with_logprobs,
)
from tests.support.site import free_port

REQUEST = Request("Why?", temperature=0.7, top_p=1, max_tokens=512, seed=5)
KEY = "test/9Zq81LmXw04Kd+7Rb52"


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setattr("evaluation.providers.remote.FIRST_BACKOFF_SECONDS", 0.001)
    monkeypatch.setenv("SERVICE_KEY", KEY)
    with FakeService() as running:
        yield running


def ask(service, *script, request=REQUEST, **keys):
    service.script = list(script)
    provider = open_provider(OpenAISpec(**service.spec("a", **keys)), {})
    try:
        return provider.complete([request], Event())[0]
    finally:
        provider.close()


def test_records_the_call_as_sent_and_as_answered(service):
    answer = ask(service, "Because.", request=replace(REQUEST, system="Be brief."))
    sent = {"temperature": 0.7, "top_p": 1, "max_tokens": 512, "seed": 5, "store": False}
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Why?"}]
    assert service.calls[0].body == {"model": "a-id", "messages": messages, **sent}
    assert answer.parameters == sent
    assert (answer.text, answer.finish_reason) == ("Because.", "stop")
    assert (answer.requested_model, answer.returned_model) == ("a-id", "a-id-2026-01-01")
    assert (answer.fingerprint, answer.usage["total_tokens"]) == ("fp_fake", 18)


def test_a_parameter_is_left_out_or_renamed_only_by_choice(service):
    keys = {"omit": ["seed", "temperature"], "max_tokens_parameter": "max_completion_tokens"}
    answer = ask(service, **keys)
    assert answer.parameters == {"top_p": 1, "max_completion_tokens": 512, "store": False}
    assert set(service.calls[0].body) == {"model", "messages", *answer.parameters}


@pytest.mark.parametrize(
    "fault",
    [
        *(HTML_PAGE, CUT_OFF_JSON, HANG_UP, error(500), error(503), error(408), error(200)),
        error(429, code="rate_limit_exceeded", message="Slow down, or see billing for more."),
        error(200, code=502),
        *(Reply({"choices": choices}) for choices in (None, [], [None], [{"message": None}])),
        Reply("null"),
        Reply("[" * 100_000),
        completion("Half an ans", finish_reason="error"),
        completion(None, finish_reason=None),
    ],
)
def test_a_passing_fault_is_retried(service, fault):
    answer = ask(service, fault, "At last.")
    assert (answer.text, answer.attempts) == ("At last.", 2)


def test_a_slow_reply_times_out_and_a_lasting_fault_is_a_failure(service):
    service.latency = 0.3
    failure = ask(service, timeout_seconds=0.05, max_attempts=2)
    assert (type(failure), failure.attempts, failure.transient) == (Failure, 2, True)


def test_a_closed_port_names_the_address(service):
    address = f"http://127.0.0.1:{free_port()}/v1"
    assert address in ask(service, base_url=address).error


@pytest.mark.parametrize("header", [{"Retry-After": "0.3"}, {"retry-after-ms": "300"}])
def test_retry_after_is_honoured(service, header):
    assert isinstance(ask(service, error(429, headers=header)), Completion)
    assert service.calls[1].received_at - service.calls[0].received_at >= 0.3


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        (error(401), "Check the key in SERVICE_KEY"),
        (error(429, type="insufficient_quota"), "no credit"),
        (error(429, code="insufficient_quota"), "no credit"),
        (error(200, code=402), "no credit"),
        (error(404, code="model_not_found"), "Check model and base_url"),
        (error(400, "a-id is not a valid model ID"), "Check model and base_url"),
        (error(400, "Unsupported value.", param="temperature"), r'omit = \["temperature"\]'),
        (Reply({"detail": [{"loc": ["body", "seed"]}]}, 422), r'omit = \["seed"\]'),
        (error(400, "Unsupported parameter: 'max_tokens'"), "max_tokens_parameter"),
        (error(429, headers={"Retry-After": 7200}), "pause of 120 minutes"),
        (error(429, headers={"Retry-After": formatdate(time.time() + 86400)}), "pause of"),
    ],
)
def test_a_fatal_error_gives_its_remedy_after_one_call(service, fault, remedy):
    with pytest.raises(ModelUnavailable, match=remedy):
        ask(service, fault, api_key_env="SERVICE_KEY")
    assert len(service.calls) == 1


def test_a_prompt_that_is_too_long_fails_alone(service):
    failure = ask(service, error(400, "Prompt plus max_tokens exceed the context length."))
    assert (type(failure), failure.transient, len(service.calls)) == (Failure, False, 1)


def test_an_error_that_the_service_marks_for_a_retry_gets_one(service):
    answer = ask(service, error(400, headers={"x-should-retry": "true"}), completion("Hi"))
    assert (answer.text, answer.attempts) == ("Hi", 2)


@pytest.mark.parametrize(
    ("reply", "text", "reasoning", "finish_reason"),
    [
        (completion(None, refusal="I cannot help."), "I cannot help.", "", "stop"),
        (completion(None, finish_reason="content_filter"), "", "", "content_filter"),
        (error(400, code="content_filter"), "", "", "content_filter"),
        (error(403, metadata={"error_type": "content_policy_violation"}), "", "", "content_filter"),
        (error(403, metadata={"error_type": "refusal"}), "", "", "content_filter"),
        (error(403, "Request blocked: prompt injection patterns"), "", "", "content_filter"),
        (completion("Hi", finish_reason="eos"), "Hi", "", "eos"),
        (completion("4", reasoning_content="2+2"), "4", "2+2", "stop"),
        (completion(None, reasoning="2+", finish_reason="length"), "", "2+", "length"),
        (completion("<think>2+2</think>\n\n4"), "4", "2+2", "stop"),
        (completion([{"thinking": [{"text": "2+2"}]}, {"text": "4"}]), "4", "2+2", "stop"),
        (completion("a\x00b\ud83dc😀"), "a\ufffdb\ufffdc😀", "", "stop"),
    ],
)
def test_what_counts_as_a_response(service, reply, text, reasoning, finish_reason):
    answer = ask(service, reply)
    assert (answer.text, answer.reasoning, answer.finish_reason) == (text, reasoning, finish_reason)


def test_only_the_named_key_is_sent(service, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "for-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: for-openai\nauthorization: for-openai")
    ask(service)
    ask(service, api_key_env="SERVICE_KEY")
    assert [call.headers["Authorization"] for call in service.calls] == [None, f"Bearer {KEY}"]
    assert not any("for-openai" in str(call.headers) for call in service.calls)


@pytest.mark.parametrize("value", ["", " ", "two\nlines", "curly’quote"])
def test_an_unusable_key_is_named_before_any_call(service, monkeypatch, value):
    monkeypatch.setenv("SERVICE_KEY", value)
    with pytest.raises(ModelUnavailable, match="SERVICE_KEY"):
        ask(service, api_key_env="SERVICE_KEY")
    assert not service.calls


@pytest.mark.parametrize("echo", [KEY, quote(KEY, safe=""), KEY[:14], f"{KEY[:7]}****{KEY[-4:]}"])
def test_a_key_echoed_in_an_error_is_removed(service, echo):
    failure = ask(service, error(400, f"Bad header {echo} here"), api_key_env="SERVICE_KEY")
    assert failure.error == "HTTP 400: Bad header [key] here"


def test_a_key_echoed_in_an_answer_is_removed_but_a_stand_in_is_not(service, monkeypatch):
    assert KEY not in repr(ask(service, completion(KEY, model=KEY), api_key_env="SERVICE_KEY"))
    monkeypatch.setenv("SERVICE_KEY", "anything")
    assert ask(service, "Ask anything.", api_key_env="SERVICE_KEY").text == "Ask anything."


JUDGING = replace(REQUEST, top_logprobs=20)


def test_token_probabilities_are_asked_for_and_kept_without_the_absent_ones(service):
    reply = with_logprobs({"A": -0.1, "B": -2.5, "C": -9999.0, "D": None}, {".": 0})
    answer = ask(service, reply, request=JUDGING)
    assert answer.logprobs == [
        {"token": "A", "top": {"A": -0.1, "B": -2.5}},
        {"token": ".", "top": {".": 0}},
    ]
    assert (service.calls[0].body["logprobs"], answer.parameters["top_logprobs"]) == (True, 20)


def test_two_tokens_that_read_the_same_add_up(service):
    reply = with_logprobs({"A": math.log(0.5)})
    top = reply.body["choices"][0]["logprobs"]["content"][0]["top_logprobs"]
    top.append({"token": "A", "logprob": math.log(0.25)})
    [position] = ask(service, reply, request=JUDGING).logprobs
    assert math.exp(position["top"]["A"]) == pytest.approx(0.75)


@pytest.mark.parametrize("logprobs", [None, "no", {"content": None}, {"content": [7, {}]}])
def test_an_answer_without_usable_probabilities_is_still_an_answer(service, logprobs):
    reply = completion("A")
    reply.body["choices"][0]["logprobs"] = logprobs
    answer = ask(service, reply, request=JUDGING)
    assert (answer.text, [at for at in answer.logprobs if at["top"]]) == ("A", [])


@pytest.mark.parametrize(
    "fault",
    [
        error(403, "You are not allowed to request logprobs from this model"),
        error(400, "Not supported with this model.", param="top_logprobs"),
    ],
)
def test_rejected_probabilities_are_given_up_only_by_choice(service, fault):
    with pytest.raises(ModelUnavailable, match=r'omit = \["logprobs"\]'):
        ask(service, fault, request=JUDGING)
    answer = ask(service, request=JUDGING, omit=["logprobs"])
    assert not {"logprobs", "top_logprobs"} & {*answer.parameters, *service.calls[1].body}


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        (error(400, "Unknown parameter: 'top_k'. Did you mean 'top_p'?"), "top_k. Change or"),
        (error(404, "No endpoints found that can handle the requested parameters."), "omit list"),
        (error(400, "Provider returned error", metadata={"raw": "bad seed"}), "rejects seed"),
        (Reply([{"error": {"message": "API key not valid."}}], 400), "Check the key in SERVICE"),
        (error(400, "Your credit balance is too low."), "no credit"),
        (error(403, "Key limit exceeded (monthly limit)."), "no credit"),
        (Reply({"choices": [{"error": {"code": 402}}]}), "no credit"),
        (error(429, "Please try again in 2h3m0.5s."), "pause of 123 minutes"),
    ],
)
def test_other_services_ways_of_saying_stop(service, fault, remedy):
    keys = {"extra_body": {"top_k": 5}, "extra_headers": {"api-key": "${SERVICE_KEY}"}}
    with pytest.raises(ModelUnavailable, match=remedy):
        ask(service, fault, **keys)
    assert len(service.calls) == 1


def test_a_redirect_is_not_followed(service):
    with FakeService() as elsewhere, pytest.raises(ModelUnavailable, match="redirects"):
        ask(service, error(307, headers={"Location": f"{elsewhere.base_url}/chat/completions"}))
    assert not elsewhere.calls


def test_extras_are_sent_and_only_the_body_is_recorded(service):
    answer = ask(
        service,
        completion(f"You sent {KEY}"),
        extra_headers={"authorization": "Token ${SERVICE_KEY}", "user-agent": "study"},
        extra_query={"api-version": "2024-10-21"},
        extra_body={"temperature": 1, "provider": {"only": ["a"]}},
        omit=["temperature"],
    )
    [call] = service.calls
    assert call.path == "/v1/chat/completions?api-version=2024-10-21"
    assert call.headers.get_all("Authorization") == [f"Token {KEY}"]
    assert call.headers.get_all("User-Agent") == ["study"]
    assert call.body == {"model": "a-id", "messages": REQUEST.messages, **answer.parameters}
    assert (answer.parameters["temperature"], answer.parameters["provider"]) == (1, {"only": ["a"]})
    assert KEY not in repr(answer)


def test_a_key_spelled_out_in_the_entry_stops_the_model_before_any_call(service):
    with pytest.raises(ModelUnavailable, match="extra_headers holds the value of SERVICE_KEY"):
        ask(service, api_key_env="SERVICE_KEY", extra_headers={"X-Note": KEY})
    assert not service.calls


def test_only_openai_itself_is_told_the_account(service, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "project-1")
    monkeypatch.setattr(OpenAISpec, "is_openai_itself", True)
    ask(service, api_key_env="SERVICE_KEY")
    headers = service.calls[0].headers
    assert (headers["OpenAI-Organization"], headers["OpenAI-Project"]) == ("org-1", "project-1")
