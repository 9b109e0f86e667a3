from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.studies.command_line import StudyCommand


class Command(StudyCommand):
    help = "Write a study's report as HTML and PDF, with its figures and tables."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--out", type=Path, required=True, metavar="FOLDER")

    def run(self, **options: Any) -> None:
        from analysis.report.writing import write_report

        self.say("\n".join(map(str, write_report(self.study, options["out"]))))
