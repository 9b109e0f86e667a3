from datetime import date
from pathlib import Path

import pytest
from pydantic import ValidationError

from evaluation.common.errors import UserError
from evaluation.design.model_specs import LocalSpec, OpenAISpec
from evaluation.design.toml_file import validate

SECRET = "9Zq81LmXw04Kd7Rb52Tt6Yy3"
ENTRY = {"name": "a", "provider": "openai", "model": "a-id"}


@pytest.mark.parametrize(
    "keys",
    [
        {"base_url": f"http://me:{SECRET}@127.0.0.1/v1"},
        {"base_url": f"http://127.0.0.1/v1?key={SECRET}"},
        {"base_url": f"http://127.0.0.1/sk-{SECRET}/v1"},
        {"base_url": f"http://127.0.0.1/{SECRET}/v1"},
        {"api_key_env": f"sk-{SECRET}"},
        {"api_key_env": f"gsk_{SECRET}"},
    ],
)
def test_a_key_in_the_study_file_is_refused_without_being_quoted(keys):
    with pytest.raises(ValidationError) as refusal:
        OpenAISpec(**ENTRY, **keys)
    message = refusal.value.errors()[0]["msg"]
    assert "environment variable" in message
    assert SECRET not in message


@pytest.mark.parametrize("url", ["127.0.0.1:8080/v1", "http://", "http://127.0.0.1:x", "http://[1"])
def test_a_broken_address_is_refused(url):
    with pytest.raises(ValidationError, match="full address"):
        OpenAISpec(**ENTRY, base_url=url)


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_an_address_is_read_as_people_paste_it(ending):
    spec = OpenAISpec(**ENTRY, base_url=f"http://127.0.0.1:8080/v1{ending}")
    assert spec.base_url == "http://127.0.0.1:8080/v1"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"extra_headers": {"api-key": "hunter2"}}, "seems to hold a key"),
        ({"extra_headers": {"X-Note": SECRET}}, "seems to hold a key"),
        ({"extra_headers": {"Authorization": "Bearer $KEY"}}, "with braces"),
        ({"extra_headers": {"X-Title": "two\nlines"}}, "printable ASCII"),
        ({"extra_headers": {"Host": "a"}}, "remove it"),
        ({"extra_headers": {"Authorization": "${A}"}, "api_key_env": "B"}, "remove one"),
        ({"extra_query": {"key": "hunter2"}}, "no key"),
        ({"extra_query": {"version": "${V}"}}, "only in extra_headers"),
        ({"extra_body": {"gateway": [{"api_key": "hunter2"}]}}, "no key"),
        ({"extra_body": {"user": f"sk-{SECRET}"}}, "no key"),
        ({"extra_body": {"temperature": 1}}, 'add "temperature" to'),
        ({"extra_body": {"top_logprobs": 5}}, 'add "logprobs" to'),
        ({"extra_body": {"stream": True}}, "remove stream"),
        ({"extra_body": {"n_predict": 9}}, "remove n_predict"),
        ({"extra_body": {"min_p": float("nan")}}, "JSON has no"),
        ({"base_url": "http://127.0.0.1/v1?api-version=1"}, "extra_query"),
    ],
)
def test_extras_hold_no_key_and_leave_the_protocol_alone(keys, message):
    with pytest.raises(ValidationError) as refusal:
        OpenAISpec(**ENTRY, **keys)
    said = refusal.value.errors()[0]["msg"]
    assert message in said
    assert SECRET not in said and "hunter2" not in said


def test_a_file_may_not_spell_out_its_key_though_a_stored_study_still_opens(monkeypatch):
    monkeypatch.setenv("SERVICE_KEY", "0a1b-2c3d-4e5f")
    entry = ENTRY | {"base_url": "http://127.0.0.1/0a1b-2c3d-4e5f/v1", "api_key_env": "SERVICE_KEY"}
    with pytest.raises(UserError, match="base_url holds the value of SERVICE_KEY") as refusal:
        validate(Path("study.toml"), entry, OpenAISpec)
    assert "2c3d" not in str(refusal.value)
    assert OpenAISpec(**entry).name == "a"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"enable_thinking": "False"}, "enable_thinking = false without quotes"),
        ({"add_generation_prompt": False}, "Driftline sets it"),
        ({"date_string": date(2001, 2, 3)}, "text in quotes"),
    ],
)
def test_template_arguments_that_would_mislead_are_refused(arguments, message):
    with pytest.raises(ValidationError, match=message):
        LocalSpec(name="a", provider="local", model="x/y", template_arguments=arguments)
