"""Label Studio's JSON export, turned into one row for each rating."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from evaluation.common.errors import UserError
from evaluation.common.text import counted
from evaluation.tables.cells import folded, or_missing
from evaluation.tables.grid import Grid, Records, cell_text
from evaluation.tables.layout import Layout
from evaluation.tables.problems import quoted

_ADDED = ("rater", "criterion", "score")
_LEADING_NUMBER = re.compile(r"\s*(-?\d+(?:[.,]\d+)?)(?:\s*[-–—:=.)(]?\s*[^\W\d].*|\s*)", re.DOTALL)
_NOT_APPLICABLE = re.compile(r"\s*(?:n/a|not applicable)\b", re.IGNORECASE)


class _Answer(NamedTuple):
    control: str
    kind: str
    value: str


@dataclass(frozen=True)
class _Task:
    line: int
    data: dict[str, Any]
    answers: dict[str, list[_Answer]]  # of each user's latest annotation
    replaced: int  # earlier annotations by the same users

    @property
    def rater(self) -> str:
        """The one that the task itself names, if it does."""
        named = (value for key, value in self.data.items() if folded(key) == "rater")
        return cell_text(next(named, None)).strip()


def is_export(grid: Grid) -> bool:
    return {"data", "annotations"} <= set(grid.header)


def refuse_flat_export(grid: Grid, layout: Layout) -> None:
    """Unless `--map` has made a plain table of it."""
    is_flat = {"annotator", "annotation_id", "lead_time"} <= set(grid.header)
    if is_flat and "score" not in layout.locate(grid.header):
        raise UserError(
            "This is Label Studio's JSON-MIN or CSV export, in which a chosen score cannot be told "
            "from a task's own data. Export the project again, and choose the format JSON."
        )


def flatten(grid: Grid, layout: Layout, prefix: str = "") -> tuple[Grid, set[str]]:
    """A task's data gives the columns, and each control that takes numbers is a criterion.

    Also returns the raters who are known by nothing but their number in that install.
    """
    tasks = [_task(dict(zip(grid.header, row, strict=False)), line) for line, row in grid.records]
    keys = list(dict.fromkeys(k for task in tasks for k in task.data if folded(k) not in _ADDED))
    annotations = [answers for task in tasks for answers in task.answers.values()]
    criteria = {
        a.control for each in annotations for a in each if _LEADING_NUMBER.fullmatch(a.value)
    }
    if not criteria:
        raise UserError(
            "This Label Studio export has no scores. They come from a Rating or Number control, "
            "or from Choices that begin with a number."
        )
    numbered: set[str] = set()
    if layout.locate([*keys, *_ADDED]).get("rater") == len(keys):  # not another key, by --map
        _refuse_shared_names(tasks)
        users = {user for task in tasks if not task.rater for user in task.answers}
        numbered = set() if prefix else set(filter(str.isdigit, users))

    def records() -> Records:
        for task in tasks:
            cells = [cell_text(task.data.get(key)) for key in keys]
            for user, answers in task.answers.items():
                rater = task.rater or (prefix + user if user.isdigit() else user)
                for control, _, value in answers:
                    if control in criteria:
                        yield task.line, [*cells, rater, control, _score(value)]

    notes = [*_missing_notes(annotations, criteria), *_left_out_notes(tasks, criteria)]
    return Grid([*keys, *_ADDED], records(), grid.unit, notes), numbered


def _score(value: str) -> str:
    if found := _LEADING_NUMBER.fullmatch(value):
        return found[1]
    return "" if _NOT_APPLICABLE.match(value) else or_missing(str)(value) or ""


def _missing_notes(annotations: list[list[_Answer]], criteria: set[str]) -> Iterator[str]:
    stars = {a.control for each in annotations for a in each if a.kind == "rating"} & criteria
    if stars:
        yield (
            f"Label Studio's Rating control ({_listed(stars)}) cannot store 0. Where a rater gave "
            "no stars to mean 0, the score is missing, and the means come out too high. For a "
            "scale with 0, use a Choices or Number control."
        )
    for control in sorted(criteria):
        if lacking := sum(all(a.control != control for a in each) for each in annotations):
            yield (
                f"No result for {quoted(control)} in {lacking:,} of "
                f"{counted(len(annotations), 'annotation')}: counted as not rated, never as 0."
            )


def _left_out_notes(tasks: list[_Task], criteria: set[str]) -> Iterator[str]:
    if replaced := sum(task.replaced for task in tasks):
        yield f"Left out {counted(replaced, 'annotation')} whose author saved a later one."
    controls = {a.control for task in tasks for each in task.answers.values() for a in each}
    if others := controls - criteria:
        yield f"Ignored controls that hold no score: {_listed(others)}."
    if keys := {key for task in tasks for key in task.data if folded(key) in _ADDED[1:]}:
        yield f"Ignored in the tasks' data, since the controls give them: {_listed(keys)}."


def _refuse_shared_names(tasks: list[_Task]) -> None:
    for task in tasks:
        if task.rater and len(task.answers) > 1:
            raise UserError(
                f"Task {task.line} names the rater {quoted(task.rater)}, but {len(task.answers)} "
                "users annotated it. To take the users as raters, remove rater from its data."
            )


def _task(cells: dict[str, str], line: int) -> _Task:
    try:
        given = [a for a in json.loads(cells["annotations"] or "[]") if not a.get("was_cancelled")]
        given.sort(key=lambda a: (a.get("updated_at") or a.get("created_at") or "", a.get("id", 0)))
        latest = {_user(annotation): list(_answers(annotation)) for annotation in given}
        return _Task(line, dict(json.loads(cells["data"])), latest, len(given) - len(latest))
    except (AttributeError, KeyError, TypeError, ValueError):
        raise UserError(
            f"Task {line} is not as Label Studio writes it. Export the project as JSON again."
        ) from None


def _user(annotation: dict[str, Any]) -> str:
    who = annotation.get("completed_by")
    return cell_text((who.get("email") or who["id"]) if isinstance(who, dict) else who)


def _answers(annotation: dict[str, Any]) -> Iterator[_Answer]:
    for result in annotation["result"]:
        if (kind := result.get("type")) in ("rating", "number", "choices"):
            value = result["value"][kind]
            for each in value if isinstance(value, list) else [value]:
                yield _Answer(cell_text(result["from_name"]), kind, cell_text(each))


def _listed(names: set[str]) -> str:
    return ", ".join(map(quoted, sorted(names)))
