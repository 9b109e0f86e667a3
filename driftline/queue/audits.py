"""A queued audit. The worker that generates a checkpoint's items scores them too."""

from procrastinate.contrib.django import app

from driftline.queue.jobs import join_run, log, queue_calls, unfinished_jobs
from evaluation.audit.generating import conclude, trace_jobs
from evaluation.common.text import counted
from evaluation.models import Audit


def queue_audit(audit: Audit) -> str:
    """Call it in the transaction that planned the audit. Returns what to tell the lead."""
    if unfinished_jobs(args__audit=audit.pk):
        return f"Audit {audit.name} is in the queue already. It moves on while workers run."
    units = queue_calls(generate, trace_jobs(audit), audit=audit.pk)
    return f"Audit {audit.name}: queued {counted(units, 'item')}."


@app.task(name="generate")
def generate(audit: int, models: list[str]) -> None:
    row = Audit.objects.get(pk=audit)
    join_run(trace_jobs(row), models)
    for tally in conclude(row, {}, only=models):
        log.info("%s: %d of %d scored. %s", tally.name, tally.scored, tally.planned, tally.problem)
