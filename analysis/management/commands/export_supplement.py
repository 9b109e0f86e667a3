from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.common import cli
from evaluation.studies.finding import find_study


class Command(cli.Command):
    help = "Write the supplement, files S1 to S6, from a study's stored data."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", help="the study's name")
        parser.add_argument(
            "--out", required=True, type=Path, metavar="FOLDER", help="no file in it is overwritten"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from analysis.supplement.export import export_supplement

        study = find_study(options["study"])
        for path in export_supplement(study, options["out"]):
            self.say(str(path))
        if study.simulated:
            self.note("This study holds SIMULATED DATA, and the files say so.")
        self.note("S1 holds the whole prompt bank. Once published, it can leak into training data.")
