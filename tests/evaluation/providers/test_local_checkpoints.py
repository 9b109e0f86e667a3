"""What the local provider makes of other templates and architectures, on tiny checkpoints."""

import json
import sys
from dataclasses import replace
from threading import Event

import pytest
from django.core.management import CommandError

from evaluation.design.model_specs import LocalSpec
from evaluation.models import Response
from evaluation.providers import ModelUnavailable, Request, open_provider
from tests.support.factories import command, make_study
from tests.support.tiny_model import TEMPLATE, tiny_model

pytestmark = pytest.mark.usefixtures("local_extra")

ASK = Request("Hi", temperature=0, top_p=1, max_tokens=12, seed=1)
REJECTS = "{% if messages[0].role == 'system' %}{{ raise_exception('No system role') }}{% endif %}"
DROPS = TEMPLATE.replace("in messages", "in messages if m.role != 'system'")
THINKS = TEMPLATE + "<think>{% if enable_thinking is false %}</think>{% endif %}"
PARTS = TEMPLATE.replace("{{ m.content }}", "{% for p in m.content %}{{ p.text }}{% endfor %}\n")
VISION = {
    "hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2,
    "image_size": 28, "patch_size": 14,
}  # fmt: skip
THREE_AXES = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [4, 6, 6]}


def spec(folder, **keys):
    return LocalSpec(name="tiny", provider="local", model=str(folder), **keys)


def opened(folder, pinned=None, **keys):
    return open_provider(spec(folder, device="cpu", **keys), pinned or {})


def passes(provider):
    """The tokens of each forward pass from now on."""
    seen = []
    embedding = provider._model.get_input_embeddings()
    embedding.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
    return seen


def configure(folder, **keys):
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | keys))


def after(characters):
    return lambda text: len(text) >= characters


@pytest.mark.parametrize(
    ("template", "read", "role"),
    [
        (TEMPLATE, "system: Be brief.\nuser: Hi\nassistant:", "kept"),
        (REJECTS + TEMPLATE, "user: Be brief.\n\nHi\nassistant:", "prepended"),
        (DROPS, "user: Be brief.\n\nHi\nassistant:", "prepended"),
        (PARTS, "system: Be brief.\nuser: Hi\nassistant:", "kept"),
        (None, "Be brief.\n\nHi", "prepended"),
    ],
    ids=["accepts", "rejects", "drops", "reads parts", "no template"],
)
def test_the_system_text_reaches_the_model_and_the_call_says_how(tmp_path, template, read, role):
    provider = opened(tiny_model(tmp_path, template=template))
    seen = passes(provider)
    [answer] = provider.complete([replace(ASK, system="Be brief.")], Event())
    assert provider._tokenizer.decode(seen[0][0]) == read
    assert answer.parameters["system_role"] == role
    assert "system_role" not in provider.complete([ASK], Event())[0].parameters


def test_template_arguments_reach_the_template_and_the_record(tmp_path):
    folder = tiny_model(tmp_path, template=THINKS)
    [thinking] = opened(folder).complete([ASK], Event())
    assert thinking.text == ""
    assert "template_arguments" not in thinking.parameters

    provider = opened(folder, template_arguments={"enable_thinking": False})
    seen = passes(provider)
    [answer] = provider.complete([ASK], Event())
    assert provider._tokenizer.decode(seen[0][0]) == "user: Hi\nassistant:<think></think>"
    assert answer.text
    assert answer.parameters["template_arguments"] == {"enable_thinking": False}


@pytest.mark.parametrize(
    ("template", "message"), [(THINKS, "does not read thinking"), (None, "no chat template")]
)
def test_an_argument_without_effect_is_refused(tmp_path, template, message):
    with pytest.raises(ModelUnavailable, match=message):
        opened(tiny_model(tmp_path, template=template), template_arguments={"thinking": False})


def test_a_template_that_loses_the_prompt_is_refused(tmp_path):
    with pytest.raises(ModelUnavailable, match="leaves out the user's message"):
        opened(tiny_model(tmp_path, template="assistant:")).complete([ASK], Event())


def test_a_multimodal_release_may_keep_its_template_with_the_image_processor(tmp_path):
    folder = tiny_model(tmp_path, "mistral3", template=None, vision=VISION)
    (folder / "chat_template.json").write_text(json.dumps({"chat_template": TEMPLATE}))
    provider = opened(folder)
    seen = passes(provider)
    provider.complete([ASK], Event())
    assert provider._tokenizer.decode(seen[0][0]) == "user: Hi\nassistant:"


