"""Generating and scoring what an audit lacks, one local checkpoint at a time."""

from dataclasses import dataclass
from functools import partial

from django.db.models import QuerySet

from evaluation.audit.extraction import is_settled
from evaluation.audit.planning import batch_size
from evaluation.audit.schema import CheckpointSpec
from evaluation.audit.scoring import rule_of, score_checkpoint
from evaluation.common import extras
from evaluation.common.progress import Progress
from evaluation.models import Audit, AuditCheckpoint, Trace
from evaluation.providers import ModelUnavailable, Request
from evaluation.running.costs import UNIT
from evaluation.running.job import UNFINISHED, Job
from evaluation.running.runner import run_jobs
from evaluation.running.spending import Budget
from evaluation.waves.collecting import environment_of


@dataclass(frozen=True)
class Tally:
    name: str
    scored: int
    planned: int
    problem: str


def planned_checkpoints(audit: Audit) -> list[tuple[AuditCheckpoint, CheckpointSpec]]:
    return [
        (audit.checkpoints.get(line=spec.line, generation=spec.generation), spec)
        for spec in audit.design.checkpoints
    ]


def planned_traces(checkpoint: AuditCheckpoint) -> QuerySet[Trace]:
    """Without those of a benchmark or template that the audit file no longer names."""
    design = checkpoint.audit.design
    names = [spec.name for spec in design.benchmarks]
    return checkpoint.traces.filter(template__in=design.templates, item__benchmark__name__in=names)


def trace_job(checkpoint: AuditCheckpoint, spec: CheckpointSpec) -> Job:
    audit = checkpoint.audit
    design, cap = audit.design, audit.design.spending.cap

    def request_for(trace: Trace) -> Request:
        rule, settled = rule_of(trace), None
        if design.generation.stop_when_settled and rule != "last letter":
            settled = partial(is_settled, rule=rule, options=len(trace.item.options))
        return Request(
            prompt=trace.prompt,
            system=trace.system,
            temperature=0,
            top_p=1,
            max_tokens=design.generation.max_tokens,
            seed=0,
            settled=settled,
        )

    if spec.provider == "local":
        spec = spec.model_copy(update={"batch_size": batch_size(design, spec)})
    row = AuditCheckpoint.objects.filter(pk=checkpoint.pk)
    return Job(
        spec=spec,
        units=planned_traces(checkpoint).select_related("item__benchmark"),
        request_for=request_for,
        pinned=checkpoint.pinned,
        save_pins=lambda pins: row.update(pinned=pins, environment=environment_of([spec])),
        budget=Budget(
            f"audit-{audit.pk}",
            None if cap is None else round(cap * UNIT),
            "cap under [spending] in the audit file",
        ),
        neighbours=design.checkpoints,
        batch_of=lambda trace: trace.batch,
    )


def trace_jobs(audit: Audit) -> list[Job]:
    return [trace_job(*each) for each in planned_checkpoints(audit)]


def generate(audit: Audit) -> dict[str, str]:
    """Returns, by name, why a checkpoint was stopped. The others go on."""
    with Progress() as progress:
        return run_jobs(trace_jobs(audit), progress)


def conclude(audit: Audit, problems: dict[str, str], only: list[str] | None = None) -> list[Tally]:
    """Score what has been generated, and record the files of each local checkpoint."""
    tallies = []
    for checkpoint, spec in planned_checkpoints(audit):
        if only and spec.name not in only:
            continue
        unscorable = score_checkpoint(checkpoint)
        traces = planned_traces(checkpoint)
        failed = traces.filter(status__in=UNFINISHED).exclude(error="").first()
        problem = problems.get(spec.name) or unscorable or (failed.error if failed else "")
        if spec.provider == "local" and checkpoint.pinned and not checkpoint.files:
            try:
                if lacking := extras.problem("local", "huggingface_hub"):
                    raise ModelUnavailable(lacking)
                from evaluation.audit.release_files import record_files

                record_files(checkpoint, spec)
            except ModelUnavailable as error:
                problem = problem or str(error)
        scored = traces.exclude(scored_at=None).count()
        tallies.append(Tally(spec.name, scored, traces.count(), problem))
    return tallies
