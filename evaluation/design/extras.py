"""Checks on what a study file adds to a service's requests. No message quotes a value."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
TELLING_LENGTH = 8

_KNOWN_KEY = re.compile(r"\b(sk-|gsk_|hf_|xai-|pplx-|nvapi-|AIza)(?=[\w-]*[A-Z\d])[\w-]{12,}")
RANDOM_RUN = re.compile(r"(?=[A-Za-z]*\d)[A-Za-z\d]{20,}")
_MIXED_CASE_RUN = re.compile(r"(?=[^\W_]*\d)(?=[^\W_]*[a-z])(?=[^\W_]*[A-Z])[^\W_]{20,}")
SECRET_NAME = re.compile(
    r"(^|[-_])(auth|authorization|(api)?key|token|secret|password|cookie|sig(nature)?)$", re.I
)
_SECRET_FIELD = re.compile(r"(api_?key|access_token|secret|password|authorization)$", re.I)
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_TRANSPORT_HEADERS = {"host", "content-length", "content-type", "transfer-encoding", "connection"}
_IN_A_HEADER = 'put it in an environment variable, and write "${THAT_VARIABLE}" in extra_headers'

# Each field that the protocol sets, and the entry of `omit` that gives it up.
_OMITTABLE = {name: name for name in ("temperature", "top_p", "seed", "store", "logprobs")} | {
    "top_logprobs": "logprobs"
}
_RESERVED = {
    **dict.fromkeys(("model", "models"), "a study follows the one model that its entry names"),
    **dict.fromkeys(("messages", "prompt"), "the prompts come from the bank"),
    **dict.fromkeys(("stream", "stream_options", "n"), "a call gets one whole answer"),
    **dict.fromkeys(
        ("max_tokens", "max_completion_tokens", "n_predict"),
        "the token limit is the study's max_tokens",
    ),
}


def looks_like_key(text: str) -> bool:
    return bool(_KNOWN_KEY.search(text) or _MIXED_CASE_RUN.search(text))


def is_stand_in(key: str) -> bool:
    """Whether a key is a filler such as "none", which other text may hold by chance."""
    return len(key) < TELLING_LENGTH or (key.isalpha() and len(key) < 2 * TELLING_LENGTH)


def check_headers(headers: Mapping[str, str]) -> None:
    if len({name.lower() for name in headers}) < len(headers):
        raise ValueError("a header is given twice; remove one")
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name) or looks_like_key(name):
            raise ValueError('write each header as a name and a value, such as X-Title = "study"')
        if name.lower() in _TRANSPORT_HEADERS:
            raise ValueError(f"{name} is set by the connection itself; remove it")
        if not (value.isascii() and value.isprintable()):
            raise ValueError(f"{name} may hold only printable ASCII characters")
        literal = VARIABLE.sub(" ", value)
        if "$" in literal:
            raise ValueError(f'in {name}, write a variable with braces: "${{THE_VARIABLE}}"')
        spelled_out = SECRET_NAME.search(name) and literal == value
        if spelled_out or looks_like_key(value) or RANDOM_RUN.search(value):
            raise ValueError(f"{name} seems to hold a key; {_IN_A_HEADER}")


def check_query(query: Mapping[str, str]) -> None:
    for name, value in query.items():
        both = f"{name} {value}"
        if SECRET_NAME.search(name) or looks_like_key(both) or RANDOM_RUN.search(both):
            raise ValueError(f"a query may hold no key; {_IN_A_HEADER}")
        _refuse_variable(value)


def check_body(body: Mapping[str, Any], omitted: Collection[str]) -> None:
    for name in body:
        if name in _RESERVED:
            raise ValueError(f"remove {name}: {_RESERVED[name]}")
        if (entry := _OMITTABLE.get(name)) and entry not in omitted:
            raise ValueError(
                f"{name} would override the study's own. Remove it, or, to send this value "
                f'instead, also add "{entry}" to this model\'s omit list'
            )
    check_recorded(body)


def check_recorded(body: Mapping[str, Any]) -> None:
    try:
        json.dumps(body, allow_nan=False)
    except (TypeError, ValueError):
        raise ValueError("JSON has no dates, nan or inf; put such a value in quotes") from None
    for name, text in texts(body):
        if _SECRET_FIELD.search(name) or looks_like_key(f"{name} {text}"):
            raise ValueError(f"the body is recorded, so it may hold no key; {_IN_A_HEADER}")
        _refuse_variable(text)


def _refuse_variable(text: str) -> None:
    if VARIABLE.search(text):
        raise ValueError("variables are read only in extra_headers; write the value itself")


def texts(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    """Every string in a JSON value, with the name of its field."""
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, Mapping):
        for field, item in value.items():
            yield from texts(item, field)
    elif isinstance(value, list):
        for item in value:
            yield from texts(item, name)
