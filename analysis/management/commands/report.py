import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils import timezone

from evaluation.common import cli
from evaluation.studies.finding import find_study


class Command(cli.Command):
    help = "Write a study's report as HTML and PDF, with its figures and tables."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", help="the study's name")
        parser.add_argument("--out", type=Path, required=True, metavar="FOLDER")

    def handle(self, *args: Any, **options: Any) -> None:
        from analysis.outcomes.build import build_document
        from analysis.report.study import report_document
        from analysis.supplement.record import read_record
        from analysis.typeset.publishing import publish

        record = read_record(find_study(options["study"]))
        results = build_document(record.inputs)
        report = report_document(record, results, timezone.now())
        extras = {"results.json": json.dumps(results, indent=1) + "\n"}
        self.say("\n".join(map(str, publish(report, options["out"], extras))))
