from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.supplement.responses import export_responses
from evaluation.common import cli
from evaluation.common.text import counted
from evaluation.studies.finding import find_study


class Command(cli.Command):
    help = "Write the responses with their automatic scores and safety categories, as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", help="the study's name")
        parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a .csv file")

    def handle(self, *args: Any, **options: Any) -> None:
        study = find_study(options["study"])
        count = export_responses(study, options["out"])
        noun = "simulated response" if study.simulated else "response"
        self.say(f"Wrote {counted(count, noun)} to {options['out']}.")
