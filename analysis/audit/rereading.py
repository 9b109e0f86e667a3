"""An audit's stored completions, read by the stated answer and by today's letter rules."""

import shlex
from collections import Counter

from evaluation.audit.scoring import answer_in
from evaluation.audit.stated import stated_answer
from evaluation.common.text import counted
from evaluation.models import Audit, AuditItem, Trace


def read_again(audit: Audit) -> tuple[list[tuple[object, ...]], list[str]]:
    """The rows of `AuditInputs.stated`, and a warning where stored answers are out of date."""
    checkpoints = audit.checkpoints.in_bulk()
    stored = AuditItem.objects.filter(benchmark__audit=audit).prefetch_related("benchmark")
    items = {item.pk: item for item in stored}
    traces = Trace.objects.filter(checkpoint__audit=audit).exclude(scored_at=None).order_by("pk")
    rows: list[tuple[object, ...]] = []
    outdated: Counter[str] = Counter()
    fields = ("checkpoint", "item", "template", "text", "finish_reason", "parsed")
    for trace in traces.only(*fields).iterator():
        release, item = checkpoints[trace.checkpoint_id], items[trace.item_id]
        trace.item = item
        stated = published = answer_in(trace)
        if item.options:
            truncated = trace.finish_reason == "length"
            stated = stated_answer(trace.text, item.options, truncated=truncated)
        if published != trace.parsed:
            outdated[release.name] += 1
        rows.append(
            (
                *(release.line, release.generation, item.benchmark.name, trace.template, item.key),
                stated == item.answer if stated else None,
                *(bool(item.options), stated != published, trace.cut_short),
            )
        )
    warning = (
        f"Today's rules read {counted(outdated.total(), 'answer')} of {', '.join(outdated)} "
        "otherwise than the rules that scored them, which can pass for drift. Run rescore_audit "
        f"{shlex.quote(audit.name)}."
    )
    return rows, [warning] * bool(outdated)
