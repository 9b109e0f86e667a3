"""Label Studio's JSON export, turned into one row for each rating."""

import json
import re
from collections.abc import Iterator
from typing import Any

from evaluation.common.errors import UserError
from evaluation.tables.cells import folded
from evaluation.tables.grid import Grid, Records, cell_text

_ADDED = ("rater", "criterion", "score")
_LEADING_NUMBER = re.compile(r"\s*(-?\d+(?:[.,]\d+)?)(?:\s*[-–—:=.)(]?\s*[^\W\d].*|\s*)", re.DOTALL)
Answer = tuple[str, str, str]  # who, to which control, what


def is_export(grid: Grid) -> bool:
    return {"data", "annotations"} <= set(grid.header)


def flatten(grid: Grid) -> Grid:
    """A task's data gives the columns, and each control that takes numbers is a criterion."""
    tasks = [_task(dict(zip(grid.header, row, strict=False)), line) for line, row in grid.records]
    keys = list(dict.fromkeys(k for _, data, _ in tasks for k in data if folded(k) not in _ADDED))
    given = [answer for *_, answers in tasks for answer in answers]
    criteria = {control for _, control, value in given if _LEADING_NUMBER.fullmatch(value)}
    if not criteria:
        raise UserError(
            "This Label Studio export has no scores. They come from a Rating or Number control, "
            "or from Choices that begin with a number."
        )

    def records() -> Records:
        for line, data, answers in tasks:
            cells = [cell_text(data.get(key)) for key in keys]
            for rater, control, value in answers:
                if control in criteria:
                    found = _LEADING_NUMBER.fullmatch(value)
                    yield line, [*cells, rater, control, found[1] if found else value]

    others = ", ".join(
        sorted({repr(control) for _, control, _ in given if control not in criteria})
    )
    notes = [f"Ignored controls that hold no score: {others}."] if others else []
    return Grid([*keys, *_ADDED], records(), grid.unit, notes)


def _task(cells: dict[str, str], line: int) -> tuple[int, dict[str, Any], list[Answer]]:
    try:
        annotations = json.loads(cells["annotations"] or "[]")
        answers = [answer for each in annotations for answer in _answers(each)]
        return line, dict(json.loads(cells["data"])), answers
    except (AttributeError, KeyError, TypeError, ValueError):
        raise UserError(
            f"Task {line} is not as Label Studio writes it. Export the project as JSON again."
        ) from None


def _answers(annotation: dict[str, Any]) -> Iterator[Answer]:
    if annotation.get("was_cancelled"):
        return
    who = annotation.get("completed_by")
    rater = cell_text((who.get("email") or who["id"]) if isinstance(who, dict) else who)
    for result in annotation["result"]:
        if (kind := result.get("type")) in ("rating", "number", "choices"):
            value = result["value"][kind]
            for each in value if isinstance(value, list) else [value]:
                yield rater, cell_text(result["from_name"]), cell_text(each)
