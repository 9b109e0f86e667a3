"""A canary run's verdict in words."""

import json
from collections.abc import Sequence
from statistics import fmean

from analysis.canary.readings import Reading
from analysis.stats.automatic.runs import LEARNING_RUNS, Look
from analysis.stats.automatic.totals import CONFIRMING_RUNS
from evaluation.canary.probes import PROBES
from evaluation.common.text import listed, minute
from evaluation.models import CanaryCall, CanaryRun

AMENDED = "The study file asks it in another way, so its learning starts again."
_WHAT = {"probabilities": "first-token probabilities", "tokens": "first tokens"}


def look_sentence(model: str, look: Look, reads: str) -> str:
    """For any status but `changed`."""
    if look.status == "learning":
        return (
            f"The canary is learning the usual {_WHAT[reads]} of {model}: "
            f"run {len(look.memory.baseline)} of {LEARNING_RUNS}."
        )
    figures = f"(distance {look.distance:.3f}, limit {look.limit:.3f})"
    if look.status == "steady":
        return f"{model} is steady: its {_WHAT[reads]} are as usual {figures}."
    if look.status == "suspect":
        return (
            f"{model} may have changed {figures}. This is sign {len(look.memory.outside)} of "
            f"the {CONFIRMING_RUNS} in a row that confirm a change."
        )
    return (
        f"The canary cannot tell whether {model} changed: its {_WHAT[reads]} vary too much from "
        f"run to run {figures}. If it has several back ends, pin one."
    )


def change_sentence(since: CanaryRun, look: Look, reads: str) -> str:
    return (
        f"{since.model} changed: since {minute(since.started_at)} UTC, {CONFIRMING_RUNS} runs in "
        f"a row show that its {_WHAT[reads]} moved by {look.size:.3f}, where noise explains "
        f"{look.limit:.3f}."
    )


def example(before: Sequence[Reading], after: Sequence[Reading]) -> str:
    """The token whose chance moved most, for a reader to check."""
    moves = []
    for probe, question in enumerate(PROBES):
        sides = [[r.shares(probe) for r in side if probe in r.answers] for side in (before, after)]
        tokens = {token for side in sides for shares in side for token in shares}
        for token in tokens if all(sides) else ():
            was, now = (fmean(shares.get(token, 0) for shares in side) for side in sides)
            moves.append((abs(now - was), question, token, was, now))
    _, question, token, was, now = max(moves)
    quoted = json.dumps(token, ensure_ascii=False)
    return f'Asked "{question}", it begins with {quoted} {now:.1%} of the time, against {was:.1%}.'


def reported(before: Sequence[CanaryRun], after: Sequence[CanaryRun]) -> str:
    """What the service itself says of a change."""
    done = CanaryCall.objects.filter(status=CanaryCall.Status.DONE)
    for field, noun in (("returned_model", "returned id"), ("fingerprint", "fingerprint")):
        values = done.exclude(**{field: ""}).values_list(field, flat=True).distinct()
        was, now = (set(values.filter(run__in=runs)) for runs in (before, after))
        if new := sorted(now - was):
            return f"Its {noun} is new: {listed(new[:3])}."
    return ""


def failure_sentence(run: CanaryRun, answers: int, problem: str) -> str:
    planned, done = run.calls.count(), run.calls.filter(status=CanaryCall.Status.DONE).count()
    if not problem and done - answers > planned - done:
        return (
            f"{run.model} gave no first token in {done - answers} of {planned} calls, so the "
            "canary cannot read it. A reasoning model spends its one token on reasoning. Turn "
            "that off in the model's extra_body or template_arguments, or follow it with run_wave."
        )
    errors = run.calls.exclude(error="").order_by("position").values_list("error", flat=True)
    return (
        f"{run.model} answered {answers} of {planned} calls, too few to read. That is no sign of "
        f"a change. {problem or errors.first() or ''}"
    ).rstrip()
