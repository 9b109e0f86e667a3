"""The `body` of an `http` model: a JSON value, some of whose texts stand for a call's values."""

import re
from collections.abc import Mapping
from typing import Any

from evaluation.design import extras

SETTINGS = ("temperature", "top_p", "max_tokens", "seed")
_TEXTS = ("prompt", "system")  # only these may stand inside a longer text
_NAMES = ("messages", *_TEXTS, "tools", *SETTINGS)
_PLACE = re.compile(rf"\{{({'|'.join(_NAMES)})\}}")
_MEANT_AS_PLACE = re.compile(rf"\{{+\s*\w+\s*\}}+|.*\{{\{{\s*({'|'.join(_NAMES)})\s*\}}\}}.*", re.S)


def places(template: object) -> set[str]:
    return {name for _, text in extras.texts(template) for name in _PLACE.findall(text)}


def check(template: Mapping[str, Any]) -> None:
    extras.check_recorded(template)
    for field, text in extras.texts(template):
        if _PLACE.fullmatch(text):
            continue
        if _MEANT_AS_PLACE.fullmatch(text):
            known = ", ".join(f'"{{{name}}}"' for name in _NAMES)
            raise ValueError(f"{field} = {text!r} names no value of a call; use one of {known}")
        if inside := sorted(places(text) - set(_TEXTS)):
            place = f"{{{inside[0]}}}"
            raise ValueError(f'{place} is no text, so make it a whole value: {field} = "{place}"')
    if not places(template) & {"messages", "prompt"}:
        raise ValueError('it would send no prompt; give one of its keys "{messages}" or "{prompt}"')


def filled(template: Any, values: Mapping[str, Any]) -> Any:
    """In one pass, so that a prompt which holds "{messages}" stays as it is."""
    if isinstance(template, dict):
        return {name: filled(item, values) for name, item in template.items()}
    if isinstance(template, list):
        return [filled(item, values) for item in template]
    if not isinstance(template, str):
        return template
    if whole := _PLACE.fullmatch(template):
        return values[whole[1]]
    return _PLACE.sub(lambda place: values[place[1]], template)
