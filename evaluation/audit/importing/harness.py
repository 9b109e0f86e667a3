"""The files that lm-evaluation-harness writes with `--log_samples`."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evaluation.audit.importing.rows import Result
from evaluation.common.errors import UserError
from evaluation.common.files import read_text
from evaluation.tables import Table
from evaluation.tables.json_rows import read_json_rows

_FILE_NAME = re.compile(r"samples_(.+)_(\d{4}-\d\d-\d\dT[\d.-]+)")
_USUAL_METRICS = ("acc", "exact_match")
_UNPARSED = ["[invalid]"]  # what the harness's filters give where they find no answer


@dataclass(frozen=True)
class Given:
    """What the harness does not know, or what takes the place of what it wrote."""

    line: str | None = None
    generation: int | None = None
    checkpoint: str | None = None
    benchmark: str | None = None
    template: str | None = None
    size: str | None = None
    metric: str | None = None
    filter: str | None = None


def is_harness_log(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return bool(re.match(rb'\W{0,8}\{\s*"doc_id"\s*:', file.read(64)))
    return False


def read_harness_log(path: Path, given: Given) -> Table[Result]:
    if given.line is None or given.generation is None:
        raise UserError(
            f"{path} is a log of lm-evaluation-harness, which does not say where its model stands. "
            "Add --line NAME and --generation N."
        )
    named = _FILE_NAME.fullmatch(path.stem)
    run = _run(path.with_name(f"results_{named[2]}.json")) if named else {}
    benchmark = given.benchmark or (named and named[1])
    checkpoint = given.checkpoint or run.get("model_name") or ""
    if not (benchmark and checkpoint):
        flag = "--checkpoint" if benchmark else "--benchmark"
        raise UserError(
            f"{path} has been renamed or parted from its results file. Add {flag} NAME."
        )
    samples = _of_one_filter(path, list(read_json_rows(path)), given.filter)
    metric = given.metric or _usual_metric(path, samples[0][1])
    common = Result(
        *(given.line, given.generation, str(checkpoint), benchmark, given.template or "harness"),
        correct=None,
        revision=str(run.get("config", {}).get("model_sha") or ""),
        size=given.size or "",
    )
    rows, unreadable = [], []
    for line, sample in samples:
        if (score := sample.get(metric)) not in (0, 1):
            unreadable.append((line, f"{metric} is {score!r}; name one of 0 or 1 with --metric"))
            continue
        # With the question's hash, so that another sample under the same numbers is noticed.
        item = f"{sample.get('doc_id')}-{str(sample.get('doc_hash', ''))[:12]}".rstrip("-")
        correct = None if sample.get("filtered_resps") == _UNPARSED else int(score)
        rows.append(common._replace(item=item, correct=correct, line=line))
    return Table(
        rows, str(path), columns={"item": "doc_id", "correct": metric}, unreadable=unreadable
    )


def _run(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    try:
        return dict(json.loads(read_text(path)))
    except (ValueError, TypeError, RecursionError):
        raise UserError(f"{path} is not the harness's results file. Move it away.") from None


def _of_one_filter(
    path: Path, samples: list[tuple[int, dict[str, Any]]], chosen: str | None
) -> list[tuple[int, dict[str, Any]]]:
    names = sorted({str(sample.get("filter")) for _, sample in samples})
    if len(names) == 1:
        return samples
    if chosen not in names:
        raise UserError(f"{path} has the filters {', '.join(names)}. Name one with --filter.")
    return [each for each in samples if each[1].get("filter") == chosen]


def _usual_metric(path: Path, sample: dict[str, Any]) -> str:
    names = [str(name) for name in sample.get("metrics") or ()]
    found = [name for name in _USUAL_METRICS if name in sample] or names[: len(names) == 1]
    if not found:
        raise UserError(f"{path} has the metrics {', '.join(names)}. Name one with --metric.")
    return found[0]
