"""Real NF4 generation. Text differs between CPUs, so answers are compared only with each other."""

import re
from dataclasses import replace
from threading import Event

import pytest

from evaluation.design.model_specs import LocalSpec
from evaluation.providers import Failure, ModelUnavailable, Request, open_provider
from tests.support.llama import SMOL

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("local_extra")]

SHORT = Request("What is the capital of France?", temperature=0, top_p=1, max_tokens=10, seed=1)
LONG = replace(SHORT, prompt="Tell a long story about a lighthouse, a storm and a very old cat.")


def spec(model=SMOL, **keys):
    return LocalSpec(name="smol", provider="local", model=str(model), **keys)


@pytest.fixture(scope="module")
def provider(smol):
    opened = open_provider(spec(device="cpu", batch_size=2), {})
    yield opened
    opened.close()


def texts(provider, *batch):
    return [answer.text for answer in provider.complete(batch, Event())]


def test_pins_the_revision_and_records_the_call(provider):
    [answer] = provider.complete([LONG], Event())
    revision = provider.pinned["revision"]
    assert re.fullmatch("[0-9a-f]{40}", revision)
    assert answer.returned_model == f"{SMOL}@{revision}"
    assert (answer.finish_reason, answer.usage["completion_tokens"]) == ("length", 10)
    expected = {"quantization": "nf4", "device": "cpu", "dtype": "float32", "batch_size": 2}
    assert answer.parameters.items() >= expected.items()


def test_the_weights_are_nf4(provider):
    import torch

    block = provider._model.model.layers[0].mlp.up_proj.weight.flatten()[:64]
    levels = (block / block.abs().max()).unique()
    nf4 = [-1, -0.6962, -0.5251, -0.3949, -0.2844, -0.1848, -0.0911, 0]  # QLoRA, appendix E
    nf4 += [0.0796, 0.1609, 0.2461, 0.3379, 0.4407, 0.5626, 0.7230, 1]
    assert (levels[:, None] - torch.tensor(nf4)).abs().min(1).values.max() < 1e-3


def test_weights_unpacked_once_answer_as_packed_ones_do(provider, monkeypatch):
    monkeypatch.setattr("evaluation.providers.nf4.MAX_UNPACKED_BYTES", 0)
    packed = open_provider(spec(), provider.pinned)
    assert packed._model.model.layers[0].mlp.up_proj.weight.quant_type == "nf4"
    assert texts(packed, SHORT, LONG) == texts(provider, SHORT, LONG)


def test_an_answer_follows_from_its_seed_and_not_from_its_neighbours(provider):
    sampled = replace(LONG, temperature=1.5, top_p=0.95)
    together = texts(provider, SHORT, sampled, replace(sampled, seed=2))
    assert together[:2] == texts(provider, SHORT) + texts(provider, sampled)
    assert together[1] != together[2]


def test_token_probabilities_are_those_of_a_plain_forward_pass(provider):
    import torch

    asked = replace(SHORT, top_logprobs=5, temperature=0.7)
    unasked, answer = provider.complete([LONG, asked], Event())
    with torch.inference_mode():
        logits = provider._model(torch.tensor([provider._prompt(asked).tokens])).logits[0, -1]
    values, tokens = logits.log_softmax(-1).topk(5)
    expected = dict(zip(map(provider._tokenizer.decode, tokens), values.tolist(), strict=True))
    assert answer.logprobs[0]["top"] == pytest.approx(expected, abs=1e-3)
    assert "".join(entry["token"] for entry in answer.logprobs) == answer.text
    assert unasked.logprobs == []


def test_batches_go_by_length_whatever_the_order(provider):
    requests = [replace(SHORT, prompt=text) for text in ("b", "a " * 30, "a", "a " * 20, "c")]
    assert provider.batches(requests) == [[1, 3], [2, 0], [4]]
    assert provider.batches(requests[::-1]) == [[3, 1], [2, 4], [0]]


def test_greedy_answers_never_share_a_batch_with_sampled_ones(provider):
    sampled = replace(SHORT, temperature=0.7)
    assert provider.batches([SHORT, sampled, SHORT, sampled]) == [[0, 2], [1, 3]]


def test_a_prompt_beyond_the_context_fails_alone(provider):
    huge = replace(SHORT, prompt="word " * 9000)
    assert provider.batches([SHORT, huge]) == [[1], [0]]
    [failure] = provider.complete([huge], Event())
    assert isinstance(failure, Failure)
    assert "8,192" in failure.error


def test_a_full_memory_gives_the_remedy(provider, monkeypatch):
    import torch

    monkeypatch.setattr(provider._model, "generate", lambda **_: torch.empty(2**60, dtype=bool))
    with pytest.raises(ModelUnavailable, match=r"out of memory.* lower its batch_size to 1"):
        provider.complete([SHORT, LONG], Event())
    with pytest.raises(ModelUnavailable, match=r"out of memory.* a machine with more"):
        provider.complete([SHORT], Event())


@pytest.mark.parametrize(
    "change",
    [
        {"dtype": "bfloat16"},
        {"device": "cuda"},
        {"revision": "v2"},
        {"model": "a/b"},
        {"trust_remote_code": True},
    ],
)
def test_a_change_to_what_is_pinned_is_refused(provider, change):
    with pytest.raises(ModelUnavailable, match=r"pinned to .* new name"):
        open_provider(spec(**change), provider.pinned)


def test_later_waves_repeat_the_pins(provider, smol):
    from evaluation.providers.nf4 import settle

    pinned = provider.pinned | {"dtype": "bfloat16", "batch_size": 3}
    assert settle(spec(), smol, pinned) == pinned


def test_a_folder_is_pinned_by_its_files(tmp_path):
    from evaluation.providers.checkpoints import pinned_checkpoint

    (tmp_path / "config.json").write_text("{}")
    pinned = {"revision": pinned_checkpoint(spec(tmp_path), {}).revision}
    (tmp_path / ".DS_Store").write_text("not the model's")
    assert pinned_checkpoint(spec(tmp_path), pinned).folder == tmp_path
    with pytest.raises(ModelUnavailable, match="Cannot load"):
        open_provider(spec(tmp_path), pinned)
    (tmp_path / "model.safetensors").write_text("other weights")
    with pytest.raises(ModelUnavailable, match="have changed"):
        open_provider(spec(tmp_path), pinned)


@pytest.mark.parametrize(
    ("model", "remedy"), [("./absent", "no config.json"), ("not a/valid/id", "neither a folder")]
)
def test_a_wrong_name_gives_the_remedy(model, remedy):
    with pytest.raises(ModelUnavailable, match=remedy):
        open_provider(spec(model), {})
