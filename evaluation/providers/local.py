"""The `local` provider: transformers with bitsandbytes NF4, in batches of like length."""

import gc
import re
import textwrap
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime
from threading import Event
from typing import Any

import torch

from evaluation.design.model_specs import LocalSpec
from evaluation.providers import nf4
from evaluation.providers.chat import Prompt, fix_date, refuse_lost_system, refuse_unread, to_prompt
from evaluation.providers.checkpoints import Checkpoint
from evaluation.providers.decoding import finish_rows
from evaluation.providers.interface import (
    UNWATCHED,
    Attempts,
    Completion,
    Failure,
    ModelUnavailable,
    Pins,
    Request,
)
from evaluation.providers.rows import Row
from evaluation.providers.written_calls import with_written_calls

_NOT_PARAMETERS = ("model", "requested_revision")
_NO_MEMORY = re.compile(r"out of memory|can(no|')t allocate|not enough memory|alloc_failed", re.I)
_FREE_MEMORY = "Free some, or use a machine with more."


class LocalProvider:
    concurrency = 1

    def __init__(self, spec: LocalSpec, checkpoint: Checkpoint, pinned: Pins) -> None:
        self._model_id, self._template_arguments = spec.model, spec.template_arguments
        with _explained(f"Cannot load {spec.model}"):
            self.pinned = nf4.settle(spec, checkpoint, pinned)
            self._tokenizer, self._model = nf4.load(checkpoint, self.pinned)
        refuse_unread(self._tokenizer, self._template_arguments)
        with _explained(f"Cannot apply the chat template of {spec.model}"):
            refuse_lost_system(self._tokenizer, spec.system, self._template_arguments)
        day = date.fromisoformat(pinned.get("template_date") or str(datetime.now(UTC).date()))
        if fix_date(self._tokenizer, day):
            self.pinned["template_date"] = day.isoformat()
        config = self._model.config.get_text_config()
        self._context = getattr(config, "max_position_embeddings", None) or float("inf")

    def batches(self, requests: Sequence[Request]) -> list[list[int]]:
        """Longest first, so that a lack of memory shows at once.

        A batch's shape changes rounding, and so answers. Batches therefore follow from the prompts
        alone, not from their order: they are the same in every wave, and after a resume. Sampled
        answers end at other places each week, so they never share a batch with greedy ones.
        """
        lengths = [len(self._prompt(request).tokens) for request in requests]
        keys = [
            (-n, r.prompt, r.system, r.sent_text) for n, r in zip(lengths, requests, strict=True)
        ]
        groups: dict[tuple[int, bool], list[int]] = defaultdict(list)
        too_long = []
        for index in sorted(range(len(requests)), key=keys.__getitem__):
            request = requests[index]
            if lengths[index] + request.max_tokens > self._context:
                too_long.append([index])
            else:
                groups[request.max_tokens, request.temperature > 0].append(index)
        size = self.pinned["batch_size"]
        return too_long + [
            group[at : at + size] for group in groups.values() for at in range(0, len(group), size)
        ]

    def complete(
        self, batch: Sequence[Request], stop: Event, attempts: Attempts = UNWATCHED
    ) -> list[Completion | Failure]:
        ends = self._model.generation_config.eos_token_id
        rows = [Row(request, self._prompt(request), self._tokenizer, ends) for request in batch]
        needed = max(len(row.prompt.tokens) + row.request.max_tokens for row in rows)
        if needed > self._context:
            error = (
                f"The prompt and max_tokens come to {needed:,} tokens, and the model holds "
                f"{self._context:,}. Shorten the prompt or lower max_tokens."
            )
            return [Failure(error)] * len(batch)
        called_at, started = datetime.now(UTC), time.perf_counter()
        with _explained(f"{self._model_id} failed while generating", len(batch)):
            finish_rows(self._model, self._tokenizer, rows)
        latency = time.perf_counter() - started
        return [self._completion(row, called_at, latency) for row in rows]

    def close(self) -> None:
        del self._model
        gc.collect()
        torch.cuda.empty_cache()

    def _prompt(self, request: Request) -> Prompt:
        with _explained(f"Cannot apply the chat template of {self._model_id}"):
            return to_prompt(self._tokenizer, request, self._template_arguments)

    def _completion(self, row: Row, called_at: datetime, latency: float) -> Completion:
        read, written = len(row.prompt.tokens), len(row.tokens) + (row.finish_reason == "stop")
        return Completion(
            **with_written_calls(row.texts, row.request.tools),
            requested_model=self._model_id,
            returned_model=f"{self._model_id}@{self.pinned['revision']}",
            parameters=self._parameters(row),
            called_at=called_at,
            finish_reason=row.finish_reason,
            usage={
                "prompt_tokens": read,
                "completion_tokens": written,
                "total_tokens": read + written,
            },
            latency_seconds=latency,
            logprobs=row.logprobs,
        )

    def _parameters(self, row: Row) -> dict[str, Any]:
        request = row.request
        where_used = {
            "top_logprobs": request.top_logprobs,
            "system_role": row.prompt.system_role,
            "template_arguments": self._template_arguments,
            "stop_when_settled": request.settled is not None,
        }
        return {
            "temperature": request.temperature,
            "top_p": request.top_p,
            "max_tokens": request.max_tokens,
            "seed": request.seed,
            **{name: value for name, value in where_used.items() if value},
            "chat_template": bool(self._tokenizer.chat_template),
            **{name: value for name, value in self.pinned.items() if name not in _NOT_PARAMETERS},
        }


@contextmanager
def _explained(what: str, batch_size: int = 1) -> Iterator[None]:
    """These libraries raise every kind of error, and none may end the other models' run."""
    try:
        yield
    except ModelUnavailable:
        raise
    except Exception as error:
        raise ModelUnavailable(f"{what}: {_remedy(error, batch_size)}") from None


def _remedy(error: Exception, batch_size: int) -> str:
    if isinstance(error, MemoryError | torch.OutOfMemoryError) or _NO_MEMORY.search(str(error)):
        smaller = f"Free some, or lower its batch_size to {batch_size // 2}."
        return f"out of memory. {smaller if batch_size > 1 else _FREE_MEMORY}"
    if isinstance(error, FloatingPointError):
        return 'its numbers overflowed. Set its dtype to "bfloat16" or "float32".'
    if "trust_remote_code" in str(error):
        return (
            "it needs the Python code in its repository, which would run with your rights. "
            "Read that code. To allow it, set trust_remote_code = true for this model."
        )
    cause = textwrap.shorten(f"{type(error).__name__}: {error}", 300)
    return f"{cause} It must be a causal language model with safetensors weights."
