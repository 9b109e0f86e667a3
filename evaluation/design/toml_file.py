"""Reading a TOML file into a schema, with errors that name the key and the remedy."""

import difflib
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from evaluation.common.errors import UserError
from evaluation.common.files import read_text
from evaluation.design.section import FROM_FILE

Schema = TypeVar("Schema", bound=BaseModel)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UserError(
            f"{path} is not valid TOML: {error}. Text goes in straight quotes, and a Windows "
            "path in single ones."
        ) from None
    except RecursionError:
        raise UserError(f"{path} is nested too deeply to be a settings file.") from None


def validate(path: Path, document: dict[str, Any], schema: type[Schema]) -> Schema:
    try:
        return schema.model_validate(document, context=FROM_FILE)
    except ValidationError as error:
        known = set(_keys(schema.model_json_schema()))
        # Values stay out of the message: one of them could be a pasted key.
        lines = [f"  {_place(e, document)}: {_problem(e, known)}" for e in error.errors()[:20]]
        raise UserError("\n".join([f"{path} cannot be loaded:", *lines])) from None


def _keys(json_schema: dict[str, Any]) -> Iterator[str]:
    for table in [json_schema, *json_schema.get("$defs", {}).values()]:
        yield from table.get("properties", {})


def _place(error: ErrorDetails, document: Any) -> str:
    """The key as the user wrote it, such as `models[2].base_url`, counting entries from 1."""
    place = ""
    for part in error["loc"]:
        if isinstance(part, int):
            place += f"[{part + 1}]"
            document = document[part] if isinstance(document, list) and document[part:] else None
        elif isinstance(document, dict) and part == document.get("provider"):
            continue  # pydantic's name for the branch that it tried
        else:
            place += f".{part}"
            document = document.get(part) if isinstance(document, dict) else None
    return place.lstrip(".") or "the file"


def _problem(error: ErrorDetails, known: set[str]) -> str:
    context = error.get("ctx", {})
    match error["type"]:
        case "extra_forbidden":
            return _unknown(str(error["loc"][-1]), known)
        case "missing":
            return "is missing. Add it."
        case "union_tag_not_found":
            return f"needs a {context['discriminator']} key. Add it."
        case "union_tag_invalid":
            return f"{context['discriminator']} must be one of {context['expected_tags']}."
        case "value_error":
            return f"{context['error']}".rstrip(".") + "."
        case "tuple_type":
            return "should be a list, in square brackets (for tables: [[double brackets]])."
        case "model_type" | "model_attributes_type":
            return "should be a table, under a [heading]."
    return error["msg"].removeprefix("Input ") + "."


def _unknown(key: str, known: set[str]) -> str:
    if key in known:
        return "does not belong here. Move it under its own heading, or remove it."
    if key.lower() in ("api_key", "apikey", "key", "token"):
        return "keys never go in this file. Name an environment variable in api_key_env."
    close = difflib.get_close_matches(key.lower(), sorted(known), n=1)
    return f"unknown key. Did you mean {close[0]}?" if close else "unknown key. Remove it."
