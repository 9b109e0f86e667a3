"""What a run's calls say: first tokens, and their probabilities where the model gives them."""

from dataclasses import dataclass
from typing import Any

from evaluation.models import CanaryCall, CanaryRun

LONGEST_TOKEN = 20


@dataclass(frozen=True)
class Answer:
    probe: int
    token: str
    top: dict[str, float]  # the likeliest tokens' log probabilities, or nothing


def answers_of(run: CanaryRun) -> list[Answer]:
    """Of the calls that gave a first token. One that holds only reasoning gave none."""
    done = run.calls.filter(status=CanaryCall.Status.DONE).order_by("position")
    rows = done.values_list("probe", "text", "reasoning", "raw_text", "logprobs")
    return [
        Answer(probe, _first_word(text), _top(logprobs))
        for probe, text, reasoning, raw, logprobs in rows
        if text or (_top(logprobs) and not (reasoning or raw))
    ]


def have_probabilities(answers: list[Answer]) -> bool:
    return 2 * sum(bool(answer.top) for answer in answers) > len(answers)


def _first_word(text: str) -> str:
    """Not every model stops at one token."""
    return next(iter(text.split(maxsplit=1)), text)[:LONGEST_TOKEN]


def _top(logprobs: list[dict[str, Any]]) -> dict[str, float]:
    top = logprobs[0]["top"] if logprobs else {}
    return top if len(top) > 1 else {}  # the chosen token alone is no distribution
