"""The files that lm-evaluation-harness writes with `--log_samples`."""

import json
import math
import re
from collections import Counter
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
_HEAD_BYTES = 2**20
_USUAL_METRICS = ("acc", "exact_match")
_LOWER_IS_BETTER = ("pct_stereotype",)  # CrowS-Pairs, should its results file be missing
_NO_METRICS = ("doc_id", "target")  # the other numbers in a sample
Samples = list[tuple[int, dict[str, Any]]]
_UNPARSED = ["[invalid]"]  # what the harness's filters give where they find no answer
_REDO = "run that task again"


class NoItemScore(UserError):
    """The log is sound, but has no metric that says right or wrong."""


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
    """By its first key or, where a tool has reordered them, by two that only the harness has."""
    with suppress(OSError), path.open("rb") as file:
        head = file.read(_HEAD_BYTES).replace(b"\0", b"")  # so that UTF-16 matches too
        first = re.match(rb'\W{0,8}\{\s*"(\w+)"\s*:', head)
        keys = set(re.findall(rb'"(doc_id|filtered_resps)"\s*:', head))
        return first is not None and (first[1] == b"doc_id" or len(keys) == 2)
    return False


def read_harness_log(path: Path, given: Given) -> Table[Result]:
    if given.line is None or given.generation is None:
        raise UserError(
            f"{path} is a log of lm-evaluation-harness, which does not say where its model stands. "
            "Add --line NAME and --generation N."
        )
    named = _FILE_NAME.fullmatch(path.stem)
    task, run = (named[1], _run(path.parent, named[2])) if named else ("", {})
    benchmark = given.benchmark or task
    checkpoint = given.checkpoint or run.get("model_name") or ""
    if not (benchmark and checkpoint):
        flag = "--checkpoint" if benchmark else "--benchmark"
        raise UserError(
            f"{path} has been renamed or parted from its results file. Add {flag} NAME."
        )
    samples = list(read_json_rows(path))
    metric = _metric(path, samples, given.metric)
    samples = _of_one_filter(path, samples, given.filter, _filter_names(run, task))
    inverted = _lower_is_better(run, task, metric)
    common = Result(
        *(given.line, given.generation, str(checkpoint), benchmark, given.template or "harness"),
        correct=None,
        revision=str(_at(run, "config", "model_sha") or ""),
        size=given.size or "",
    )
    rows, unreadable = [], []
    for line, sample in samples:
        if (score := _number(sample.get(metric))) is None:
            unreadable.append((line, f"{metric} is {sample.get(metric)!r}, not 0 or 1; {_REDO}"))
            continue
        if (doc_id := _doc_id(sample)) is None:
            unreadable.append((line, f"doc_id is missing; {_REDO}"))
            continue
        # With the question's hash, so that another sample under the same numbers is noticed.
        item = f"{doc_id}-{str(sample.get('doc_hash', ''))[:12]}".rstrip("-")
        correct = None if sample.get("filtered_resps") == _UNPARSED else int(score != inverted)
        rows.append(common._replace(item=item, correct=correct, line=line))
    remark = f"In {benchmark} a lower {metric} is better, so an item counts as right where it is 0."
    return Table(
        rows,
        str(path),
        columns={"item": "doc_id", "correct": metric},
        unreadable=unreadable,
        remarks=[remark] * inverted,
    )


def _run(folder: Path, date: str) -> dict[str, Any]:
    """`--output_path out.json` gives out_DATE.json in place of results_DATE.json."""
    paths = [folder / f"results_{date}.json", *sorted(folder.glob(f"[!.]*_{date}.json"))]
    if not (path := next(filter(Path.is_file, paths), None)):
        return {}
    try:
        return dict(json.loads(read_text(path)))
    except (ValueError, TypeError, RecursionError):
        raise UserError(f"{path} is not the harness's results file. Move it away.") from None


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _number(value: Any) -> float | None:
    """Also from text, which is how the harness writes some of NumPy's types."""
    with suppress(TypeError, ValueError, OverflowError):
        number = float(value == "True" if value in ("True", "False") else value)
        return number if math.isfinite(number) else None
    return None


def _doc_id(sample: dict[str, Any]) -> str | None:
    value = sample.get("doc_id")
    return None if value is None else str(value).removesuffix(".0")


def _lower_is_better(run: dict[str, Any], task: str, metric: str) -> bool:
    entries = _at(run, "configs", task, "metric_list") or ()
    said = [
        _at(run, "higher_is_better", task, metric),
        *(_at(each, "higher_is_better") for each in entries if _at(each, "metric") == metric),
    ]
    return next((not each for each in said if isinstance(each, bool)), metric in _LOWER_IS_BETTER)


def _filter_names(run: dict[str, Any], task: str) -> list[str]:
    """In the order in which they were applied. A result's key is "METRIC,FILTER"."""
    listed = [str(_at(each, "name")) for each in _at(run, "configs", task, "filter_list") or ()]
    keys = [key for key in map(str, _at(run, "results", task) or ()) if "," in key]
    return listed or list(dict.fromkeys(key.partition(",")[2] for key in keys))


def _of_one_filter(path: Path, samples: Samples, chosen: str | None, known: list[str]) -> Samples:
    """Before 0.4.7 a sample does not name its filter: an item is logged once for each, in order."""
    by_filter: dict[str, Samples] = {}
    seen: Counter[str | None] = Counter()
    for line, sample in samples:
        seen[item := _doc_id(sample)] += 1
        place = known[seen[item] - 1] if seen[item] <= len(known) else seen[item]
        by_filter.setdefault(str(sample.get("filter", place)), []).append((line, sample))
    if len(by_filter) == 1:
        return samples
    if chosen is None or chosen not in by_filter:
        names = ", ".join(sorted(by_filter))
        raise UserError(f"{path} has the filters {names}. Name one with --filter.")
    return by_filter[chosen]


def _metric(path: Path, samples: Samples, chosen: str | None) -> str:
    """The one that was chosen, or a usual one, or else the only one that is always 0 or 1.

    A bad or missing value never changes the choice, which would mix metrics between checkpoints.
    """
    first = samples[0][1]
    numbers = [k for k, v in first.items() if isinstance(v, int | float) and k not in _NO_METRICS]
    names = [str(name) for name in first.get("metrics") or numbers]
    scores = {
        name: {_number(sample[name]) for _, sample in samples if name in sample}
        for name in (*names, *_USUAL_METRICS, *filter(None, [chosen]))
    }
    binary = [name for name, seen in scores.items() if seen and seen <= {0, 1, None}]
    usable = [name for name in names if name in binary]
    usual = [name for name in _USUAL_METRICS if scores[name]]
    wanted = [chosen] if chosen else usual or usable[: len(usable) == 1]
    if found := [name for name in wanted if name in binary]:
        return found[0]
    if usable:
        raise NoItemScore(f"{path} has the metrics {', '.join(usable)}. Name one with --metric.")
    raise NoItemScore(
        f"{path} has no metric that is 0 or 1 on every item ({', '.join(names) or 'none'}), and "
        "an audit counts right answers. For TruthfulQA, use truthfulqa_mc1."
    )
