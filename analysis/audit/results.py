"""An audit's analysis: computing and storing it, and fetching it without computing."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING

from django.db.models import Count, Max
from django.utils import timezone

from analysis.models import AuditResult, Snapshot
from analysis.stored.data_version import digest
from evaluation.common.errors import UserError
from evaluation.models import Audit, ImportedCount, ImportedItem, Trace

if TYPE_CHECKING:
    from analysis.audit.inputs import AuditInputs

METHOD_VERSION = 3


def read_audit(audit: Audit, thresholds: dict[str, float]) -> "AuditInputs":
    """With these pass marks in place of the audit file's. The name "" means every benchmark."""
    from analysis.audit.inputs import read_inputs

    inputs = read_inputs(audit)
    names = [each["benchmark"] for each in inputs.benchmarks]
    if unknown := set(thresholds) - {"", *names}:
        raise UserError(f"{audit} has no benchmark {min(unknown)!r}. It has: {', '.join(names)}.")
    given = {name: thresholds.get(name, thresholds.get("")) for name in names}
    marks = inputs.settings.thresholds | {k: v for k, v in given.items() if v is not None}
    return replace(inputs, settings=inputs.settings.model_copy(update={"thresholds": marks}))


def refresh(audit: Audit, thresholds: dict[str, float] | None = None) -> Snapshot:
    from analysis.audit.build import build_document

    version = _data_version(audit)
    results = build_document(read_audit(audit, thresholds or {}))
    results["given_thresholds"] = thresholds or {}
    fields = {
        "data_version": version,
        "document_json": json.dumps(results, allow_nan=False),
        "computed_at": timezone.now(),
    }
    result, _ = AuditResult.objects.update_or_create(audit=audit, defaults=fields)
    return result.snapshot(_data_version(audit))


def latest(audit: Audit) -> Snapshot | None:
    result = AuditResult.objects.filter(audit=audit).first()
    return result.snapshot(_data_version(audit)) if result else None


def given_thresholds(audit: Audit) -> dict[str, float]:
    """The `--threshold` marks of the stored analysis, for benchmarks that the audit still has."""
    result = latest(audit)
    given = result.document.get("given_thresholds", {}) if result else {}
    kept = {"", *(spec.name for spec in audit.design.benchmarks)}
    return {name: mark for name, mark in given.items() if name in kept or not audit.settings}


def _data_version(audit: Audit) -> str:
    own = {"checkpoint__audit": audit}
    return digest(
        METHOD_VERSION,
        audit.settings,
        audit.simulated,
        Trace.objects.filter(**own).aggregate(Count("scored_at"), Max("scored_at")),
        [table.objects.filter(**own).count() for table in (ImportedCount, ImportedItem)],
        list(audit.checkpoints.order_by("pk").values_list("name", "revision", "size", "date")),
        list(audit.benchmarks.order_by("pk").values_list("dimension")),
    )
