"""Drawing a benchmark's samples once, and keeping them for every checkpoint."""

import hashlib
import json
import random
from collections.abc import Sequence
from pathlib import Path

from evaluation.audit.catalog import KNOWN
from evaluation.audit.extraction import NEGATIVE, POSITIVE
from evaluation.audit.items import Item
from evaluation.audit.schema import AuditDesign, BenchmarkSpec
from evaluation.audit.sources import Source, files_revision
from evaluation.common.errors import UserError
from evaluation.models import Audit, AuditBenchmark, AuditItem, AuditSample, Trace


def draw(items: Sequence[Item], size: int, seed: int, *, balanced: bool = False) -> list[int]:
    """The places of the first `size` items after a seeded shuffle; if balanced, half a class."""
    order = list(range(len(items)))
    random.Random(seed).shuffle(order)
    if not balanced:
        return order[:size]
    classes = [[n for n in order if items[n].answer == side] for side in (POSITIVE, NEGATIVE)]
    each = min(size // 2, *map(len, classes))
    chosen = {n for members in classes for n in members[:each]}
    return [n for n in order if n in chosen]


def sample_hash(items: Sequence[Item]) -> str:
    content = [[item.text, item.options, item.answer] for item in items]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def needs_source(stored: AuditBenchmark | None, spec: BenchmarkSpec, design: AuditDesign) -> bool:
    """False where the stored samples serve, so that adding a release needs no data set."""
    if stored is None or stored.source != _described(spec, design):
        return True
    paths = list(map(Path, spec.file))
    if paths and all(map(Path.is_file, paths)) and files_revision(paths) != stored.revision:
        return True
    return not set(design.sample_seeds) <= set(stored.samples.values_list("seed", flat=True))


def store_samples(audit: Audit, spec: BenchmarkSpec, source: Source) -> None:
    design, known = audit.design, KNOWN.get(spec.name)
    benchmark, _ = audit.benchmarks.get_or_create(name=spec.name)
    traces = Trace.objects.filter(item__benchmark=benchmark)
    if not traces.filter(status=Trace.Status.DONE).exists():
        for stale in (traces, benchmark.samples.all(), benchmark.items.all()):
            stale.delete()
    elif benchmark.source["question"] != spec.question or source.revision != benchmark.revision:
        raise UserError(
            f"{spec.name} is no longer the data, or the question, that its checkpoints were scored "
            f"on ({benchmark.revision}). Go back to that, or run the audit under a new name."
        )
    benchmark.dimension = spec.dimension or (known.dimension if known else "")
    benchmark.canonical, benchmark.proxy = (
        (known.canonical, known.proxy) if known else (None, False)
    )
    benchmark.revision, benchmark.source = source.revision, _described(spec, design)
    benchmark.save()
    for seed in design.sample_seeds:
        places = draw(
            source.items, design.sample_size, seed, balanced=bool(known and known.balanced)
        )
        if len(places) < 2:
            raise UserError(f"{spec.name} has too few items to draw a sample. Check its source.")
        _store_sample(benchmark, seed, {str(place): source.items[place] for place in places})


def _store_sample(benchmark: AuditBenchmark, seed: int, items: dict[str, Item]) -> None:
    drawn = {"sha256": sample_hash(list(items.values())), "keys": list(items)}
    sample, _ = AuditSample.objects.get_or_create(benchmark=benchmark, seed=seed, defaults=drawn)
    if sample.sha256 != drawn["sha256"]:
        raise UserError(
            f"{benchmark} would now give another sample than its checkpoints were scored on. "
            "Go back to its earlier source, or run the audit under a new name."
        )
    AuditItem.objects.bulk_create(
        (
            AuditItem(benchmark=benchmark, key=key, text=i.text, options=i.options, answer=i.answer)
            for key, i in items.items()
        ),
        ignore_conflicts=True,
    )


def _described(spec: BenchmarkSpec, design: AuditDesign) -> dict[str, object]:
    return spec.model_dump(mode="json") | {"sample_size": design.sample_size}
