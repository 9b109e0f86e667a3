"""What the user must do about an error, where no prompt can succeed before that."""

import re
from collections.abc import Collection, Mapping
from typing import Any, get_args

from evaluation.design.model_specs import OpenAISpec, OptionalParameter
from evaluation.design.remote_specs import WebSpec

_WRONG_KEY = re.compile(r"invalid_api_key|(incorrect|invalid|a valid) api key|api key not valid")
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|model_decommissioned|invalid.model|unknown.model|not a valid model"
    r"|model\b.{0,100}(not found|does not exist)"
)
_TOO_LONG = re.compile(r"context.(length|size|window)|too long")
_UNSUPPORTED = re.compile(
    r"(unsupported|unknown|unrecognized).(parameter|value|request argument)|requested parameters"
)
_NOT_BOTH = re.compile(r"\bboth\b|only one|together|same time|simultaneous|mutually exclusive")
_BOUND = re.compile(r"less than|greater than|at most|max|between|range|exceed|up to|<=")
_WHOLE_NUMBER = re.compile(r"(?<![\w.-])\d{1,4}(?![\w-]|\.\d)")
_MOST_LOGPROBS = re.compile(r"The service gives at most (\d+) token probabilities")
_OMIT = "each call records what was sent."


def remedy_for(status: int, said: str, spec: WebSpec, sent: Mapping[str, Any]) -> str:
    """Empty where other prompts may succeed. `said`: the error's words, in lower case."""
    about_request = status in (200, 400, 422)
    if 300 <= status < 400:
        key = spec.ADDRESS_KEY
        return f"The service redirects, and keys are not sent on. Put its new address in {key}."
    if not isinstance(spec, OpenAISpec):
        if status in (404, 405, 410):
            return "Check url in the study file: it must take a POST of JSON."
        return _key_remedy(spec) if status in (401, 403) else ""
    # OpenAI rejects logprobs with a 403, and OpenRouter any parameter with a 404.
    if (status == 403 and "logprobs" in said) or (status == 404 and _UNSUPPORTED.search(said)):
        return _parameter_remedy(said, spec, sent) or _any_parameter_remedy(sent)
    if status in (401, 403) or (about_request and _WRONG_KEY.search(said)):
        return _key_remedy(spec)
    if status in (404, 405, 410) or (about_request and _UNKNOWN_MODEL.search(said)):
        return "Check model and base_url (which usually ends in /v1) in the study file."
    if status in (400, 422) and not _TOO_LONG.search(said):
        unnamed = _any_parameter_remedy(sent) if _UNSUPPORTED.search(said) else ""
        return _parameter_remedy(said, spec, sent) or unnamed
    return ""


def most_logprobs(remedy: str) -> int:
    """How many token probabilities a remedy says that the service gives; 0 where it does not."""
    return int(stated[1]) if (stated := _MOST_LOGPROBS.match(remedy)) else 0


def _key_remedy(spec: WebSpec) -> str:
    if spec.variables:
        return f"Check the key in {' and '.join(spec.variables)}, and that it may use this model."
    return "Put the service's key in an environment variable, and name that in api_key_env."


def _parameter_remedy(said: str, spec: OpenAISpec, sent: Mapping[str, Any]) -> str:
    """For the first of the sent parameters that the error names: later ones are often advice."""
    names = {name.lower(): name for name in sent}
    words = (word for word in re.findall(r"[\w-]+", said) if word in names)
    if (name := names.get(next(words, ""))) is None:
        return ""
    if {"temperature", "top_p"} <= sent.keys() and _forbids_both(said):
        name = "top_p"  # without temperature there would be no greedy decoding
        if name not in spec.extra_body:
            return _top_p_remedy(sent[name])
    if name in spec.extra_body:
        return f"The service rejects {name}. Change or remove it in this model's extra_body."
    if name.startswith("max_"):
        return (
            "The service rejects the token limit. In the study file, change max_tokens, or set "
            'this model\'s max_tokens_parameter to "max_tokens" or "max_completion_tokens".'
        )
    if name.endswith("logprobs") and (most := _stated_cap(said, sent.get("top_logprobs", 0))):
        return (
            f"The service gives at most {most} token probabilities. Lower the number: set "
            f"top_logprobs = {most} under [judge] in the study file."
        )
    entry = "logprobs" if name == "top_logprobs" else name
    return (
        f'The service rejects {name}. To go without it, add "{entry}" to this model\'s omit '
        f'list in the study file (omit = ["{entry}"]); {_OMIT}'
    )


def _forbids_both(said: str) -> bool:
    return "temperature" in said and bool(re.search("top.?p", said) and _NOT_BOTH.search(said))


def _top_p_remedy(top_p: float) -> str:
    effect = "At 1 it has no effect" if top_p == 1 else f"The study's {top_p} then does not apply"
    return (
        'The service takes only one of two sampling settings. Add "top_p" to this model\'s omit '
        f'list in the study file (omit = ["top_p"]). {effect}; {_OMIT}'
    )


def _stated_cap(said: str, asked: int) -> int:
    """The limit below `asked` that the error states; 0 where it states none."""
    numbers = map(int, _WHOLE_NUMBER.findall(said)) if _BOUND.search(said) else []
    return max((number for number in numbers if number < asked), default=0)


def _any_parameter_remedy(sent: Collection[str]) -> str:
    optional = ", ".join(f'"{name}"' for name in get_args(OptionalParameter) if name in sent)
    return (
        "The service rejects part of the request. See which parameters the model takes, and check "
        f"extra_body or add the others to its omit list (sent: {optional or 'none'}); {_OMIT}"
    )
