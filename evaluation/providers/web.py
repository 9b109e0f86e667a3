"""What an HTTP exchange that brought no answer amounts to."""

from collections.abc import Mapping
from typing import Any

import httpx2

from evaluation.design.remote_specs import WebSpec
from evaluation.providers.bounded import ReplyTooLarge
from evaluation.providers.faults import Fault, Kind, read_fault
from evaluation.providers.interface import Attempts
from evaluation.providers.replies import CUT_OFF, FILTERED, Reply

CONNECT_SECONDS = 10
_EMPTY_RESPONSES = {Kind.FILTERED: FILTERED, Kind.CUT_OFF: CUT_OFF}


def no_reply(cause: BaseException, place: str, attempts: Attempts) -> Fault:
    if not isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
        attempts.reply_lost()
    if isinstance(cause, ReplyTooLarge):
        return Fault(Kind.REJECTED, str(cause))
    return Fault(Kind.TRANSIENT, f"No reply from {place}: {str(cause) or 'timed out'}")


def unanswered(
    response: httpx2.Response,
    document: dict[str, Any],
    spec: WebSpec,
    sent: Mapping[str, Any],
    attempts: Attempts,
) -> Reply | Fault:
    """A filter's block and a spent token limit are responses, though empty ones."""
    if response.is_success and not document.get("error"):
        attempts.reply_lost()
    fault = read_fault(response.status_code, document, response.headers, spec, sent)
    ending = _EMPTY_RESPONSES.get(fault.kind)
    return Reply(finish_reason=ending) if ending else fault
