"""Tokens and money. Amounts are whole billionths of the prices' currency, to sum exactly."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from evaluation.design.model_specs import ModelSpec
from evaluation.providers import Request

UNIT = 10**9
BYTES_PER_TOKEN = 4  # usual for English; no tokenizer is at hand for a service's model
USUAL_TEMPLATE_TOKENS = 8
MOST_TEMPLATE_TOKENS = 100  # some chat templates add a system prompt of their own
_MOST_REPORTED = 10**8  # a count beyond this is a fault of the service


class Tokens(NamedTuple):
    input: int
    output: int


def likely_tokens(text: str) -> int:
    return math.ceil(len(text.encode()) / BYTES_PER_TOKEN)


def likely_input(request: Request) -> int:
    return likely_tokens(request.sent_text) + USUAL_TEMPLATE_TOKENS


def worst_case(request: Request) -> Tokens:
    """No token is shorter than a byte."""
    size = len(request.sent_text.encode())
    return Tokens(size + MOST_TEMPLATE_TOKENS, request.max_tokens)


def reported_tokens(usage: Mapping[str, Any]) -> Tokens | None:
    """None where the service did not count. Some count reasoning only in the total."""
    sent, received, total = (
        count if isinstance(count := usage.get(key), int) and 0 <= count < _MOST_REPORTED else None
        for key in ("prompt_tokens", "completion_tokens", "total_tokens")
    )
    if not sent or received is None:
        return None
    return Tokens(sent, max(received, (total or 0) - sent))


def cost_of(spec: ModelSpec, tokens: Tokens) -> int | None:
    """None where the study file gives no prices."""
    if spec.provider == "local":
        return 0
    if spec.input_price is None or spec.output_price is None:
        return None
    per_million = tokens.input * spec.input_price + tokens.output * spec.output_price
    return round(per_million * (UNIT // 10**6))


def money(amount: int) -> str:
    """Two decimals, or as many as show two digits of a small amount."""
    decimals = max(2, 11 - len(str(amount))) if amount else 2
    return f"{amount / UNIT:,.{decimals}f}"
