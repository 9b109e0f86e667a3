"""Storing an audit file, and planning the traces that it still lacks."""

import hashlib
import json
from collections.abc import Iterator
from itertools import islice

from django.db import transaction
from django.db.models import QuerySet

from evaluation.audit.finding import open_audit
from evaluation.audit.samples import needs_source, store_samples
from evaluation.audit.schema import AuditDesign, BenchmarkSpec, CheckpointSpec
from evaluation.audit.sources import Source, load_source
from evaluation.audit.templates import template_for
from evaluation.common.errors import UserError
from evaluation.models import Audit, AuditBenchmark, AuditCheckpoint, AuditItem, Trace
from evaluation.running.job import UNFINISHED

NEW_NAME = "Go back to what was used, or run the audit under a new name."


def load_sources(name: str, design: AuditDesign) -> dict[str, Source]:
    """The benchmarks that have no stored sample yet. Every one that fails is named at once."""
    stored = {each.name: each for each in AuditBenchmark.objects.filter(audit__name=name)}
    sources, problems = {}, []
    for spec in design.benchmarks:
        try:
            if needs_source(stored.get(spec.name), spec, design):
                sources[spec.name] = load_source(spec)
        except UserError as error:
            problems.append(str(error))
    if problems:
        raise UserError("\n".join([*problems, "No model was loaded, and nothing was stored."]))
    return sources


@transaction.atomic
def plan_audit(name: str, design: AuditDesign, sources: dict[str, Source]) -> Audit:
    audit = open_audit(name)
    _check_comparable(audit, design)
    audit.settings = design.model_dump(mode="json")
    audit.save()
    audit = Audit.objects.get(pk=audit.pk)
    for spec in design.benchmarks:
        if spec.name in sources:
            store_samples(audit, spec, sources[spec.name])
    # Planned anew each time, since the file may have changed what is left and how it is batched.
    traces_of(audit).filter(status__in=UNFINISHED, attempts=0, claimed_by="").delete()
    for release in design.checkpoints:
        _plan_checkpoint(_store_checkpoint(audit, release), release)
    return audit


def traces_of(audit: Audit) -> QuerySet[Trace]:
    return Trace.objects.filter(checkpoint__audit=audit)


def batch_size(design: AuditDesign, spec: CheckpointSpec) -> int:
    return (spec.batch_size or design.generation.batch_size) if spec.provider == "local" else 1


def _check_comparable(audit: Audit, design: AuditDesign) -> None:
    if not audit.settings and audit.checkpoints.exists():
        raise UserError(
            f"The audit {audit.name!r} holds imported results. Give this one another name."
        )
    if traces_of(audit).filter(status=Trace.Status.DONE).exists():
        for key, was, now in (
            ("sample_size", audit.design.sample_size, design.sample_size),
            ("max_tokens", audit.design.generation.max_tokens, design.generation.max_tokens),
        ):
            if was != now:
                raise UserError(f"{audit} was scored with {key} = {was}, not {now}. {NEW_NAME}")


def _store_checkpoint(audit: Audit, spec: CheckpointSpec) -> AuditCheckpoint:
    checkpoint, _ = audit.checkpoints.get_or_create(line=spec.line, generation=spec.generation)
    # A folder may move, since its hash says which weights it holds.
    renamed = checkpoint.model != spec.model and not checkpoint.revision.startswith("sha256:")
    if renamed and checkpoint.traces.filter(status=Trace.Status.DONE).exists():
        raise UserError(
            f"Generation {spec.generation} of {spec.line} was scored as {checkpoint.model}. "
            f"Enter {spec.model} as a new generation, or run the audit under a new name."
        )
    if spec.provider == "local" and (
        answered := checkpoint.traces.filter(status=Trace.Status.DONE).first()
    ):
        was = answered.parameters.get("template_arguments", {})
        if was != spec.template_arguments:
            raise UserError(
                f"{checkpoint} was scored with template_arguments = {json.dumps(was)}. {NEW_NAME}"
            )
    for key in ("name", "model", "size", "date", "recipe"):
        setattr(checkpoint, key, getattr(spec, key))
    checkpoint.save()
    return checkpoint


def _plan_checkpoint(checkpoint: AuditCheckpoint, spec: CheckpointSpec) -> None:
    audit = checkpoint.audit
    planned = (
        trace
        for benchmark in audit.design.benchmarks
        for trace in _traces(checkpoint, benchmark, batch_size(audit.design, spec))
    )
    kept = {
        (t.item_id, t.template): t for t in checkpoint.traces.only("item", "template", "status")
    }
    new, failed = [], []
    for position, trace in enumerate(planned):
        trace.position = position
        if (old := kept.get((trace.item_id, trace.template))) is None:
            new.append(trace)
        elif old.status != Trace.Status.DONE:
            old.batch = trace.batch
            failed.append(old)
    Trace.objects.bulk_create(new, batch_size=500)
    Trace.objects.bulk_update(failed, ["batch"], batch_size=500)


def _traces(checkpoint: AuditCheckpoint, spec: BenchmarkSpec, size: int) -> Iterator[Trace]:
    design = checkpoint.audit.design
    benchmark = checkpoint.audit.benchmarks.get(name=spec.name)
    for batch in _batches(benchmark, design.sample_seeds, size):
        members = hashlib.sha256(json.dumps([item.key for item in batch]).encode()).hexdigest()
        for name in design.templates:
            for item in batch:
                template = template_for(name, item.options, spec.question)
                prompt = template.render(item.text, item.options, spec.question)
                yield Trace(
                    checkpoint=checkpoint,
                    item=item,
                    template=name,
                    system=template.system,
                    prompt=prompt,
                    prompt_sha256=hashlib.sha256(
                        f"{template.system}\0{prompt}".encode()
                    ).hexdigest(),
                    batch=f"{spec.name}/{name}/{members[:12]}",
                )


def _batches(
    benchmark: AuditBenchmark, seeds: tuple[int, ...], size: int
) -> Iterator[list[AuditItem]]:
    """By length in characters, which no tokenizer changes. A further seed leaves them alone."""
    unused = {item.key: item for item in benchmark.items.all()}
    for seed in seeds:
        keys = benchmark.samples.get(seed=seed).keys
        items = [unused.pop(key) for key in keys if key in unused]
        longest_first = iter(sorted(items, key=lambda i: -len(i.text + "".join(i.options))))
        while batch := list(islice(longest_first, size)):
            yield batch
