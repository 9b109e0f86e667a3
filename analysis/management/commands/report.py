import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils import timezone

from evaluation.studies.command_line import StudyCommand


class Command(StudyCommand):
    help = "Write a study's report as HTML and PDF, with its figures and tables."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--out", type=Path, required=True, metavar="FOLDER")

    def run(self, **options: Any) -> None:
        from analysis.outcomes.build import build_document
        from analysis.report.study import report_document
        from analysis.supplement.record import read_record
        from analysis.typeset.publishing import publish

        record = read_record(self.study)
        results = build_document(record.inputs)
        report = report_document(record, results, timezone.now())
        extras = {"results.json": json.dumps(results, indent=1) + "\n"}
        self.say("\n".join(map(str, publish(report, options["out"], extras))))