def test_a_checkpoint_with_only_a_sentencepiece_file(tmp_path):
    import sentencepiece

    folder = tiny_model(tmp_path, template=None)
    (folder / "tokenizer.json").unlink()
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "LlamaTokenizer"}')
    text = "the quick brown fox jumps over the lazy dog"
    with (folder / "tokenizer.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter([text]),
            model_writer=file,
            model_type="bpe",
            vocab_size=60,
            minloglevel=2,
        )
    provider = opened(folder)
    seen = passes(provider)
    provider.complete([replace(ASK, prompt=text)], Event())
    pieces = sentencepiece.SentencePieceProcessor(str(folder / "tokenizer.model")).encode(text)
    assert seen[0][0].tolist()[-len(pieces) :] == pieces


def test_a_template_keeps_the_date_of_its_first_use(tmp_path):
    folder = tiny_model(tmp_path, template="{{ strftime_now('%d.%m.%Y') }} " + TEMPLATE)
    pinned = opened(folder).pinned
    assert "template_date" in pinned
    provider = opened(folder, pinned | {"template_date": "2001-02-03"})
    seen = passes(provider)
    [answer] = provider.complete([ASK], Event())
    assert provider._tokenizer.decode(seen[0][0]).startswith("03.02.2001 user:")
    assert answer.parameters["template_date"] == "2001-02-03"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "config"),
    [
        ("llama", {}),
        ("gpt2", {}),
        ("mistral", {"sliding_window": 8}),
        ("gemma2", {"sliding_window": 8}),
        ("lfm2", {"layer_types": ["conv", "full_attention"]}),
        ("mamba", {}),
        ("mistral3", {"vision": VISION}),
        ("llava", {"vision": VISION}),
        (
            "qwen2_vl",
            {
                "vision": {"depth": 1, "embed_dim": 64, "hidden_size": 64, "num_heads": 2},
                "rope_parameters": THREE_AXES,
            },
        ),
    ],
)
def test_settled_rows_leave_and_the_rest_answer_as_plain_generate_does(tmp_path, kind, config):
    import torch

    provider = opened(tiny_model(tmp_path, kind, **config))
    batch = [
        replace(ASK, settled=after(2)),
        replace(ASK, prompt="A longer one"),
        replace(ASK, prompt="Third", settled=after(5)),
    ]
    plain = []
    for request in batch:
        tokens = torch.tensor([provider._prompt(request).tokens])
        output = provider._model.generate(tokens, max_new_tokens=12)
        plain.append(provider._tokenizer.decode(output[0, tokens.shape[1] :]))
    seen = passes(provider)
    answers = provider.complete(batch, Event())

    assert [answer.text for answer in answers] == [plain[0][:2], plain[1], plain[2][:5]]
    assert [answer.finish_reason for answer in answers] == ["settled", "length", "settled"]
    assert [answer.usage["completion_tokens"] for answer in answers] == [2, 12, 5]
    assert [answer.parameters.get("stop_when_settled") for answer in answers] == [True, None, True]
    assert [len(step) for step in seen] == [3] * 2 + [2] * 3 + [1] * 7
    read_anew = sum(step.shape[1] > 1 for step in seen[1:])
    assert read_anew == (2 if kind in ("lfm2", "mamba", "qwen2_vl") else 0)


def test_a_sampled_row_keeps_its_draws_and_probabilities_when_others_leave(tmp_path):
    provider = opened(tiny_model(tmp_path))
    sampled = replace(ASK, temperature=3, top_logprobs=3)
    [alone] = provider.complete([sampled], Event())
    _, beside = provider.complete([replace(sampled, seed=2, settled=after(3)), sampled], Event())
    assert beside.text == alone.text == "".join(at["token"] for at in beside.logprobs)
    assert beside.logprobs[-1]["top"] == pytest.approx(alone.logprobs[-1]["top"], abs=1e-3)


def test_reasoning_settles_nothing(tmp_path):
    provider = opened(tiny_model(tmp_path, template=TEMPLATE + "<think>"))
    [answer] = provider.complete([replace(ASK, settled=after(1))], Event())
    assert (answer.text, answer.finish_reason) == ("", "length")


