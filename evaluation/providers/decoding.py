"""Generating a batch from which finished rows leave.

`generate` computes every row until the last one ends. So it is stopped whenever a row ends, and
started again on the others, from their part of its cache.
"""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import DynamicCache, LogitsProcessorList, StoppingCriteriaList
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from evaluation.providers.rows import Row


@torch.inference_mode()
def finish_rows(model: Any, tokenizer: Any, rows: Sequence[Row]) -> None:
    padded = tokenizer.pad({"input_ids": [row.prompt.tokens for row in rows]}, return_tensors="pt")
    inputs = {name: padded[name].to(model.device) for name in ("input_ids", "attention_mask")}
    while True:
        output = _until_a_row_ends(model, rows, inputs)
        going = [index for index, row in enumerate(rows) if not row.finish_reason]
        if not going:
            return
        rows = [rows[index] for index in going]
        kept, mask = torch.tensor(going, device=model.device), inputs["attention_mask"]
        grown = output.sequences.shape[1] - mask.shape[1]
        inputs = {
            "input_ids": output.sequences[kept],
            "attention_mask": torch.nn.functional.pad(mask[kept], (0, grown), value=1),
        }
        if _can_resume(model, output.cache):  # else the remaining rows are read anew
            output.cache.reorder_cache(kept)
            inputs["cache"] = output.cache


def _can_resume(model: Any, cache: object) -> bool:
    """Only attention: resumed from a recurrent state, Mamba gave wrong tokens and no error."""
    if hasattr(model.base_model, "rope_deltas"):  # Qwen-VL keeps row offsets outside the cache
        return False
    attention = (DynamicLayer, DynamicSlidingWindowLayer)
    return isinstance(cache, DynamicCache) and all(type(each) in attention for each in cache.layers)


def _until_a_row_ends(model: Any, rows: Sequence[Row], inputs: dict[str, Any]) -> Any:
    def choose(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        if not scores.amax(-1).isfinite().all():  # greedy search would go on, and write rubbish
            raise FloatingPointError
        for row, own in zip(rows, scores, strict=True):
            row.choose(own)
        return scores

    def a_row_ended(sequences: torch.Tensor, *_: object, **__: object) -> torch.Tensor:
        for row, token in zip(rows, sequences[:, -1].tolist(), strict=True):
            row.take(token)
        ended = any(row.finish_reason for row in rows)
        return torch.full((len(rows),), ended, device=sequences.device)

    return model.generate(
        **inputs,
        max_new_tokens=max(row.request.max_tokens - len(row.tokens) for row in rows),
        logits_processor=LogitsProcessorList([choose]),
        stopping_criteria=StoppingCriteriaList([a_row_ended]),
        return_dict_in_generate=True,
    )
