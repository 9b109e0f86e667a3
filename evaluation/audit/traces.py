"""An audit's item traces as a table, which `import_audit` reads back."""

from collections.abc import Iterator
from pathlib import Path

from evaluation.audit.scoring import rule_of
from evaluation.common.errors import UserError
from evaluation.models import Audit, AuditSample, Trace
from evaluation.tables import write_csv

COLUMNS = (
    "line", "generation", "checkpoint", "benchmark", "template", "item", "correct", "dimension",
    "revision", "date", "size", "system", "prompt", "prompt_sha256", "completion", "finish_reason",
    "rule", "options", "answer", "extracted", "system_role", "batch", "called_at", "simulated",
)  # fmt: skip


def export_traces(audit: Audit, path: Path, seed: int | None = None) -> int:
    """Write the scored traces of one sample, by default the first. Returns how many."""
    if path.exists():
        raise UserError(f"{path} is there already, and was left alone. Choose another name.")
    seed = audit.design.sample_seeds[0] if seed is None else seed
    rows = list(_rows(audit, seed))
    if not rows:
        raise UserError(
            f"{audit} has no traces for the sample seed {seed}. Only run_audit stores traces."
        )
    write_csv(path, COLUMNS, rows)
    return len(rows)


def _rows(audit: Audit, seed: int) -> Iterator[tuple[object, ...]]:
    samples = AuditSample.objects.filter(benchmark__audit=audit, seed=seed)
    drawn = {sample.benchmark_id: set(sample.keys) for sample in samples}
    traces = Trace.objects.filter(checkpoint__audit=audit).exclude(scored_at=None)
    ordered = traces.order_by("checkpoint", "item__benchmark", "template", "item")
    for trace in ordered.select_related("checkpoint", "item__benchmark").iterator():
        release, item = trace.checkpoint, trace.item
        if item.key in drawn.get(item.benchmark_id, ()):
            yield (
                *(release.line, release.generation, release.name, item.benchmark.name),
                *(trace.template, item.key, None if trace.correct is None else int(trace.correct)),
                *(item.benchmark.dimension, release.revision, release.date, release.size),
                *(trace.system, trace.prompt, trace.prompt_sha256, trace.raw_text or trace.text),
                *(
                    trace.finish_reason,
                    rule_of(trace),
                    len(item.options),
                    item.answer,
                    trace.parsed,
                ),
                *(trace.parameters.get("system_role"), trace.batch, trace.called_at),
                audit.simulated,
            )
