from argparse import ArgumentParser
from typing import Any

from evaluation.studies.command_line import StudyCommand
from ratings.calibration.waiving import waive_calibration


class Command(StudyCommand):
    help = "Let raters score without calibrating. The reason is published in the supplement."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--reason", required=True, metavar="TEXT", help="name nobody in it")
        parser.add_argument("--rater", metavar="NAME", help="default: every rater, later ones too")

    def run(self, **options: Any) -> None:
        waiver = waive_calibration(self.study, options["reason"], options["rater"])
        if waiver is None:
            self.say("Calibration is not in the way, so no waiver was recorded.")
            return
        whom = waiver.rater.name if waiver.rater else "every rater, later ones included"
        self.say(f"Calibration is waived for {whom}. The supplement will give your reason.")
