from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.comments.table import export_comments
from evaluation.common.text import counted
from evaluation.studies.command_line import StudyCommand


class Command(StudyCommand):
    help = "Write the raters' comments and their reasons for “cannot rate”, as CSV."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a .csv file")

    def run(self, **options: Any) -> None:
        remarks = export_comments(self.study, options["out"])
        noun = "simulated row" if self.study.simulated else "row"
        self.say(f"Wrote {counted(len(remarks), noun)} to {options['out']}.")
        if blind := sum(remark.model is None for remark in remarks):
            self.say(f"The model is left out of {counted(blind, 'row')} until the wave closes.")