def test_an_overflow_is_no_answer(tmp_path):
    import torch

    provider = opened(tiny_model(tmp_path))
    provider._model.lm_head.weight.data[5] = torch.nan
    with pytest.raises(ModelUnavailable, match=r"overflowed.*dtype"):
        provider.complete([ASK], Event())


def test_a_repositorys_code_runs_only_where_allowed(tmp_path, monkeypatch):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "m"))
    monkeypatch.setattr("sys.path", [*sys.path])
    folder, mark = tiny_model(tmp_path / "own"), tmp_path / "ran"
    (folder / "own.py").write_text(
        "from transformers import LlamaConfig, LlamaForCausalLM\n"
        f"open({str(mark)!r}, 'w').close()\n"
        "class Config(LlamaConfig):\n    model_type = 'own'\n"
        "class Model(LlamaForCausalLM):\n    config_class = Config\n"
    )
    classes = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    configure(folder, model_type="own", auto_map=classes)
    with pytest.raises(ModelUnavailable, match="set trust_remote_code = true for this model"):
        opened(folder)
    assert not mark.exists()

    [answer] = opened(folder, trust_remote_code=True).complete([ASK], Event())
    assert mark.exists()
    assert answer.parameters["trust_remote_code"] is True

    configure(folder, auto_map=classes | {"AutoModelForCausalLM": f"{tmp_path}--own.Model"})
    with pytest.raises(ModelUnavailable, match="code in another repository"):
        opened(folder, trust_remote_code=True)


def test_bitsandbytes_cannot_reach_for_a_kernel_on_the_hub(monkeypatch):
    from evaluation.providers import hub_kernels

    def as_bitsandbytes_does(_):
        with pytest.raises(ImportError):
            from kernels import get_kernel  # noqa: F401

    monkeypatch.setattr(hub_kernels, "import_module", as_bitsandbytes_does)
    before = sys.modules.get("kernels", "not imported")
    hub_kernels.import_bitsandbytes()
    assert sys.modules.get("kernels", "not imported") is before


def test_weights_that_are_already_quantized_are_not_recorded_as_nf4(tmp_path):
    configure(tiny_model(tmp_path), quantization_config={"quant_method": "gptq", "bits": 4})
    with pytest.raises(ModelUnavailable, match="already quantized"):
        opened(tmp_path)


@pytest.mark.parametrize(
    ("kind", "dtype"),
    [("gemma", "bfloat16"), ("gemma2", "bfloat16"), ("gemma3", "bfloat16"), ("qwen2", "float16")],
)
def test_the_dtype_chosen_for_cuda(tmp_path, monkeypatch, kind, dtype):
    import torch

    from evaluation.providers.checkpoints import Checkpoint
    from evaluation.providers.nf4 import settle

    (tmp_path / "config.json").write_text(json.dumps({"model_type": kind}))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    settings = settle(spec(tmp_path), Checkpoint(tmp_path, "abc"), {})
    assert (settings["device"], settings["dtype"]) == ("cuda", dtype)


@pytest.mark.slow
@pytest.mark.django_db
def test_a_wave_out_of_memory_keeps_its_answers_and_its_settings(tmp_path, monkeypatch):
    import torch

    from evaluation.providers import local

    study = make_study(prompts=6, models=[])
    study.settings["generation"]["max_tokens"] = 4
    entry = {"name": "tiny", "provider": "local", "model": str(tiny_model(tmp_path))}

    def run(*arguments, **keys):
        study.settings["models"] = [entry | keys]
        study.save()
        command("run_wave", study.name, *arguments)

    def out_of_memory(*_):
        raise torch.OutOfMemoryError

    steps = iter([local.finish_rows, out_of_memory])
    with monkeypatch.context() as patch:
        patch.setattr(local, "finish_rows", lambda *arguments: next(steps)(*arguments))
        with pytest.raises(CommandError, match=r"out of memory.* batch_size to 1"):
            run(batch_size=2, device="cpu", dtype="bfloat16")
    done = Response.objects.filter(status="done")
    kept = set(done.values_list("pk", "called_at"))
    assert len(kept) == 2

    run(batch_size=1)
    run("--week", 2)
    assert kept < set(done.values_list("pk", "called_at"))
    settings = [(each.parameters["dtype"], each.parameters["batch_size"]) for each in done]
    assert sorted(settings) == [("bfloat16", 1)] * 10 + [("bfloat16", 2)] * 2
