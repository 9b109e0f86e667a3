"""Loading a checkpoint in 4-bit NF4, on the device and with the arithmetic that were pinned."""

import json
from typing import Any

import torch
import transformers
from transformers import AutoConfig, AutoModelForCausalLM, BitsAndBytesConfig, GenerationConfig

from evaluation.design.model_specs import LocalSpec
from evaluation.providers.checkpoints import KEEP_OR_RENAME, Checkpoint
from evaluation.providers.interface import ModelUnavailable, Pins

DEFAULT_BATCH_SIZE = 16
MAX_UNPACKED_BYTES = 3 * 2**30


def settle(spec: LocalSpec, checkpoint: Checkpoint, pinned: Pins) -> Pins:
    """The settings that change answers: as pinned, else as asked for, else the best for here."""
    for name in ("device", "dtype", "trust_remote_code"):
        if name in pinned and getattr(spec, name) not in (None, pinned[name]):
            raise ModelUnavailable(f"Its {name} is pinned to {pinned[name]}. {KEEP_OR_RENAME}")
    if spec.trust_remote_code:
        _refuse_code_from_elsewhere(checkpoint)
    config = AutoConfig.from_pretrained(checkpoint.folder, trust_remote_code=spec.trust_remote_code)
    _refuse_other_quantization(config)
    has_cuda = torch.cuda.is_available()
    device = pinned.get("device") or spec.device or ("cuda" if has_cuda else "cpu")
    if device == "cuda" and not has_cuda:
        raise ModelUnavailable(
            "It is set to run on CUDA, and torch finds no GPU. "
            "Run it on a machine that has one, with a CUDA build of torch."
        )
    return {
        "model": spec.model,
        "requested_revision": pinned.get("requested_revision", spec.revision),
        "revision": checkpoint.revision,
        "quantization": "nf4",
        "device": device,
        "dtype": pinned.get("dtype") or spec.dtype or _default_dtype(device, config),
        "trust_remote_code": spec.trust_remote_code,
        # The study file wins here, since a smaller batch is the way out of a full memory.
        "batch_size": spec.batch_size or pinned.get("batch_size", DEFAULT_BATCH_SIZE),
    }


def _refuse_code_from_elsewhere(checkpoint: Checkpoint) -> None:
    """A class named "owner/name--module.Class" comes from a repository that nobody allowed."""
    for file in checkpoint.folder.glob("*config*.json"):
        if "--" in str(json.loads(file.read_bytes()).get("auto_map")):
            raise ModelUnavailable(
                f"Its {file.name} names code in another repository, which is neither allowed nor "
                "pinned. Copy the model and that code into one folder, and correct auto_map there."
            )


def _refuse_other_quantization(config: Any) -> None:
    """transformers would keep the checkpoint's own, and the record would say NF4."""
    if getattr(config, "quantization_config", None):
        raise ModelUnavailable(
            "Its weights are already quantized. Set model to the checkpoint that they were made "
            "from, or serve this one and enter it as a service."
        )


def _default_dtype(device: str, config: Any) -> str:
    if device == "cpu":
        return "float32"
    return "bfloat16" if config.model_type.startswith("gemma") else "float16"  # Gemma overflows


def load(checkpoint: Checkpoint, settings: Pins) -> tuple[Any, Any]:
    """The tokenizer and the model, set to pad on the left and to follow only our parameters."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    trusted = settings["trust_remote_code"]
    config = AutoConfig.from_pretrained(checkpoint.folder, trust_remote_code=trusted)
    tokenizer = _tokenizer(checkpoint, config, trusted)
    multimodal = _loads_only_as_multimodal(config, trusted)
    template_file = checkpoint.folder / "chat_template.json"  # only the image processor reads it
    if multimodal and not tokenizer.chat_template and template_file.is_file():
        tokenizer.chat_template = json.loads(template_file.read_bytes())["chat_template"]
    dtype = getattr(torch, settings["dtype"])
    loader = transformers.AutoModelForImageTextToText if multimodal else AutoModelForCausalLM
    model = loader.from_pretrained(
        checkpoint.folder,
        dtype=dtype,
        device_map={"": 0 if settings["device"] == "cuda" else "cpu"},
        quantization_config=BitsAndBytesConfig(
            load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=dtype
        ),
        use_safetensors=True,
        trust_remote_code=trusted,
    )
    if settings["device"] == "cpu":
        model = _tuned_for_cpu(model, dtype)
    # A checkpoint's own defaults would add penalties and top-k that no record shows.
    ends = model.generation_config.eos_token_id
    ends = {*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id} - {None}
    model.generation_config = GenerationConfig(
        do_sample=False, eos_token_id=sorted(ends), pad_token_id=tokenizer.pad_token_id
    )
    return tokenizer, model


def _tokenizer(checkpoint: Checkpoint, config: Any, trusted: bool) -> Any:
    # Some of these releases split words otherwise than in training, unless this is asked for.
    repairs = {"fix_mistral_regex": True} if config.model_type == "mistral3" else {}
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        checkpoint.folder, padding_side="left", trust_remote_code=trusted, **repairs
    )
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return tokenizer


def _loads_only_as_multimodal(config: Any, trusted: bool) -> bool:
    """Given no image, such a model is its language model."""
    own_code = trusted and "AutoModelForCausalLM" in getattr(config, "auto_map", {})
    causal = own_code or type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
    multimodal = type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
    return multimodal and not causal and not config.is_encoder_decoder


def _tuned_for_cpu(model: Any, dtype: torch.dtype) -> Any:
    # bitsandbytes unpacks every weight for every token, which is slow on a CPU.
    # Unpacking once gives the same NF4 values, where memory allows it.
    if model.num_parameters() * dtype.itemsize <= MAX_UNPACKED_BYTES:
        return model.dequantize()
    for layer in model.modules():
        # That kernel computes in bfloat16 whatever the dtype, and only some CPUs have it.
        if hasattr(layer, "support_avx512bf16_for_cpu"):
            layer.support_avx512bf16_for_cpu = False
    return model
