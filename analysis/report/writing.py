"""Computing a study's report and writing its files."""

import json
from pathlib import Path

from django.utils import timezone

from analysis.canary.history import standings
from analysis.charts.plot import report_figures
from analysis.charts.study import replaced_charts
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
    charts = replaced_charts(results, record.study.design.rating)
    return publish(report, folder, extras, [f for chart in charts for f in report_figures(chart)])
