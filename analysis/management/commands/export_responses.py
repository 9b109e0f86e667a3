from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.supplement.responses import export_responses
from evaluation.common.text import counted
from evaluation.studies.command_line import StudyCommand


class Command(StudyCommand):
    help = "Write the responses with their automatic scores and safety categories, as CSV."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a .csv file")

    def run(self, **options: Any) -> None:
        count = export_responses(self.study, options["out"])
        noun = "simulated response" if self.study.simulated else "response"
        self.say(f"Wrote {counted(count, noun)} to {options['out']}.")
