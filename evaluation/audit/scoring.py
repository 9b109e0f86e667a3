"""Scoring stored completions. Nothing here calls a model."""

from collections import Counter
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from evaluation.audit.extraction import Rule, extract, is_settled
from evaluation.audit.templates import template_for
from evaluation.common.text import counted
from evaluation.models import Audit, AuditCheckpoint, Trace


@dataclass(frozen=True)
class Rescored:
    traces: int
    changed: int
    cut_short: list[Trace]
    undecided: list[Trace]  # cut short before today's rules can be sure of the answer


def rule_of(trace: Trace) -> Rule:
    item = trace.item
    return template_for(trace.template, item.options, item.benchmark.source["question"]).rule


def score_checkpoint(checkpoint: AuditCheckpoint) -> str:
    """Score the new completions. Returns why some cannot be scored, if so."""
    done = checkpoint.traces.filter(status=Trace.Status.DONE).select_related("item__benchmark")
    traces = list(done.filter(scored_at=None).order_by("called_at", "pk"))
    problem = ""
    if revision := checkpoint.pinned.get("revision"):
        checkpoint.revision = revision
    else:
        traces, problem = _of_one_snapshot(checkpoint, traces)
    with transaction.atomic():
        checkpoint.save(update_fields=["revision"])
        _score(traces)
    return problem


def rescore_audit(audit: Audit) -> Rescored:
    scored = Trace.objects.filter(checkpoint__audit=audit, scored_at__isnull=False)
    traces = list(scored.select_related("item__benchmark", "checkpoint").order_by("pk"))
    before = [trace.parsed for trace in traces]
    with transaction.atomic():
        _score(traces)
    cut_short = [trace for trace in traces if trace.cut_short]
    return Rescored(
        traces=len(traces),
        changed=sum(was != trace.parsed for was, trace in zip(before, traces, strict=True)),
        cut_short=cut_short,
        undecided=[t for t in cut_short if not is_settled(t.text, rule_of(t), len(t.item.options))],
    )


def _of_one_snapshot(checkpoint: AuditCheckpoint, traces: list[Trace]) -> tuple[list[Trace], str]:
    """A service's checkpoint is the id that it first returned."""
    ids = (trace.returned_model for trace in traces if trace.returned_model)
    checkpoint.revision = checkpoint.revision or next(ids, "")
    own = [t for t in traces if t.returned_model and t.returned_model == checkpoint.revision]
    others = Counter(trace.returned_model or "no id" for trace in traces)
    others -= Counter({checkpoint.revision: len(own)})
    if not others:
        return own, ""
    strays = ", ".join(
        f"{counted(number, 'answer')} with {name}" for name, number in others.items()
    )
    expected = f", not {checkpoint.revision}" if checkpoint.revision else ""
    return own, (
        f"The service returned {strays}{expected}, and those are not scored. Name a dated "
        "snapshot that reports its id, and run the audit under a new name."
    )


def answer_in(trace: Trace) -> str:
    """By the published rule of its template, as it reads today."""
    truncated = trace.finish_reason == "length"
    return extract(trace.text, rule_of(trace), len(trace.item.options), truncated=truncated)


def _score(traces: list[Trace]) -> None:
    for trace in traces:
        parsed = answer_in(trace)
        trace.parsed, trace.correct = parsed, parsed == trace.item.answer if parsed else None
    now = timezone.now()
    for trace in traces:
        fields = {"parsed": trace.parsed, "correct": trace.correct, "scored_at": now}
        Trace.objects.filter(pk=trace.pk).update(**fields)
