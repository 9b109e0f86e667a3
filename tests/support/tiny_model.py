"""Checkpoints with random weights, small enough to build in each test."""

import string

TEMPLATE = "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}assistant:"
_SIZES = {
    "hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2,
    "num_key_value_heads": 2, "head_dim": 32, "initializer_range": 0.5,
    "tie_word_embeddings": False, "bos_token_id": None, "eos_token_id": 0, "pad_token_id": 0,
}  # fmt: skip


def tiny_model(folder, kind="llama", template=TEMPLATE, vision=None, **config):
    """Save a model that reads and writes one character a token. Returns the folder."""
    import torch
    from tokenizers import Tokenizer, decoders, models
    from transformers import (
        AutoConfig,
        AutoModelForCausalLM,
        AutoModelForImageTextToText,
        PreTrainedTokenizerFast,
    )

    vocabulary = {token: n for n, token in enumerate(["<end>", *string.printable[:97]])}
    characters = Tokenizer(models.BPE(vocabulary, []))
    characters.decoder = decoders.Fuse()
    PreTrainedTokenizerFast(
        tokenizer_object=characters, eos_token="<end>", chat_template=template
    ).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"vocab_size": len(vocabulary), **_SIZES, **config}
    if vision:
        settings = AutoConfig.for_model(
            kind, text_config=sizes, vision_config=dict(vision), tie_word_embeddings=False
        )
        AutoModelForImageTextToText.from_config(settings).save_pretrained(folder)
    else:
        settings = AutoConfig.for_model(kind, **sizes)
        AutoModelForCausalLM.from_config(settings).save_pretrained(folder)
    return folder
