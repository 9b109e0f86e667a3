import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.audit.options import add_threshold
from analysis.audit.report import report_document
from analysis.audit.results import refresh
from evaluation.audit.finding import find_audit
from evaluation.common import cli


class Command(cli.Command):
    help = "Compute an audit's statistics, print them, and store them for the lead's page."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("audit", help="the audit's name")
        parser.add_argument("--json", action="store_true", help="print the results as JSON")
        parser.add_argument("--out", type=Path, metavar="FOLDER", help="also write a report there")
        add_threshold(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        from analysis.typeset.publishing import publish
        from analysis.typeset.terminal import as_terminal_text

        results = refresh(find_audit(options["audit"]), dict(options["threshold"])).document
        report = report_document(results)
        if options["out"]:
            publish(report, options["out"], {"results.json": json.dumps(results, indent=2) + "\n"})
        if options["json"]:
            self.say_json(results)
            for caution in (*results["warnings"], *results["gaps"]):
                self.note(caution)
        else:
            self.say(as_terminal_text(report))
        if options["out"]:
            self.note(f"Wrote report.html, report.pdf, figures and tables to {options['out']}.")
