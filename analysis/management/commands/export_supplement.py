from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.studies.command_line import StudyCommand


class Command(StudyCommand):
    help = "Write the supplement, files S1 to S6, from a study's stored data."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--out", required=True, type=Path, metavar="FOLDER", help="no file in it is overwritten"
        )

    def run(self, **options: Any) -> None:
        from analysis.supplement.export import export_supplement

        for path in export_supplement(self.study, options["out"]):
            self.say(str(path))
        if self.study.simulated:
            self.note("This study holds SIMULATED DATA, and the files say so.")
        self.note("S1 holds the whole prompt bank. Once published, it can leak into training data.")
