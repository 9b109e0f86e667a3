"""Computing a study's report and writing its files."""

import json
from pathlib import Path

from django.utils import timezone

from analysis.canary.history import standings
from analysis.outcomes.build import build_document
from analysis.report.study import report_document
from analysis.supplement.record import read_record
from analysis.typeset.publishing import publish
from evaluation.models import Study


def write_report(study: Study, folder: Path) -> list[Path]:
    record = read_record(study)
    results = build_document(record.inputs)
    report = report_document(record, results, timezone.now(), standings(study))
    extras = {"results.json": json.dumps(results, indent=1) + "\n"}
    return publish(report, folder, extras)
