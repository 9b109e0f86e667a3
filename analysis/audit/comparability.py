"""Differences between runs that can change answers, and so pass for drift."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from evaluation.models import Audit, Trace

_SETTINGS = {
    "device": "device",
    "dtype": "dtype",
    "batch_size": "batch size",
    "template_arguments": "set of template arguments",
}


def comparability_warnings(audit: Audit) -> Iterator[str]:
    traces = Trace.objects.filter(checkpoint__audit=audit, status=Trace.Status.DONE)
    columns = (*_SETTINGS, "system_role")
    used: dict[int, list[set[object]]] = defaultdict(lambda: [set() for _ in columns])
    for checkpoint, parameters in traces.values_list("checkpoint", "parameters").distinct():
        for seen, column in zip(used[checkpoint], columns, strict=True):
            seen |= {str(parameters[column])} if parameters.get(column) else set()
    batches: dict[int, dict[tuple[int, str], str]] = defaultdict(dict)
    for checkpoint, item, template, batch in traces.values_list(
        "checkpoint", "item", "template", "batch"
    ):
        batches[checkpoint][item, template] = batch
    run = list(audit.checkpoints.filter(pk__in=used).order_by("line", "generation"))
    for old, new in pairwise(run):
        if old.line != new.line:
            continue
        differences = [
            f"{name} ({_listed(was)} and {_listed(now)})"
            for name, was, now in zip(_SETTINGS.values(), used[old.pk], used[new.pk], strict=False)
            if was != now
        ]
        if any(
            batches[old.pk].get(unit, batch) != batch for unit, batch in batches[new.pk].items()
        ):
            differences.append("batch membership")
        if differences:
            yield (
                f"{old} and {new} were run with a different {' and '.join(differences)}. "
                "That can change answers, and pass for drift."
            )
    if prepended := [each.name for each in run if "prepended" in used[each.pk][-1]]:
        yield (
            f"The chat template of {', '.join(prepended)} takes no system message, so that text "
            "was put before the user's."
        )


def _listed(values: set[object]) -> str:
    return "/".join(sorted(map(str, values))) or "none"
