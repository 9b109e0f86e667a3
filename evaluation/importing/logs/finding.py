"""Telling a tool's log from a table, by its content."""

import json
from pathlib import Path
from typing import Any

from evaluation.common.errors import UserError
from evaluation.common.files import decode, read_bytes
from evaluation.importing.logs import inspect_ai, promptfoo
from evaluation.importing.logs.runs import Run

_BEFORE_JSON = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"  # byte-order marks, UTF-16's zeros, and space


def run_in(path: Path, data: bytes) -> Run | None:
    """None if the file is no log."""
    try:
        if data.startswith(b"PK"):
            return inspect_ai.read_archive(path, data)
        document = _one_object(path, data)
        if promptfoo.is_output(document):
            return promptfoo.read_output(str(path), document)
        if inspect_ai.is_log(document):
            return inspect_ai.read_log(str(path), document, document.get("samples") or ())
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError) as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise UserError(
            f"{path} looks like a log of promptfoo or Inspect, but {fault}. Give the file as the "
            "tool wrote it. If you did, write its results as a table."
        ) from error
    return None


def runs_under(folder: Path, notes: list[str]) -> list[Run]:
    """Oldest first. A copy of a run, or a try that a later one took over, counts once."""
    runs, others = [], []
    for path in sorted(each for each in folder.rglob("*") if each.is_file()):
        is_candidate = path.suffix.lower() in (".eval", ".json") and not path.name.startswith(".")
        if is_candidate and (run := run_in(path, read_bytes(path))):
            runs.append(run)
        else:
            others.append(str(path.relative_to(folder)))
    if not runs:
        raise UserError(
            f"{folder} is a folder with no log of promptfoo or Inspect. For a table, name its file."
        )
    runs.sort(key=lambda run: run.started.timestamp())
    latest = {run.identity or run.source: run for run in runs}
    kept = [run for run in runs if latest[run.identity or run.source] is run]
    replaced = [run.source for run in runs if latest[run.identity or run.source] is not run]
    for reason, names in (("no readable log", others), ("the same run as another", replaced)):
        if names:
            listed = ", ".join(names[:10]) + ", …" * (len(names) > 10)
            notes.append(f"Passed over, as {reason}: {listed}.")
    return kept


def _one_object(path: Path, data: bytes) -> dict[str, Any]:
    if data[:1000].lstrip(_BEFORE_JSON).startswith(b"{"):
        try:
            return dict(json.loads(decode(path, data)))
        except (ValueError, RecursionError):
            pass  # JSON Lines, or a fault that the reader of tables will name
    return {}
