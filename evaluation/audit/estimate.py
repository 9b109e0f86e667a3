"""What a run of an audit would generate, for `run_audit --dry-run`."""

from evaluation.audit.generating import planned_checkpoints, trace_job
from evaluation.common.text import aligned
from evaluation.models import Audit
from evaluation.running.costs import Tokens, cost_of, likely_input, money
from evaluation.running.job import UNFINISHED


def estimate_text(audit: Audit) -> str:
    lines = [f"Audit {audit}. This is a dry run: no model was loaded, and nothing was stored.", ""]
    for spec in audit.design.benchmarks:
        samples = audit.benchmarks.get(name=spec.name).samples
        for sample in samples.filter(seed__in=audit.design.sample_seeds).order_by("pk"):
            drawn = f"{len(sample.keys):,} items, seed {sample.seed}"
            lines.append(f"{spec.name}: {drawn}, SHA-256 {sample.sha256[:12]}")
    rows: list[tuple[str, ...]] = [
        ("Checkpoint", "Done", "To generate", "Tokens in", "Most tokens out", "Most cost")
    ]
    for checkpoint, release in planned_checkpoints(audit):
        job = trace_job(checkpoint, release)
        requests = list(map(job.request, job.units.filter(status__in=UNFINISHED)))
        tokens = Tokens(sum(map(likely_input, requests)), sum(r.max_tokens for r in requests))
        numbers = (job.units.count() - len(requests), len(requests), *tokens)
        cost = cost_of(release, tokens)
        price = "no price" if cost is None else money(cost)
        rows.append((release.name, *(f"{number:,}" for number in numbers), price))
    return "\n".join(
        [*lines, "", *aligned(rows), "", "Tokens are estimates: four bytes to a token."]
    )
