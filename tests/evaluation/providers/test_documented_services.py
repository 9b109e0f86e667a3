"""Each entry of docs/studies/services.md, as written there but for its host."""

import re
import tomllib
from contextlib import closing
from threading import Event
from urllib.parse import urlsplit

import pytest

from evaluation.design.model_specs import OpenAISpec
from evaluation.design.toml_file import validate
from evaluation.providers import Request, open_provider
from tests.support.fake_service import FakeService
from tests.support.site import CHECKOUT

PAGE = CHECKOUT / "docs/studies/services.md"
ENTRIES = {
    entry["name"]: entry
    for block in re.findall(r"```toml\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    for entry in tomllib.loads(block)["models"]
}
REQUEST = Request("Name a colour.", temperature=0, top_p=1, max_tokens=4, seed=5)
PLAIN = {"max_tokens": 4, "store": False}
NEWER = {"max_completion_tokens": 4, "store": False}
AZURE = {"api-key": "value-of-AZURE_OPENAI_API_KEY"}
ROUTING = {"only": ["openai"], "allow_fallbacks": False, "require_parameters": True}
BARE = {"max_tokens": 4, "seed": None}  # None: not sent


def bearer(variable):
    return {"Authorization": f"Bearer value-of-{variable}"}


EXPECTED = {
    "openai": ("/v1/chat/completions", {"Authorization": "Bearer value-of-OPENAI_API_KEY"}, NEWER),
    "azure": ("/openai/v1/chat/completions", AZURE, NEWER),
    "azure-dated": (
        "/openai/deployments/my-deployment/chat/completions?api-version=2024-10-21",
        AZURE,
        {"max_tokens": 4},
    ),
    "openrouter": (
        "/api/v1/chat/completions",
        {"Authorization": "Bearer value-of-OPENROUTER_API_KEY"},
        {"max_tokens": 4, "provider": ROUTING},
    ),
    "anthropic": ("/v1/chat/completions", bearer("ANTHROPIC_API_KEY"), BARE | {"top_p": None}),
    "gemini": ("/v1beta/openai/chat/completions", bearer("GEMINI_API_KEY"), BARE),
    "mistral": ("/v1/chat/completions", bearer("MISTRAL_API_KEY"), BARE),
    "bedrock": (
        "/openai/v1/chat/completions",
        bearer("AWS_BEARER_TOKEN_BEDROCK"),
        {"max_completion_tokens": 4},
    ),
    "vllm": (
        "/v1/chat/completions",
        {},
        PLAIN | {"chat_template_kwargs": {"enable_thinking": False}},
    ),
    "ollama": ("/v1/chat/completions", {}, PLAIN),
    "llama-cpp": (
        "/v1/chat/completions",
        {},
        PLAIN | {"top_k": 0, "min_p": 0, "cache_prompt": False},
    ),
}


def ask(spec, base_url, request=REQUEST):
    with closing(open_provider(spec.model_copy(update={"base_url": base_url}), {})) as provider:
        return provider.complete([request], Event())[0]


@pytest.mark.parametrize("name", sorted(ENTRIES.keys() | EXPECTED.keys()))
def test_an_entry_loads_and_sends_what_its_service_expects(name, monkeypatch):
    spec = validate(PAGE, ENTRIES[name], OpenAISpec)
    for variable in spec.variables:
        monkeypatch.setenv(variable, f"value-of-{variable}")
    monkeypatch.setattr(OpenAISpec, "is_openai_itself", spec.is_openai_itself)  # despite the host
    path, credentials, fields = EXPECTED[name]
    with FakeService() as service:
        service.route = urlsplit(path).path
        answer = ask(spec, service.base_url.removesuffix("/v1") + urlsplit(spec.base_url).path)
    [call] = service.calls
    assert call.path == path
    sent = {name: call.headers[name] for name in ("Authorization", "api-key")}
    assert sent == {"Authorization": None, "api-key": None, **credentials}
    expected = {"temperature": 0, "top_p": 1, "seed": 5, **fields}
    assert answer.parameters == {key: value for key, value in expected.items() if value is not None}
    assert call.body == {"model": spec.model, "messages": REQUEST.messages, **answer.parameters}


@pytest.mark.slow
def test_the_llama_cpp_entry_gets_token_probabilities_from_the_real_server(llama_server):
    request = Request("Name a colour.", 0, 1, max_tokens=4, seed=5, top_logprobs=5)
    answer = ask(OpenAISpec(**ENTRIES["llama-cpp"]), llama_server, request)
    assert "".join(at["token"] for at in answer.logprobs) == answer.text != ""
    for at in answer.logprobs:
        assert len(at["top"]) > 1
        assert max(at["top"], key=at["top"].get) == at["token"]
