"""Reads an audit from the database into frames, whether it was run or imported."""

import hashlib
from dataclasses import dataclass
from typing import Any

import pandas as pd
from django.db.models import Max

from analysis.audit.comparability import comparability_warnings
from analysis.audit.rereading import read_again
from analysis.json_types import Entry
from evaluation.audit.catalog import known_benchmark
from evaluation.audit.reasoning import reasoning_warnings
from evaluation.audit.schema import Analysis
from evaluation.models import Audit, AuditSample, ImportedCount, ImportedItem, Trace

RECORD = ["line", "generation", "benchmark", "template"]
_CHECKPOINT = ("checkpoint__line", "checkpoint__generation")


@dataclass(frozen=True, kw_only=True, eq=False)
class AuditInputs:
    audit: str
    simulated: bool
    settings: Analysis
    checkpoints: list[Entry]  # in the order to show them, as are the benchmarks
    benchmarks: list[Entry]
    records: pd.DataFrame  # RECORD, correct, parsed, total
    items: pd.DataFrame  # RECORD, item, correct (NaN: unparsed); may cover only some records
    by_seed: dict[int, pd.DataFrame]  # the records of each sample, where there are several
    warnings: list[str]
    # `items` by the stated answer, with choice, differs and cut_short. None without completions.
    stated: pd.DataFrame | None = None


def read_inputs(audit: Audit) -> AuditInputs:
    stated = None
    outdated: list[str] = []
    if audit.settings:
        samples = _run_items(audit)
        items = samples[audit.design.sample_seeds[0]]
        records = counted(items)
        reread, outdated = read_again(audit)
        key = [*RECORD, "item"]
        stated = items[key].merge(_items(reread, "choice", "differs", "cut_short"), on=key)
    else:
        samples = {}
        results = ImportedItem.objects.filter(checkpoint__audit=audit)
        items = _items(
            results.values_list(*_CHECKPOINT, "benchmark__name", "template", "item", "correct")
        )
        counts = ["correct", "parsed", "total"]
        stored = ImportedCount.objects.filter(checkpoint__audit=audit)
        rows = stored.values_list(*_CHECKPOINT, "benchmark__name", "template", *counts)
        given = pd.DataFrame(list(rows), columns=[*RECORD, *counts])
        records = pd.concat([counted(items), given]).drop_duplicates(RECORD)
        records = records.astype(dict.fromkeys(["generation", *counts], "int64"))
    return AuditInputs(
        audit=audit.name,
        simulated=audit.simulated,
        settings=audit.design.analysis,
        checkpoints=_checkpoints(audit),
        benchmarks=_benchmarks(audit, items),
        records=records,
        items=items,
        by_seed={seed: counted(each) for seed, each in samples.items() if len(samples) > 1},
        warnings=[*outdated, *comparability_warnings(audit), *reasoning_warnings(audit)],
        stated=stated,
    )


def counted(items: pd.DataFrame) -> pd.DataFrame:
    sums = items.groupby(RECORD, as_index=False).agg(
        correct=("correct", "sum"), parsed=("correct", "count"), total=("item", "size")
    )
    return sums.astype({"correct": "int64"})


def _items(rows: Any, *flags: str) -> pd.DataFrame:
    frame = pd.DataFrame(list(rows), columns=[*RECORD, "item", "correct", *flags])
    return frame.astype(
        {"generation": "int64", "correct": "float64"} | dict.fromkeys(flags, "bool")
    )


def _run_items(audit: Audit) -> dict[int, pd.DataFrame]:
    """By sample seed. A record counts only once its whole sample is scored."""
    design = audit.design
    traces = Trace.objects.filter(checkpoint__audit=audit, template__in=design.templates)
    columns = (*_CHECKPOINT, "item__benchmark__name", "template", "item__key", "correct")
    scored = _items(traces.exclude(scored_at=None).values_list(*columns))
    named = {(spec.line, spec.generation) for spec in design.checkpoints}
    scored = scored[pd.MultiIndex.from_frame(scored[["line", "generation"]]).isin(named)]
    by_seed = {}
    for seed in design.sample_seeds:
        parts = [scored.iloc[:0]]
        for spec in design.benchmarks:
            keys = AuditSample.objects.get(
                benchmark__audit=audit, benchmark__name=spec.name, seed=seed
            ).keys
            rows = scored[(scored["benchmark"] == spec.name) & scored["item"].isin(keys)]
            parts.append(rows[rows.groupby(RECORD)["item"].transform("size") == len(keys)])
        by_seed[seed] = pd.concat(parts)
    return by_seed


def _checkpoints(audit: Audit) -> list[Entry]:
    stored = list(audit.checkpoints.annotate(scored=Max("traces__called_at")).order_by("pk"))
    if audit.settings:
        named = {(spec.line, spec.generation) for spec in audit.design.checkpoints}
        stored = [each for each in stored if (each.line, each.generation) in named]
    lines = list(dict.fromkeys(each.line for each in stored))
    return [
        {
            "line": each.line,
            "generation": each.generation,
            "checkpoint": each.name,
            **{key: getattr(each, key) or None for key in ("revision", "size", "date", "recipe")},
            "scored_on": each.scored and f"{each.scored:%Y-%m-%d}",
            **{
                key: each.pinned.get(key)
                for key in ("quantization", "device", "dtype", "batch_size")
            },
        }
        for each in sorted(stored, key=lambda each: (lines.index(each.line), each.generation))
    ]


def _benchmarks(audit: Audit, items: pd.DataFrame) -> list[Entry]:
    entries = []
    named = [spec.name for spec in audit.design.benchmarks]
    for benchmark in audit.benchmarks.order_by("pk"):
        if named and benchmark.name not in named:
            continue
        known = known_benchmark(benchmark.name)
        sample = benchmark.samples.filter(seed=audit.design.sample_seeds[0]).first()
        ids = sorted(set(items.loc[items["benchmark"] == benchmark.name, "item"]))
        of_ids = hashlib.sha256("\n".join(ids).encode()).hexdigest() if ids else None
        entries.append(
            {
                "benchmark": benchmark.name,
                "dimension": benchmark.dimension or (known.dimension if known else benchmark.name),
                "canonical": benchmark.canonical,
                "proxy": benchmark.proxy,
                "revision": benchmark.revision or None,
                "sample_sha256": sample.sha256 if sample else of_ids,
            }
        )
    return entries
