"""Completions that end inside their reasoning, and so measure the token limit."""

from collections import Counter
from collections.abc import Iterator

from evaluation.common.text import counted
from evaluation.models import Audit, Trace
from evaluation.providers.text import split_reasoning


def reasoning_warnings(audit: Audit) -> Iterator[str]:
    done = Trace.objects.filter(checkpoint__audit=audit, status=Trace.Status.DONE)
    unparsed = done.filter(parsed="").order_by("checkpoint")
    columns = ("checkpoint", "text", "reasoning", "finish_reason", "parameters")
    ended: Counter[int] = Counter()
    for checkpoint, text, reasoning, finish, parameters in unparsed.values_list(*columns):
        texts = split_reasoning(text, reasoning)
        # A service may keep its reasoning to itself, and return nothing at the limit.
        hidden = finish == "length" and "device" not in parameters
        if not texts["text"].strip() and (texts["reasoning"] or hidden):
            ended[checkpoint] += 1
    for each in audit.checkpoints.filter(pk__in=ended).order_by("line", "generation"):
        total = counted(done.filter(checkpoint=each).count(), "answer")
        yield (
            f"{ended[each.pk]:,} of {total} of {each.name} ended inside the reasoning. They are "
            "unparsed, which can pass for drift. Turn the model's thinking off, or raise "
            "generation.max_tokens, under a new audit name."
        )
