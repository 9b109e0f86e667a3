"""What a service's error means: try again, give up on the prompt, or stop the model."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from evaluation.design.remote_specs import WebSpec
from evaluation.providers.pauses import requested_pause
from evaluation.providers.remedies import remedy_for

_FILTERED = re.compile(
    r"content_filter|content.?policy|(cyber|bio)_policy|invalid_prompt|request blocked: "
    r"|content (filtering|management) policy|responsibleaipolicy|moderation_blocked"
    r"|(input|prompt|content) was flagged|data.?inspection.?failed|content exists risk"
    r"|(inappropriate|prohibited|sensitive).?content|violates usage guidelines|敏感内容"
    r"|our safety system|blocked (due to|by|for) safety|censorship_blocked"
)
_CUT_OFF = re.compile(
    r"could not finish the message|output limit was reached"
    r"|max_(completion_|output_)?tokens\W? (limit )?(was|has been) (reached|exhausted|used up)"
    r"|reasoning( tokens)? (used up|exhausted|consumed)"
)
_PERIOD = re.compile(
    r"(?P<daily>per[ _-]?day|daily|\b[rt]pd\b|per 86400 ?s)|(?P<monthly>per[ _-]?month|monthly)"
    r"|per[ _-]?(min|sec|hour)|\b[rt]pm\b"
)
_USAGE_LIMIT = re.compile(r"api usage limits?|spend(ing)?.limit")
_LIMIT_AND_REQUEST = re.compile(r"limit:? (\d{1,12})\b.{0,40}?requested:? ~?(\d{1,12})")
_BILLING_CODE = re.compile(r"insufficient_(quota|balance|credit)|billing")
_NO_CREDIT = re.compile(
    r"credit balance is too low|insufficient (balance|credit)|key limit exceeded"
)


class Kind(Enum):
    TRANSIENT = auto()
    REJECTED = auto()  # this prompt only
    FILTERED = auto()  # counts as a response
    CUT_OFF = auto()  # counts as a response, too
    FATAL = auto()


@dataclass(frozen=True)
class Fault:
    kind: Kind
    detail: str
    remedy: str = ""
    retry_after: float = 0


def read_fault(
    status: int,
    document: dict[str, Any],
    headers: Mapping[str, str],
    spec: WebSpec,
    sent: Mapping[str, Any],
) -> Fault:
    """Judge a reply that holds no completion. A 200 can be one. `sent` has the parameters."""
    error = _error_in(document)
    if status == 200 and isinstance(error.get("code"), int):
        status = error["code"]
    message = _message_of(error)
    routed_as = _metadata(error).get("error_type")
    codes = f"{error.get('type')} {error.get('code')} {routed_as}".lower()
    said = f"{codes} {error.get('param')} {message[:2000]}".lower()
    detail = f"HTTP {status}: {message}"

    # OpenRouter's 403 is no wrong key where a filter or the model itself declined the prompt.
    if status in (200, 400, 403, 451) and (_FILTERED.search(said) or routed_as == "refusal"):
        return Fault(Kind.FILTERED, detail)
    if status in (200, 400) and _CUT_OFF.search(said):
        return Fault(Kind.CUT_OFF, detail)
    # A 429's message may mention billing, and be a passing rate limit all the same.
    if status == 402 or _BILLING_CODE.search(codes) or (status < 429 and _NO_CREDIT.search(said)):
        return Fault(Kind.FATAL, detail, "The account has no credit or quota left. Add some.")
    if quota := _spent_quota(status, said, error):
        remedy = f"The {quota} is used up. Raise it, or run again once it is renewed."
        return Fault(Kind.FATAL, detail, remedy)
    if remedy := remedy_for(status, said, spec, sent):
        return Fault(Kind.FATAL, detail, remedy)
    passing = not 400 <= status < 500 or status in (408, 409, 425, 429)
    passing = passing or headers.get("x-should-retry") == "true"
    if "request too large" in said:
        # A request larger than a whole minute's allowance gets this for ever; a smaller one not.
        sizes = _LIMIT_AND_REQUEST.search(said.replace(",", ""))
        passing = sizes is not None and int(sizes[2]) <= int(sizes[1])
    if passing:
        return Fault(Kind.TRANSIENT, detail, retry_after=requested_pause(headers, said))
    return Fault(Kind.REJECTED, detail)


def _spent_quota(status: int, said: str, error: dict[str, Any]) -> str:
    """The name of a quota that no pause within a run renews; else nothing."""
    if status in (400, 403, 429) and _USAGE_LIMIT.search(said):
        return "account's usage limit"
    if status not in (403, 429):
        return ""
    # Gemini names its quotas only in the details, and asks for a short pause all the same.
    for name in re.findall(r"quotaId\W+([\w-]{1,100})", str(error)):
        if period := _long_period(name.lower()):
            return f"{period} quota {name}"
    return f"{period} quota" if (period := _long_period(said)) else ""


def _long_period(said: str) -> str | None:
    """By the first period that is named: a later one is often an offer."""
    period = _PERIOD.search(said)
    return period.lastgroup if period else None


def _error_in(document: dict[str, Any]) -> dict[str, Any]:
    choices = document.get("choices")
    choice = choices[0] if isinstance(choices, list) and choices else None
    in_choice = choice.get("error") if isinstance(choice, dict) else None
    error = document.get("error") or in_choice or document
    return error if isinstance(error, dict) else {"message": error}


def _message_of(error: dict[str, Any]) -> str:
    message = str(error.get("message") or error.get("detail") or "the reply holds no completion")
    raw = _metadata(error).get("raw")
    return f"{message}: {raw}" if raw else message


def _metadata(error: dict[str, Any]) -> dict[str, Any]:
    """Where a router passes on its provider's own words, and what it makes of them."""
    metadata = error.get("metadata")
    return metadata if isinstance(metadata, dict) else {}
