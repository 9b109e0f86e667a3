"""Reading JSON objects, one a line or all in one list, with their nested values."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from evaluation.common.errors import UserError
from evaluation.common.files import lines_of, read_text
from evaluation.tables.problems import quoted

MAX_DEPTH = 100
JsonRows = Iterator[tuple[int, dict[str, Any]]]


def read_json_rows(path: Path) -> JsonRows:
    return json_rows(path, read_text(path))


def json_rows(path: Path, content: str) -> JsonRows:
    """Each object with its line, or with its place in the list."""
    values: Iterable[tuple[int, Any]]
    if content.lstrip().startswith("["):
        unit, values = "entry", enumerate(_parsed(content, str(path)), 1)
    elif document := _spread_out(path, content):
        raise other_layout(path, document)
    else:
        lines = enumerate(lines_of(content), 1)
        unit = "line"
        values = ((n, _parsed(line, f"{path}, line {n}")) for n, line in lines if line.strip())
    for number, value in values:
        if not isinstance(value, dict):
            raise UserError(f"{path}, {unit} {number} is not a JSON object. Give one for each row.")
        yield number, value


def other_layout(path: Path, document: dict[str, Any]) -> UserError:
    keys = ", ".join(quoted(key, 30) for key in list(document)[:10])
    return UserError(
        f"{path} is JSON of another layout: one object, with the keys {keys}. Give one object for "
        "each row, one to a line or all in one list. import_responses and import_scores also "
        "read promptfoo's JSON output and Inspect's logs."
    )


def _spread_out(path: Path, content: str) -> dict[str, Any] | None:
    """The one object that the whole of several lines is, if it is one."""
    if next(lines_of(content), "").strip() == "{":  # then a fault in it is not one of line 1
        return dict(_parsed(content, str(path)))
    with suppress(ValueError, RecursionError):
        if "\n" in content.strip() and isinstance(document := json.loads(content), dict):
            return document
    return None


def _parsed(text: str, place: str) -> Any:
    try:
        value = json.loads(text)
        if text.count("[") + text.count("{") > MAX_DEPTH and _is_too_deep(value):
            raise RecursionError
        json.dumps(value, ensure_ascii=False).encode()  # half a surrogate pair cannot be stored
    except (ValueError, RecursionError) as error:
        reason = (
            f"it nests too deeply: over {MAX_DEPTH} levels"
            if isinstance(error, RecursionError)
            else error
        )
        raise UserError(
            f"{place} is not valid JSON ({getattr(error, 'msg', reason)}). "
            "Give one whole object on each line, or one list of objects."
        ) from error
    return value


def _is_too_deep(value: Any) -> bool:
    level: list[Any] = [[value]]
    for _ in range(MAX_DEPTH + 1):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in inner for item in items if isinstance(item, dict | list)]
    return bool(level)
